/* What every screen does to the sitting. */
#include "cli/play/session.h"

#include "common/error.h"

void session_notify(struct session *session, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_free(session->notice);
    session->notice = g_strdup_vprintf(format, arguments);
    va_end(arguments);
}

void session_clear_notice(struct session *session) {
    g_clear_pointer(&session->notice, g_free);
}

enum stage session_out_of_memory(struct session *session) {
    failure(&session->error, "out of memory; try fewer dummies");
    return STAGE_QUIT;
}

enum stage session_restart(struct session *session, uint32_t player_count) {
    session_clear_notice(session);
    const uint64_t seed =
        session->seeded ? session->seed : (uint64_t)g_random_int() << 32 | g_random_int();
    return game_restart(session->game, player_count, seed) ? STAGE_READY
                                                           : session_out_of_memory(session);
}

bool session_load(struct session *session, const char *path, GError **error) {
    struct game *loaded = game_from_file(path, &session->game->machinery, error);
    if (!loaded)
        return false;
    char **remembered = loaded->player_count ? &session->game_path : &session->map_path;
    g_free(*remembered);
    *remembered = g_strdup(path);
    game_destroy(session->game);
    session->game = loaded;
    session_notify(session, "Loaded %s", path);
    return true;
}
