/* The width of text, and text broken into lines of a width. */
#include "analysis/document/lines.h"

#include <math.h>
#include <stdbool.h>

double screen_width(gunichar c) {
    return g_unichar_iszerowidth(c) ? 0 : g_unichar_iswide(c) ? 2 : 1;
}

/* Eighths add up without rounding. */
double type_width(gunichar c) {
    return c >= 128 || strchr("MW", (int)c)             ? (c == u'–'        ? 1
                                                           : c == u'\u00a0' ? 0.75
                                                                            : 2.125)
           : strchr(" .,:;il-fj", (int)c)               ? 0.75
           : strchr("rstce()", (int)c)                  ? 0.875
           : g_ascii_isdigit(c)                         ? 1
           : g_ascii_islower(c) && c != 'm' && c != 'w' ? 1.125
                                                        : 1.75;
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
