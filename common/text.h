/* Text as people save and type it. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* UTF-8 without a byte-order mark, from UTF-8, UTF-16 or, failing those, Windows-1252, which is
 * said on stderr. `name` is the file, for messages. NULL for what is not text. */
char *text_decode(const char *name, const char *bytes, size_t length, GError **error);

/* Reads and decodes a file or pipe, and refuses one of more than `limit` bytes. */
char *text_read_file(const char *path, uint64_t limit, GError **error);

/* Replaces a file so that it appears whole or not at all. */
bool text_write_file(const char *path, const char *text, size_t length, GError **error);

/* `; did you mean "threads"?` for the candidate nearest to `word`, or the candidates themselves if
 * none is near and they are few, or "". The candidates end with NULL. */
char *text_suggest(const char *word, const char *const *candidates);

static inline const char *text_plural(size_t count) {
    return count == 1 ? "" : "s";
}

/* "a, b and c". Past `most` texts: "a, b and 7 more". */
char *text_list(const GPtrArray *texts, size_t most);

/* One line of at most `most` characters, cut in the middle. */
char *text_shortened(const char *text, size_t most);

/* Adds a sentence to an array that owns its texts. */
void text_note(GPtrArray *notes, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Prints such sentences on stderr, each on one line. */
void text_print_notes(const GPtrArray *notes);

/* The text with control characters escaped, fit for one line of a terminal or a script. */
char *text_one_line(const char *text);

/* What a regular expression's first group matches first in a text, or NULL. */
char *text_capture(const char *pattern, const char *text);

/* The length of a text up to the end of its last whole line, which may be a carriage return. */
size_t text_whole_lines(const char *text, size_t length);

/* Compiles a pattern that is a constant, once. */
const GRegex *text_regex(const char *pattern, GRegexCompileFlags flags);

/* For sorting an array of texts by their bytes. */
int text_compare(const void *left, const void *right);
