/* Pages of text, and the questions that saving and loading ask. */
#include <string.h>

#include "cli/play/session.h"
#include "common/text.h"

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
