/* What all screens share: the session, its meter, what surrounds the board, and dialogs. */
#include "cli/play/session.h"

#include <inttypes.h>
#include <omp.h>
#include <string.h>

#include "common/error.h"
#include "common/number.h"
#include "common/text.h"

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

enum next_screen session_out_of_memory(struct session *session) {
    failure(&session->error, "out of memory; try fewer dummies");
    return SCREEN_QUIT;
}

enum next_screen session_restart(struct session *session, uint32_t player_count) {
    session_clear_notice(session);
    const uint64_t seed =
        session->seeded ? session->seed : (uint64_t)g_random_int() << 32 | g_random_int();
    return game_restart(session->game, player_count, seed) ? SCREEN_READY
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

/* ---- Timing the engine, without the drawing and the waiting ---- */

enum { STRETCH_UPDATES = 100 };

bool meter_play_tick(struct meter *meter, struct game *game) {
    const uint64_t moves = game->players[0].moves;
    const double start = omp_get_wtime();
    const bool played = game_run(game, game->tick + 1);
    meter->seconds += omp_get_wtime() - start;
    meter->updates += game->players[0].moves - moves;
    if (meter->stretches && meter->updates == STRETCH_UPDATES) {
        g_array_append_val(meter->stretches, meter->seconds);
        meter->seconds = 0;
        meter->updates = 0;
    }
    return played;
}

/* One line on the latest stretch. */
static char *meter_status(const struct meter *meter, const struct game_machinery *machinery) {
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s, %u dummies: ", machinery->queue->name, machinery->dummies);
    if (meter->stretches->len > 0) {
        const double latest = g_array_index(meter->stretches, double, meter->stretches->len - 1);
        g_string_append_printf(text, "%s per %d updates", number_duration(latest).text,
                               STRETCH_UPDATES);
    } else {
        g_string_append_printf(text, "%s for %" PRIu64 " of %d updates",
                               number_duration(meter->seconds).text, meter->updates,
                               STRETCH_UPDATES);
    }
    return g_string_free(text, false);
}

void meter_print(const struct meter *meter, const struct game_machinery *machinery, FILE *out) {
    fprintf(out, "Working time per %d player updates, queue=%s dummies=%u\n", STRETCH_UPDATES,
            machinery->queue->name, machinery->dummies);
    double total = 0;
    for (guint index = 0; index < meter->stretches->len; index++) {
        const double seconds = g_array_index(meter->stretches, double, index);
        fprintf(out, "%4u  %s\n", index + 1, number_duration(seconds).text);
        total += seconds;
    }
    if (meter->stretches->len > 0)
        fprintf(out, "mean  %s\n", number_duration(total / meter->stretches->len).text);
    if (meter->updates > 0)
        fprintf(out, "rest  %s for %" PRIu64 " updates\n", number_duration(meter->seconds).text,
                meter->updates);
}

/* ---- Title, scores, legend and the lines below the board ---- */

const char *player_name(const struct game *game, uint32_t player) {
    if (game->players[player].computer)
        return "Delamain";
    return player == 0 ? "Player 1" : "Player 2";
}

const char *thing_name(enum thing thing) {
    static const char *const names[THING_COUNT] = {
        "empty", "apple", "life", "faster", "slower", "exchange", "brick", "snake", "boundary",
    };
    return names[thing];
}

/* Under the board's left edge, or as near to it as lets the text fit. */
static void print_below(const struct session *session, int line, const char *text) {
    const int column = MIN(session->view.left, COLS - (int)g_utf8_strlen(text, -1));
    terminal_print(session->view.footer_top + line, MAX(column, 0), "%s", text);
}

void draw_frame(struct session *session, const struct scene *scene, const char *title,
                const char *hint) {
    const struct terminal *terminal = &session->terminal;
    erase();
    view_draw(&session->view, scene);

    terminal_pen(terminal, colour_text, colour_black, A_BOLD);
    terminal_print(session->view.top - 1, session->view.left, "%s", title);
    if (session->notice)
        print_below(session, 0, session->notice);
    terminal_pen(terminal, colour_faint, colour_black, A_NORMAL);
    print_below(session, 1, hint);
    if (session->meter.stretches) {
        g_autofree char *status = meter_status(&session->meter, &session->game->machinery);
        print_below(session, 2, status);
    }
}

int draw_scores(const struct session *session) {
    const struct board_view *view = &session->view;
    const struct game *game = session->game;
    int row = view->top;
    for (uint32_t player = 0; player < game->player_count; player++, row += 4) {
        const struct game_snake *snake = &game->players[player].snake;
        view_sample(view, row, view->panel_left, SPRITE_BODY + (int)player);
        terminal_pen(view->terminal, sprite_colour(SPRITE_HEAD + (int)player), colour_black,
                     A_BOLD);
        terminal_print(row, view->panel_left + 3, "%s", player_name(game, player));
        terminal_pen(view->terminal, colour_text, colour_black, A_NORMAL);
        terminal_print(row + 1, view->panel_left, "score %u", snake_score(snake));
        terminal_print(row + 2, view->panel_left, "lives %u  speed %u", snake->lives, snake->speed);
    }
    if (game->player_count == 1 && session->best_score > 0) {
        terminal_pen(view->terminal, colour_faint, colour_black, A_NORMAL);
        terminal_print(row, view->panel_left, "best %u", session->best_score);
        row += 2;
    }
    return row;
}

int draw_legend(const struct session *session, int row, int chosen_thing) {
    const struct board_view *view = &session->view;
    for (int index = 0; index < LEGEND_ROWS; index++, row++) {
        const enum thing thing = legend_thing(index);
        view_sample(view, row, view->panel_left, (int)thing);
        terminal_pen(view->terminal, colour_text, colour_black,
                     (int)thing == chosen_thing ? A_REVERSE : A_NORMAL);
        terminal_print(row, view->panel_left + 3, "%s", thing_name(thing));
    }
    return row;
}

/* ---- Pages of text, and the questions that saving and loading ask ---- */

enum { PAGE_COLUMNS = MIN_COLUMNS - 2, CONTROL_U = 'U' - '@' };

/* The bytes of `text` that go on one line, which ends at a space if it can. */
static int line_length(const char *text) {
    const int length = (int)strcspn(text, "\n");
    if (length <= PAGE_COLUMNS)
        return length;
    for (int end = PAGE_COLUMNS; end > 0; end--)
        if (text[end] == ' ')
            return end;
    const char *character = g_utf8_find_prev_char(text, text + PAGE_COLUMNS + 1);
    return character > text ? (int)(character - text) : PAGE_COLUMNS;
}

/* Shows a page and returns the key or click that answers it. */
static int ask(struct session *session, const char *title, const char *text, const char *hint) {
    for (;;) {
        const int left = MAX(COLS - PAGE_COLUMNS, 0) / 2;
        int row = MAX(LINES - MIN_ROWS, 0) / 2;
        erase();
        terminal_pen(&session->terminal, sprite_colour(SPRITE_HEAD), colour_black, A_BOLD);
        terminal_print(row++, left, "%s", title);
        terminal_pen(&session->terminal, colour_text, colour_black, A_NORMAL);
        for (const char *at = text; *at;) {
            const int length = line_length(at);
            terminal_print(++row, left, "%.*s", length, at);
            at += length + (at[length] == ' ' || at[length] == '\n');
        }
        terminal_pen(&session->terminal, colour_faint, colour_black, A_NORMAL);
        terminal_print(row + 2, left, "%s", hint);

        const int key = terminal_key(&session->terminal, TERMINAL_NO_DEADLINE);
        MEVENT event;
        if (key == KEY_MOUSE ? getmouse(&event) == OK && event.bstate & BUTTON1_PRESSED
                             : key != KEY_RESIZE)
            return key;
    }
}

void show_help(struct session *session) {
    ask(session, "How to play",
        "Steer with the arrows; a second player has W, A, S and D.\n"
        "Space pauses, and from there you can save, load or edit.\n"
        "\n"
        "  apple     grow by one, and score\n"
        "  life      one more life\n"
        "  faster    speed up, to 5 at most\n"
        "  slower    slow down, to 1 at least\n"
        "  exchange  the players swap snakes, with score and lives\n"
        "\n"
        "The boundary kills. A brick or a snake costs a life, and\n"
        "with one to spare you break through. The first death ends\n"
        "the game, and a full board wins it. Delamain, the computer\n"
        "player, goes for the nearest fruit or fills the board.\n"
        "\n"
        "With few colours, two rows may share a line: A' is then\n"
        "an apple in the upper row, and .a one in the lower.\n",
        "Press any key");
}

static void show_error(struct session *session, const char *title, const GError *error) {
    ask(session, title, error->message, "Nothing has changed. Press any key");
}

static void edit_name(GString *name, int key, bool untouched) {
    if (key == CONTROL_U || (untouched && key >= ' ' && key <= UINT8_MAX))
        g_string_truncate(name, 0);
    if (key == KEY_BACKSPACE && name->len > 0) {
        const char *last = g_utf8_find_prev_char(name->str, name->str + name->len);
        g_string_truncate(name, last ? (size_t)(last - name->str) : 0);
    } else if (key >= ' ' && key <= UINT8_MAX) {
        g_string_append_c(name, (char)key);
    }
}

/* NULL if the user backs out. Typing replaces the proposal. */
static char *ask_path(struct session *session, const char *title, const char *proposal) {
    g_autoptr(GString) name = g_string_new(proposal);
    for (bool untouched = true;; untouched = false) {
        g_autofree char *text = g_strdup_printf("File name:\n%s_", name->str);
        const int key = ask(session, title, text, "Enter: go on   Esc: back");
        if (key == KEY_ESCAPE || key == KEY_STOP)
            return NULL;
        if (key == KEY_ENTER && name->len > 0)
            break;
        edit_name(name, key, untouched);
    }
    if (g_str_has_prefix(name->str, "~/"))
        return g_build_filename(g_get_home_dir(), name->str + 2, NULL);
    return g_strdup(name->str);
}

static bool may_write(struct session *session, const char *path, const char *own_path) {
    if (g_strcmp0(path, own_path) == 0 || !g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    g_autofree char *question = g_strdup_printf("%s exists. Replace it?", path);
    return key_folded(ask(session, "Save", question, "Y: replace   Any other key: back")) == 'y';
}

static void save(struct session *session, const char *title, const char *text, char **own_path,
                 const char *proposal) {
    g_autofree char *path = ask_path(session, title, *own_path ? *own_path : proposal);
    if (!path || !may_write(session, path, *own_path))
        return;
    g_autoptr(GError) error = NULL;
    if (!text_write_file(path, text, strlen(text), &error)) {
        show_error(session, "Cannot save", error);
        return;
    }
    session_notify(session, "Saved %s", path);
    g_free(*own_path);
    *own_path = g_steal_pointer(&path);
}

void save_game(struct session *session) {
    g_autofree char *text = game_to_text(session->game);
    save(session, "Save the game", text, &session->game_path, "snake.save");
}

void save_map(struct session *session) {
    g_autofree char *text = map_to_text(session->game);
    save(session, "Save the map", text, &session->map_path, "snake.map");
}

bool ask_and_load(struct session *session) {
    g_autofree char *path = ask_path(session, "Load a saved game or a map",
                                     session->game_path ? session->game_path : "snake.save");
    if (!path)
        return false;
    g_autoptr(GError) error = NULL;
    const bool loaded = session_load(session, path, &error);
    clearok(curscr, true); /* decoding may have left a note on the screen */
    if (!loaded)
        show_error(session, "Cannot load", error);
    return loaded;
}
