/* The game in real time. */
#include "cli/play/session.h"

enum { NOTICE_TICKS = 60, EXCHANGE_HOLD_MS = 900, CRASH_BLINKS = 5, BLINK_MS = 180 };
enum { HASTE_FACTOR = 4, MAX_HASTE = 1024 };

static bool is_human(const struct game *game, uint32_t player) {
    return player < game->player_count && !game->players[player].computer;
}

static bool is_watched(const struct game *game) {
    return !is_human(game, 0) && !is_human(game, 1);
}

static void draw(struct session *session, bool hide_crash) {
    const struct game *game = session->game;
    g_autofree char *watching =
        g_strdup_printf("+ and -: fast-forward (x%u)   Space: pause", session->haste);
    const char *hint = is_watched(game) ? watching
                       : is_human(game, 0) && is_human(game, 1)
                           ? "Player 1: arrows   Player 2: WASD   Space: pause"
                           : "Arrows or WASD: steer   Space: pause";
    draw_frame(session, &(struct scene){.game = game, .hide_crash = hide_crash}, "Snake", hint);
    draw_legend(session, draw_scores(session), THING_NONE);
}

/* Whether this is a steering key. A lone human has both sets. */
static bool steer(struct game *game, int key) {
    static const int keys[GAME_MAX_PLAYERS][DIRECTION_COUNT] = {
        {KEY_RIGHT, KEY_DOWN, KEY_LEFT, KEY_UP},
        {'d', 's', 'a', 'w'},
    };
    for (uint32_t set = 0; set < GAME_MAX_PLAYERS; set++)
        for (enum direction direction = 0; direction < DIRECTION_COUNT; direction++)
            if (key == keys[set][direction]) {
                const uint32_t player = is_human(game, set) ? set : 1 - set;
                if (is_human(game, player))
                    game_turn(game, player, direction);
                return true;
            }
    return false;
}

static void hasten(struct session *session, int key) {
    if (key == '+' || key == '=')
        session->haste = MIN(session->haste * HASTE_FACTOR, MAX_HASTE);
    else if (key == '-')
        session->haste = MAX(session->haste / HASTE_FACTOR, 1);
}

static bool pauses(int key) {
    return key == ' ' || key == 'p' || key == 'q' || key == KEY_ESCAPE;
}

enum next_screen ready_screen(struct session *session) {
    if (is_watched(session->game))
        return SCREEN_PLAY;
    for (;;) {
        session_notify(session, "Ready: steer or press Enter to start");
        draw(session, false);
        session_clear_notice(session);
        const int key = key_folded(terminal_key(&session->terminal, TERMINAL_NO_DEADLINE));
        if (key == KEY_STOP)
            return SCREEN_QUIT;
        if (pauses(key))
            return SCREEN_PAUSE;
        if (steer(session->game, key) || key == KEY_ENTER)
            return SCREEN_PLAY;
    }
}

/* Tells of what a player who has just moved might miss. Returns whether there was any. */
static bool announce(struct session *session, uint32_t player) {
    const struct game *game = session->game;
    const enum thing met = game->players[player].met;
    if (met == THING_EXCHANGE)
        session_notify(session, game->player_count == 2
                                    ? "Exchange! You have swapped snakes"
                                    : "An exchange needs two snakes: no effect");
    else if (thing_is_obstacle(met) && !game->over)
        session_notify(session, "%s hit a %s and lost a life", player_name(game, player),
                       thing_name(met));
    else
        return false;
    return true;
}

struct pace {
    int64_t next_tick;
    uint64_t notice_until;
};

static bool play_tick(struct session *session, struct pace *pace) {
    struct game *game = session->game;
    const uint64_t moves[GAME_MAX_PLAYERS] = {game->players[0].moves, game->players[1].moves};
    const int64_t deadline = g_get_monotonic_time() + GAME_TICK_MS * MILLISECONDS;
    uint32_t ticks = is_watched(game) ? session->haste : 1;
    do
        if (!meter_play_tick(&session->meter, game))
            return false;
    while (--ticks > 0 && !game->over && g_get_monotonic_time() < deadline);

    /* Time that was lost is not made up for, or the snakes would rush. */
    const int64_t now = g_get_monotonic_time();
    pace->next_tick = MAX(pace->next_tick + GAME_TICK_MS * MILLISECONDS, now);
    if (game->tick >= pace->notice_until)
        session_clear_notice(session);
    for (uint32_t player = 0; player < GAME_MAX_PLAYERS; player++)
        if (game->players[player].moves != moves[player] && announce(session, player)) {
            pace->notice_until = game->tick + NOTICE_TICKS;
            if (game->players[player].met == THING_EXCHANGE && game->player_count == 2)
                pace->next_tick = now + EXCHANGE_HOLD_MS * MILLISECONDS;
        }
    return true;
}

/* Also swallows the keys of a player who is still steering, so that they choose from no menu. */
static enum next_screen show_crash(struct session *session) {
    session_clear_notice(session);
    for (int blink = 0; blink < CRASH_BLINKS; blink++) {
        const int64_t deadline = g_get_monotonic_time() + BLINK_MS * MILLISECONDS;
        for (int key = 0; key != KEY_DEADLINE;) {
            draw(session, blink % 2 == 1);
            key = terminal_key(&session->terminal, deadline);
            if (key == KEY_STOP)
                return SCREEN_QUIT;
        }
    }
    return SCREEN_OVER;
}

enum next_screen play_screen(struct session *session) {
    session_clear_notice(session);
    struct pace pace = {.next_tick = g_get_monotonic_time() + GAME_TICK_MS * MILLISECONDS};
    while (!session->game->over) {
        draw(session, false);
        const int key = key_folded(terminal_key(&session->terminal, pace.next_tick));
        if (key == KEY_STOP)
            return SCREEN_QUIT;
        if (pauses(key) || key == KEY_RESIZE)
            return SCREEN_PAUSE;
        if (key != KEY_DEADLINE && is_watched(session->game))
            hasten(session, key);
        else if (key != KEY_DEADLINE)
            steer(session->game, key);
        else if (!play_tick(session, &pace))
            return session_out_of_memory(session);
    }
    return show_crash(session);
}
