/* Colours and text on the screen. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "cli/terminal/terminal.h"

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
