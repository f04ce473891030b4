/* A table of typed values. Whoever has results fills one, and writers.h turns it into any format.
 */
#pragma once

#include "common/statistics/sampling.h"

#include <math.h>

/* Machines get every digit of a number. The examples show what people get. */
enum cell_kind {
    CELL_EMPTY,
    CELL_TEXT,
    CELL_FLAG,     /* yes */
    CELL_COUNT,    /* 65536 */
    CELL_REAL,     /* 12.0 */
    CELL_WHOLE,    /* 12: a count that was estimated, and so may have a fraction */
    CELL_QUANTITY, /* 1.20 ms, or 12.0 GFLOP/s: a measured value in its unit */
    CELL_PREFIXED, /* 26.5M */
    CELL_DURATION, /* 12.5 min */
    CELL_BYTES,    /* 3.40 GiB */
    CELL_SHARE,    /* 7.5% */
    CELL_RATIO,    /* 1.025 */
    CELL_EXPONENT, /* 1.98 */
};

struct cell {
    enum cell_kind kind;
    const char *text; /* or the unit of a quantity */
    union {
        uint64_t count;        /* or the flag */
        struct estimate value; /* of all other numbers */
    };
};

/* A text that is NULL and a number that is NaN make an empty cell. */
static inline struct cell cell_text(const char *text) {
    return (struct cell){text && *text ? CELL_TEXT : CELL_EMPTY, .text = text};
}

static inline struct cell cell_flag(bool flag) {
    return (struct cell){CELL_FLAG, .count = flag};
}

static inline struct cell cell_count(uint64_t count) {
    return (struct cell){CELL_COUNT, .count = count};
}

/* `kind` is CELL_REAL or one after it. Only a quantity has a unit. */
static inline struct cell cell_estimate(enum cell_kind kind, struct estimate value,
                                        const char *unit) {
    return (struct cell){isnan(value.median) ? CELL_EMPTY : kind, unit, .value = value};
}

static inline struct cell cell_number(enum cell_kind kind, double value) {
    return cell_estimate(kind, (struct estimate){value, NAN, NAN}, NULL);
}

static inline struct cell cell_real(double value) {
    return cell_number(CELL_REAL, value);
}

static inline struct cell cell_share(double share) {
    return cell_number(CELL_SHARE, share);
}

static inline struct cell cell_quantity(double value, const char *unit) {
    return cell_estimate(CELL_QUANTITY, (struct estimate){value, NAN, NAN}, unit);
}

#define EMPTY_CELL ((struct cell){.kind = CELL_EMPTY})

/* Machines get the columns that have a name. People get those that have a heading, unless all their
 * cells are empty. */
struct table_column {
    const char *name, *heading;

    /* With these, the intervals of its cells are written too: for machines as two more columns, and
     * for people as one. */
    const char *low_name, *high_name, *interval_heading;
};

struct table {
    char *name; /* for its file */
    char *caption;
    size_t keys;     /* so many columns, one at first, say what a row is about */
    bool has_grades; /* its shares are better higher, and are coloured where that can be */

    GArray *columns; /* struct table_column */
    GArray *cells;   /* struct cell, row by row */
    GStringChunk *column_texts, *cell_texts;
    bool is_continued; /* its header and its first rows have been written and forgotten */
};

/* A table that is not part of a report needs no name or caption, and they may be NULL. */
struct table *table_create(const char *name, const char *caption);
void table_destroy(struct table *table);

typedef struct table Table;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_destroy)

/* All columns come before the first cell. A list of them ends with {0}. All texts are copied. */
void table_add_column(struct table *table, const char *name, const char *heading);
void table_add_columns(struct table *table, const struct table_column *columns);

/* Columns that only people get. The list ends with NULL. */
void table_add_headings(struct table *table, ...) G_GNUC_NULL_TERMINATED;

/* The next cell. A row ends when each column has one. */
void table_add(struct table *table, struct cell cell);
void table_add_text(struct table *table, const char *text);
void table_add_printf(struct table *table, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Drops the rows, and notes that those which follow need no header. */
void table_forget_rows(struct table *table);

static inline size_t table_rows(const struct table *table) {
    return table->columns->len ? table->cells->len / table->columns->len : 0;
}

static inline const struct table_column *table_column(const struct table *table, size_t column) {
    return &g_array_index(table->columns, struct table_column, column);
}

static inline const struct cell *table_cell(const struct table *table, size_t row, size_t column) {
    return &g_array_index(table->cells, struct cell, row * table->columns->len + column);
}

/* For people: the cell's value, and its interval. Either may be "". */
char *cell_to_text(const struct cell *cell);
char *cell_interval_to_text(const struct cell *cell);
