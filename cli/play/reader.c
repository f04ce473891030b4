/* Goes through a text line by line. */
#include "cli/play/reader.h"

#include <inttypes.h>
#include <string.h>

#include "common/error.h"
#include "common/number.h"
#include "common/text.h"

struct reader reader_open(const char *name, const char *text, GError **error) {
    struct reader reader = {.name = name, .text = text, .rest = text, .error = error};
    reader_advance(&reader);
    return reader;
}

void reader_close(struct reader *reader) {
    g_clear_pointer(&reader->line, g_free);
}

void reader_advance(struct reader *reader) {
    reader_close(reader);
    while (*reader->rest) {
        reader->start = reader->rest;
        const size_t length = strcspn(reader->start, "\r\n");
        reader->rest += length;
        reader->rest += *reader->rest == '\r';
        reader->rest += *reader->rest == '\n';
        reader->number++;
        reader->line = g_strstrip(g_strndup(reader->start, length));
        if (*reader->line)
            return;
        reader_close(reader);
    }
}

bool reader_fail(const struct reader *reader, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *shown = text_one_line(cause);
    return bad_input(reader->error, "%s:%u: %s%s", reader->name, MAX(reader->number, 1),
                     reader->line ? "" : "the file is cut off: ", shown);
}

bool reader_at(const struct reader *reader, const char *key) {
    const size_t length = strlen(key);
    return reader->line && g_ascii_strncasecmp(reader->line, key, length) == 0 &&
           (!reader->line[length] || g_ascii_isspace(reader->line[length]));
}

GStrv reader_words(const struct reader *reader, const char *key) {
    if (!reader_at(reader, key)) {
        reader_fail(reader, "expected a line that starts with \"%s\"", key);
        return NULL;
    }
    GPtrArray *words = g_ptr_array_new();
    for (const char *at = reader->line + strlen(key); *(at += strspn(at, " \t"));) {
        const size_t length = strcspn(at, " \t");
        g_ptr_array_add(words, g_ascii_strdown(at, (gssize)length));
        at += length;
    }
    g_ptr_array_add(words, NULL);
    return (GStrv)g_ptr_array_free(words, false);
}

bool reader_heading(struct reader *reader, const char *key) {
    if (!reader->line || g_ascii_strcasecmp(reader->line, key) != 0)
        return reader_fail(reader, "expected the line \"%s\"", key);
    reader_advance(reader);
    return true;
}

bool reader_number(struct reader *reader, const char *key, uint64_t min, uint64_t max,
                   uint64_t *value) {
    g_auto(GStrv) words = reader_words(reader, key);
    if (!words)
        return false;
    if (g_strv_length(words) != 1 || !number_parse_count(words[0], value) || *value < min ||
        *value > max)
        return reader_fail(reader, "\"%s\" takes one whole number from %" PRIu64 " to %" PRIu64,
                           key, min, max);
    reader_advance(reader);
    return true;
}
