/* RFC 4180 CSV, read in place and written into a GString. */
#pragma once

#include "common/keys.h"

struct csv_reader;

/* Reads a copy of UTF-8 text. `name` is the file, for errors. Lines end in LF, CRLF or CR. */
struct csv_reader *csv_reader_create(const char *name, const char *text, size_t length,
                                     char separator);

/* The same without the copy. The text ends with a zero, and is taken. */
struct csv_reader *csv_reader_take(const char *name, char *text, size_t length, char separator);
void csv_reader_destroy(struct csv_reader *reader);

typedef struct csv_reader CsvReader;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CsvReader, csv_reader_destroy)

struct csv_row {
    const char *const *fields; /* the array lasts until the next row, its texts as the reader */
    size_t count;              /* a blank line is one empty field */
    size_t line;               /* where the row starts, from 1 */
};

/* False at the end, and on damage, which also sets the error with file and line. */
bool csv_read(struct csv_reader *reader, struct csv_row *row, GError **error);

/* For lines that are no CSV, such as comments: all that is left to read, or NULL at the end; and
 * the next line as it stands, which lasts as the reader. */
const char *csv_peek(const struct csv_reader *reader);
char *csv_read_line(struct csv_reader *reader, size_t *number);

/* Each adds a field and its comma; csv_end_row turns the last comma into the end of the line. */
void csv_add(GString *out, const char *text); /* NULL is empty */
void csv_add_count(GString *out, uint64_t value);
void csv_add_real(GString *out, double value); /* NaN is empty */
void csv_end_row(GString *out);

/* For files that people open: text that a spreadsheet would take for a formula gets an apostrophe
 * in front. csv_unguard gives the text back. */
void csv_add_guarded(GString *out, const char *text);
const char *csv_unguard(const char *field);

/* A record as `name=value` fields, and back from a row's fields at `first` and after. */
void csv_add_named(GString *out, const char *name, const char *value);
void csv_add_record(GString *out, const struct record *record);
void csv_add_keys(GString *out, const struct keys *keys);
struct record *csv_row_record(const struct csv_row *row, size_t first);
