/* The full-screen terminal of `play` and `watch`: taking it, drawing on it, and giving it back. */
#pragma once

#include <curses.h>
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "common/options.h"

/* `ascii` and `colour`. */
extern const struct option_spec terminal_keys[];

struct terminal {
    SCREEN *screen;
    bool unicode, colour;
    bool rich; /* Unicode and 256 colours, so that colour alone can tell things apart */
    int min_columns, min_rows;
    bool stopped;
};

/* Takes over the screen. From here on it is restored on any signal that can be caught. */
bool terminal_open(struct terminal *terminal, const struct record *values, int min_columns,
                   int min_rows, GError **error);
void terminal_close(struct terminal *terminal);

/* If a signal asked the program to stop, ends it by that signal. For the last line of a `main`. */
void terminal_pass_on_signal(void);

/* The arguments, with `key=` put before each of the leading ones that have none, as far as these
 * keys go. Both lists end with NULL. */
GStrv terminal_name_arguments(char *const *arguments, const char *const *keys);

/* Beside the keys of ncurses. Enter and Backspace always come as KEY_ENTER and KEY_BACKSPACE, and
 * KEY_RESIZE also stands for a return from the background. */
enum { KEY_ESCAPE = 27, KEY_DEADLINE = KEY_MAX + 1024, KEY_STOP };

#define TERMINAL_NO_DEADLINE INT64_MAX

/* Shows what has been drawn and waits for a key, until `deadline` on g_get_monotonic_time's clock.
 * Once the program should end, this returns KEY_STOP every time. While the window is too small it
 * says so instead, and returns KEY_RESIZE when that may have changed. */
int terminal_key(struct terminal *terminal, int64_t deadline);

/* Letters in lower case, so that Caps Lock does no harm. */
static inline int key_folded(int key) {
    return key >= 'A' && key <= 'Z' ? key - 'A' + 'a' : key;
}

/* Clicks, drags and the wheel then come as KEY_MOUSE. */
void terminal_use_mouse(void);

/* A colour of the 256, and the nearest of the basic 8. */
struct colour {
    short rich, basic;
    bool bold; /* with the basic one */
};

extern const struct colour colour_text, colour_faint, colour_black;

/* Sets the colours and attributes of what is drawn next. */
void terminal_pen(const struct terminal *terminal, struct colour ink, struct colour paper,
                  attr_t attributes);

/* Cut off at the right edge, with `?` for what the terminal cannot show. */
void terminal_print(int row, int column, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Two square pixels in one character. Needs Unicode and colour. */
void terminal_halves(const struct terminal *terminal, int row, int column, struct colour upper,
                     struct colour lower);
