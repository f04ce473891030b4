/* A table of plain texts, and its forms for the terminal and for LaTeX. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct table {
    char *name; /* for its file */
    char *caption;
    size_t columns;
    size_t keys;      /* so many columns, one at first, say what a row is about */
    GPtrArray *cells; /* texts of one line, row by row; the first row is the header */
    bool has_grades;  /* its percentages are better higher, and are coloured where that can be */
    bool *numeric;    /* for each column; set by table_finish */
};

struct table *table_create(const char *name, const char *caption);
void table_destroy(struct table *table);

typedef struct table Table;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_destroy)

/* All headers come before the first cell. */
void table_add_header(struct table *table, const char *text);
void table_add_headers(struct table *table, const char *const *texts);
void table_add(struct table *table, const char *text); /* NULL is empty */
void table_add_printf(struct table *table, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Drops the columns that have no cells filled, and finds those that hold numbers. */
void table_finish(struct table *table);

/* With the header. */
static inline size_t table_rows(const struct table *table) {
    return table->columns ? table->cells->len / table->columns : 0;
}

static inline const char *table_cell(const struct table *table, size_t row, size_t column) {
    return table->cells->pdata[row * table->columns + column];
}

/* The next two are in typeset.c. They break long texts into lines, and set a table that is still
 * too wide in parts, each with the keys. */

/* Aligned columns, which fit the terminal if standard output is one. */
char *table_to_text(const struct table *table);

/* It needs no package, and fits the text width of an article. */
char *table_to_latex(const struct table *table);
