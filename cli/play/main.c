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

struct play_options {
    const char *load, *queue;
    uint64_t size, seed, dummies;
    enum strategy strategy;
    bool has_seed, has_dummies; /* since either may be 0 */
};

static struct play_options read_options(const struct option_spec *keys,
                                        const struct record *values) {
    struct play_options options = {0};
    options_fill(keys, values, &options);
    for (const struct option_spec *key = keys; key->name; key++) {
        const bool is_given = record_get(values, key->name);
        options.has_seed |= is_given && key->field.offset == offsetof(struct play_options, seed);
        options.has_dummies |=
            is_given && key->field.offset == offsetof(struct play_options, dummies);
    }
    return options;
}

static bool set_up(struct session *session, const struct play_options *options, GError **error) {
    if (options->load && options->size)
        return bad_input(error, "size cannot go with load, since the file gives the size");
    const struct game_machinery machinery = {
        game_variant_named("bitbfs"),
        queue_variant_named(options->queue ? options->queue : "heap"),
        (uint32_t)options->dummies,
    };
    session->game =
        game_create(options->size ? (uint32_t)options->size : GAME_USUAL_SIZE, &machinery);
    if (!session->game)
        return failure(error, "out of memory");
    session->view.terminal = &session->terminal;
    session->strategy = options->strategy;
    session->seeded = options->has_seed;
    session->seed = options->seed;
    if (options->queue || options->has_dummies)
        session->meter.stretches = g_array_new(false, false, sizeof(double));
    return !options->load || session_load(session, options->load, error);
}

static void run_screens(struct session *session) {
    static enum next_screen (*const screens[])(struct session *) = {
        [SCREEN_START] = start_screen, [SCREEN_READY] = ready_screen, [SCREEN_PLAY] = play_screen,
        [SCREEN_PAUSE] = pause_screen, [SCREEN_OVER] = over_screen,
    };
    terminal_use_mouse();
    enum next_screen screen = session->game->player_count ? SCREEN_PAUSE : SCREEN_START;
    while (screen != SCREEN_QUIT)
        screen = screens[screen](session);
}

static void play(const struct option_spec *keys, const struct record *values, GError **error) {
    const struct play_options options = read_options(keys, values);
    struct session session = {.haste = 1};
    if (set_up(&session, &options, &session.error) &&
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

#define OPTION(member) .field = FIELD(struct play_options, member)

int main(int argc, char **argv) {
    (void)argc;
    g_autofree char *queues = queue_choices();
    const struct option_spec keys[] = {
        {"load", OPTION_TEXT, ROLE_PROBLEM, SHAPE_RAW, OPTION(load),
         .help = "a saved game or a map to open"},
        {"size", OPTION_COUNT, ROLE_PROBLEM, SHAPE_SINGLE, .min = GAME_MIN_SIZE,
         .max = GAME_MAX_SIZE, OPTION(size),
         .help = "side of the board, with its boundary; 30 if unset"},
        {"seed", OPTION_COUNT, ROLE_PROBLEM, SHAPE_SINGLE, OPTION(seed),
         .help = "gives every game the same fruit; random if unset"},
        {"strategy", OPTION_CHOICE, ROLE_PROBLEM, SHAPE_SINGLE, .fallback = "nearest",
         .choices = "nearest|fill", OPTION(strategy), .help = "how Delamain plays in a new game"},
        {"queue", OPTION_CHOICE, ROLE_METHOD, SHAPE_SINGLE, .choices = queues, OPTION(queue),
         .help = "what schedules snakes and dummies; heap if unset"},
        {"dummies", OPTION_COUNT, ROLE_METHOD, SHAPE_SINGLE, .max = 1e7, OPTION(dummies),
         .help = "further entities, which only keep the queue busy"},
        {0},
    };
    if (arguments_ask_for_help((const char *const *)argv + 1)) {
        print_help(keys);
        return EXIT_FINE;
    }

    g_autoptr(GError) error = NULL;
    const struct option_spec *const tables[] = {keys, terminal_keys, NULL};
    g_auto(GStrv) arguments =
        terminal_name_arguments(argv + 1, (const char *const[]){"queue", "dummies", NULL});
    g_autoptr(Record) values = arguments_parse((const char *const *)arguments, tables, &error);
    if (values)
        play(keys, values, &error);
    g_prefix_error(&error, "shoal-play: ");
    const int code = error ? error_report(error) : EXIT_FINE;
    terminal_pass_on_signal();
    return code;
}
