/* shoal-play: the snake game in a terminal. */
#include "cli/play/session.h"
#include "common/error.h"
#include "common/sweep/arguments.h"

static char *queue_choices(void) {
    GString *choices = g_string_new(NULL);
    for (const struct queue_variant *const *variant = queue_variants; *variant; variant++)
        g_string_append_printf(choices, "%s%s", choices->len ? "|" : "", (*variant)->name);
    return g_string_free(choices, false);
}

static void print_help(const struct option_spec *keys) {
    puts("Usage: shoal play [QUEUE [DUMMIES]] [key=value ...]\n\n"
         "Snake, for one player, for two, or against Delamain, the computer player.\n"
         "With queue or dummies it shows its working time, and prints the times on exit.\n");
    options_print_help(keys, stdout);
    options_print_help(terminal_keys, stdout);
    puts("\nExample:\n  shoal play list 1000");
}

static bool set_up(struct session *session, const struct record *values, GError **error) {
    const char *queue = record_get(values, "queue"), *path = record_get(values, "load");
    if (path && record_get(values, "size"))
        return bad_input(error, "size cannot go with load, since the file gives the size");
    const struct game_machinery machinery = {
        game_variant_named("bitbfs"),
        queue_variant_named(queue ? queue : "heap"),
        (uint32_t)record_count(values, "dummies"),
    };
    const uint32_t size = (uint32_t)record_count(values, "size");
    session->game = game_create(size ? size : GAME_USUAL_SIZE, &machinery);
    if (!session->game)
        return failure(error, "out of memory");
    session->view.terminal = &session->terminal;
    session->strategy = record_is(values, "strategy", "fill") ? STRATEGY_FILL : STRATEGY_NEAREST;
    session->seeded = record_get(values, "seed");
    session->seed = record_count(values, "seed");
    if (queue || record_get(values, "dummies"))
        session->meter.stretches = g_array_new(false, false, sizeof(double));
    return !path || session_load(session, path, error);
}

static void run_screens(struct session *session) {
    static enum stage (*const screens[])(struct session *) = {
        [STAGE_START] = start_screen, [STAGE_READY] = ready_screen, [STAGE_PLAY] = play_screen,
        [STAGE_PAUSE] = pause_screen, [STAGE_OVER] = over_screen,
    };
    terminal_use_mouse();
    enum stage screen = session->game->player_count ? STAGE_PAUSE : STAGE_START;
    while (screen != STAGE_QUIT)
        screen = screens[screen](session);
}

static void play(const struct record *values, GError **error) {
    struct session session = {.haste = 1};
    if (set_up(&session, values, &session.error) &&
        terminal_open(&session.terminal, values, MIN_COLUMNS, MIN_ROWS, &session.error)) {
        run_screens(&session);
        terminal_close(&session.terminal);
        if (session.meter.stretches)
            meter_print(&session.meter, &session.game->machinery, stdout);
    }
    game_destroy(session.game);
    g_clear_pointer(&session.meter.stretches, g_array_unref);
    g_free(session.notice);
    g_free(session.game_path);
    g_free(session.map_path);
    if (session.error)
        g_propagate_error(error, session.error);
}

int main(int argc, char **argv) {
    (void)argc;
    g_autofree char *queues = queue_choices();
    const struct option_spec keys[] = {
        {"load", OPTION_TEXT, ROLE_PROBLEM, SHAPE_RAW, .help = "a saved game or a map to open"},
        {"size", OPTION_COUNT, ROLE_PROBLEM, SHAPE_SINGLE, .min = GAME_MIN_SIZE,
         .max = GAME_MAX_SIZE, .help = "side of the board, with its boundary; 30 if unset"},
        {"seed", OPTION_COUNT, ROLE_PROBLEM, SHAPE_SINGLE,
         .help = "gives every game the same fruit; random if unset"},
        {"strategy", OPTION_CHOICE, ROLE_PROBLEM, SHAPE_SINGLE, .fallback = "nearest",
         .choices = "nearest|fill", .help = "how Delamain plays in a new game"},
        {"queue", OPTION_CHOICE, ROLE_METHOD, SHAPE_SINGLE, .choices = queues,
         .help = "what schedules snakes and dummies; heap if unset"},
        {"dummies", OPTION_COUNT, ROLE_METHOD, SHAPE_SINGLE, .max = 1e7,
         .help = "further entities, which only keep the queue busy"},
        {0},
    };
    if (terminal_wants_help(argv + 1)) {
        print_help(keys);
        return EXIT_FINE;
    }

    g_autoptr(GError) error = NULL;
    const struct option_spec *const tables[] = {keys, terminal_keys, NULL};
    g_auto(GStrv) arguments =
        terminal_name_arguments(argv + 1, (const char *const[]){"queue", "dummies", NULL});
    g_autoptr(Record) values = arguments_parse((const char *const *)arguments, tables, &error);
    if (values)
        play(values, &error);
    g_prefix_error(&error, "shoal-play: ");
    const int code = error ? error_report(error) : EXIT_FINE;
    terminal_pass_on_signal();
    return code;
}
