/* The formats in which a table can be written. In each of them, users' text stays text. */
#pragma once

#include "common/table/table.h"

enum table_format {
    TABLE_CSV,
    TABLE_JSON, /* an array with an object for each row; an empty cell is null */
    TABLE_TEXT, /* aligned columns, which fit the terminal if standard output is one */
    TABLE_MARKDOWN,
    TABLE_LATEX, /* it needs no package, and fits the text width of an article */
    TABLE_HTML,
};

/* Appends the table. Text and LaTeX break long texts into lines, and set a table that is still too
 * wide in parts, each with the keys. */
void table_write(const struct table *table, enum table_format format, GString *out);

/* The same on standard output. */
void table_print(const struct table *table, enum table_format format);

/* For a table too large to hold: appends the rows so far as CSV, after the header if they are the
 * first, and forgets them. Call it after every few rows, and at the end. */
void table_flush_csv(struct table *table, GString *out);

/* These append one line of text so that none of it is read as markup. */
void markdown_append(GString *out, const char *text, bool starts_line);
void json_append(GString *out, const char *text); /* with its quotes */
void latex_append(GString *out, const char *text);
