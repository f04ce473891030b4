/* Goes through a text line by line, skipping blank ones, and words errors with their place. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct reader {
    const char *name, *text;
    const char *start, *rest; /* of the current line, and of the text after it */
    char *line;               /* the current one, trimmed; NULL at the end of the text */
    unsigned number;
    GError **error;
};

/* Stands on the first line. */
struct reader reader_open(const char *name, const char *text, GError **error);
void reader_close(struct reader *reader);
void reader_advance(struct reader *reader);

/* Sets the error, at the current line, and returns false. */
bool reader_fail(const struct reader *reader, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Whether the current line starts with this word, in any case. */
bool reader_at(const struct reader *reader, const char *key);

/* The words after the key, which the current line must start with. Stays on the line. */
GStrv reader_words(const struct reader *reader, const char *key);

/* These take a whole line and move on: `KEY`, and `KEY NUMBER`. */
bool reader_heading(struct reader *reader, const char *key);
bool reader_number(struct reader *reader, const char *key, uint64_t min, uint64_t max,
                   uint64_t *value);
