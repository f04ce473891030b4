/* Taking the terminal, reading its keys, drawing on it, and giving it back. */
#include "cli/terminal/terminal.h"

#include <langinfo.h>
#include <limits.h>
#include <locale.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>

#include "cli/terminal/rescue.h"
#include "common/error.h"

enum { ESCAPE_DELAY_MS = 50, LONGEST_WAIT_MS = 250 };

struct terminal_options {
    bool ascii, colour;
};

const struct option_spec terminal_keys[] = {
    {"ascii", OPTION_FLAG, ROLE_OUTPUT, SHAPE_SINGLE, "no",
     .field = FIELD(struct terminal_options, ascii),
     .help = "draw with ASCII even where the locale is UTF-8"},
    {"colour", OPTION_FLAG, ROLE_OUTPUT, SHAPE_SINGLE, "yes",
     .field = FIELD(struct terminal_options, colour),
     .help = "use colour if the terminal has it and NO_COLOR is not set"},
    {0},
};

GStrv terminal_name_arguments(char *const *arguments, const char *const *keys) {
    GStrv named = g_strdupv((char **)arguments);
    for (size_t i = 0;
         arguments[i] && keys[i] && !strchr(arguments[i], '=') && *arguments[i] != '-'; i++) {
        g_free(named[i]);
        named[i] = g_strconcat(keys[i], "=", arguments[i], NULL);
    }
    return named;
}

static bool start_curses(struct terminal *terminal, GError **error) {
    if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
        return bad_input(error, "this needs a terminal for input and output; over SSH, use ssh -t");
    rescue_install();
    terminal->screen = newterm(NULL, stdout, stdin);
    if (terminal->screen && tigetstr("cup")) {
        rescue_arm();
        return true;
    }
    terminal_close(terminal);
    const char *name = g_getenv("TERM");
    return bad_input(error, "cannot draw on a terminal of type \"%s\"; try TERM=xterm-256color",
                     name ? name : "");
}

bool terminal_open(struct terminal *terminal, const struct record *values, int min_columns,
                   int min_rows, GError **error) {
    *terminal = (struct terminal){.min_columns = min_columns, .min_rows = min_rows};
    setlocale(LC_CTYPE, "");
    if (!start_curses(terminal, error))
        return false;
    cbreak();
    noecho();
    nodelay(stdscr, true);
    keypad(stdscr, true);
    set_escdelay(ESCAPE_DELAY_MS);
    curs_set(0);

    struct terminal_options options;
    options_fill(terminal_keys, values, &options);
    const char *no_colour = g_getenv("NO_COLOR");
    terminal->colour =
        options.colour && !(no_colour && *no_colour) && has_colors() && start_color() == OK;
    terminal->unicode = !options.ascii && strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
    terminal->rich = terminal->colour && terminal->unicode && COLORS == 256;
    return true;
}

static void send_mouse_code(const char *code) {
    if (has_mouse()) {
        fputs(code, stdout);
        fflush(stdout);
    }
}

void terminal_use_mouse(void) {
    mousemask(ALL_MOUSE_EVENTS | REPORT_MOUSE_POSITION, NULL);
    mouseinterval(0);
    refresh();
    send_mouse_code(MOUSE_DRAGS_ON);
}

void terminal_close(struct terminal *terminal) {
    if (!terminal->screen)
        return;
    send_mouse_code(MOUSE_DRAGS_OFF);
    flushinp(); /* or the last keys of a game would reach the shell */
    endwin();
    rescue_disarm();
    delscreen(terminal->screen);
    terminal->screen = NULL;
}

void terminal_pass_on_signal(void) {
    if (rescue_stop_signal()) {
        fflush(stdout);
        rescue_die_by(rescue_stop_signal());
    }
}

static int canonical(int key) {
    if (key == '\n' || key == '\r')
        return KEY_ENTER;
    return key == '\b' || key == 127 ? KEY_BACKSPACE : key;
}

/* A signal that comes just before the poll is seen at most LONGEST_WAIT_MS late. */
static int wait_for_key(struct terminal *terminal, int64_t deadline) {
    while (!terminal->stopped && !rescue_stop_signal()) {
        if (rescue_take_continued()) {
            send_mouse_code(MOUSE_DRAGS_ON);
            return KEY_RESIZE;
        }
        const int key = getch();
        if (key != ERR)
            return canonical(key);
        const int64_t left = deadline - g_get_monotonic_time();
        if (left <= 0)
            return KEY_DEADLINE;
        struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
        poll(&input, 1, (int)MIN(left / 1000 + 1, LONGEST_WAIT_MS));
        terminal->stopped = input.revents & (POLLHUP | POLLERR | POLLNVAL);
    }
    return KEY_STOP;
}

static int wait_for_room(struct terminal *terminal) {
    erase();
    terminal_pen(terminal, colour_text, colour_black, A_NORMAL);
    terminal_print(0, 0, "Window too small");
    terminal_print(1, 0, "Needs %d by %d", terminal->min_columns, terminal->min_rows);
    terminal_print(2, 0, "Q quits");
    refresh();
    terminal->stopped |= key_folded(wait_for_key(terminal, TERMINAL_NO_DEADLINE)) == 'q';
    return terminal->stopped || rescue_stop_signal() ? KEY_STOP : KEY_RESIZE;
}

int terminal_key(struct terminal *terminal, int64_t deadline) {
    if (COLS < terminal->min_columns || LINES < terminal->min_rows)
        return wait_for_room(terminal);
    refresh();
    return wait_for_key(terminal, deadline);
}

/* ---- Colours and text ---- */

const struct colour colour_text = {252, COLOR_WHITE, false};
const struct colour colour_faint = {245, COLOR_WHITE, false};
const struct colour colour_black = {COLOR_BLACK, COLOR_BLACK, false};

void terminal_pen(const struct terminal *terminal, struct colour ink, struct colour paper,
                  attr_t attributes) {
    int pair = 0;
    if (terminal->colour && COLORS == 256) {
        pair = alloc_pair(ink.rich, paper.rich);
    } else if (terminal->colour) {
        pair = alloc_pair(ink.basic, paper.basic);
        attributes |= ink.bold ? A_BOLD : A_NORMAL;
    }
    attr_set(attributes, (short)MAX(pair, 0), NULL);
}

void terminal_print(int row, int column, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    for (const char *at = text; *at;) {
        wchar_t wide;
        int length = mbtowc(&wide, at, MB_LEN_MAX);
        if (length < 1 || wcwidth(wide) < 1)
            wide = L'?';
        if (column + wcwidth(wide) > COLS)
            break;
        mvaddnwstr(row, column, &wide, 1);
        column += wcwidth(wide);
        at += MAX(length, 1);
    }
}

void terminal_halves(const struct terminal *terminal, int row, int column, struct colour upper,
                     struct colour lower) {
    /* Many fonts leave a gap above the upper half block, which would show the wrong colour. */
    terminal_pen(terminal, lower, upper, A_NORMAL);
    mvaddwstr(row, column, upper.rich == lower.rich ? L" " : L"▄");
}
