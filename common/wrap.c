/* Text broken between words, so that it fits a window. */
#include "common/wrap.h"

#include <glib.h>
#include <stdint.h>
#include <string.h>
#include <sys/ioctl.h>

/* Counts the bytes that start a character, so any bytes will do. */
static size_t columns_of(const char *text, size_t length) {
    size_t columns = 0;
    for (size_t i = 0; i < length; i++)
        columns += ((unsigned char)text[i] & 0xC0) != 0x80;
    return columns;
}

void wrap_print(FILE *out, const char *head, const char *text, size_t margin, size_t width) {
    g_autoptr(GString) lines = g_string_new(head);
    size_t column = columns_of(head, strlen(head));
    while (*text) {
        size_t gap = strspn(text, " ");
        const char *word = text + gap;
        const size_t length = strcspn(word, " \n"), columns = columns_of(word, length);
        if (gap && length && column > margin && column + gap + columns > width) {
            g_string_append_c(lines, '\n');
            column = 0;
            gap = margin;
        }
        g_string_append_printf(lines, "%*s%.*s", (int)gap, "", (int)length, word);
        column += gap + columns;
        text = word + length;
        if (*text == '\n') {
            g_string_append_c(lines, *text++);
            column = 0;
        }
    }
    fprintf(out, "%s\n", lines->str);
}

size_t wrap_width_of(FILE *out) {
    struct winsize window;
    if (ioctl(fileno(out), TIOCGWINSZ, &window) != 0)
        return SIZE_MAX;
    return window.ws_col ? window.ws_col : WRAP_WIDTH;
}
