/* Text broken between words, so that it fits a window. */
#include "common/wrap.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>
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

double screen_width(gunichar c) {
    return g_unichar_iszerowidth(c) ? 0 : g_unichar_iswide(c) ? 2 : 1;
}

static double width_between(const char *start, const char *end, character_width *measure) {
    double width = 0;
    for (const char *c = start; c < end; c = g_utf8_next_char(c))
        width += measure(g_utf8_get_char(c));
    return width;
}

double width_of(const char *text, character_width *measure) {
    return width_between(text, text + strlen(text), measure);
}

/* A line may also end within a name or a path. Spaces belong to the word that follows them. */
static const char *word_end(const char *word) {
    word += strspn(word, " ");
    word += strcspn(word, " _/");
    return word + (*word && *word != ' ');
}

double widest_word(const char *text, character_width *measure) {
    double widest = 0;
    for (; *text; text = word_end(text))
        widest = fmax(widest, width_between(text + strspn(text, " "), word_end(text), measure));
    return widest;
}

static const char *line_end(const char *line, double width, character_width *measure) {
    const char *end = line, *space = NULL;
    while (*end && width_between(line, word_end(end), measure) <= width) {
        end = word_end(end);
        space = !*end || *end == ' ' ? end : space;
    }
    if (end > line)
        return space ? space : end;
    end = g_utf8_next_char(line);
    while (*end && width_between(line, g_utf8_next_char(end), measure) <= width)
        end = g_utf8_next_char(end);
    return end;
}

GStrv lines_of(const char *text, double width, character_width *measure) {
    GPtrArray *lines = g_ptr_array_new();
    while (*text) {
        const char *end = line_end(text, width, measure);
        g_ptr_array_add(lines, g_strndup(text, (size_t)(end - text)));
        text = end + strspn(end, " ");
    }
    g_ptr_array_add(lines, NULL);
    return (GStrv)g_ptr_array_free(lines, false);
}
