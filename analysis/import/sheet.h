/* A file of any format as columns. Each column keeps its different values once, and a code for each
 * row, so that ten million rows fit in memory. */
#pragma once

#include "analysis/import/headings.h"
#include "common/csv.h"

#include <math.h>

/* How a column's cells become values. */
enum cell_type {
    CELLS_ANY,     /* numbers get one spelling, and "N/A" is empty */
    CELLS_NAMES,   /* texts, even where they look like numbers */
    CELLS_COUNTS,  /* of processors */
    CELLS_AMOUNTS, /* numbers, also as 64k; or else all are texts */
    CELLS_EXACT,   /* they keep their spelling, but for a decimal comma */
};

struct field {
    struct heading heading;
    GPtrArray *texts; /* by code; "" is an empty cell */
    GArray *codes;    /* guint, by row; NULL as long as all rows have code 0 */
    GHashTable *index;
    const char *next; /* its cell in the row that is being added */
    bool is_by_row;   /* its texts hardly repeat, so a row's code is its number */

    /* What the format says of it. */
    enum cell_type type;
    bool is_key;
    bool is_setting; /* it was not measured, but may only describe other keys */

    /* Set by sheet_read_values. */
    GArray *numbers; /* double, by code; NaN for what is none */
    bool numeric;    /* all its cells are numbers or empty, and some are numbers */
};

struct sheet {
    const char *path;
    const struct import_options *options;
    GPtrArray *notes;   /* sentences on how it was read */
    char separator;     /* 0 if it is no table */
    bool is_wide;       /* several columns held the measure */
    bool has_gaps;      /* a row that is ok may lack the measure */
    bool is_per_thread; /* each thread does the whole task, so more threads do more work */
    guint rows;
    double room;               /* the bytes that its cells may still take */
    GArray *lines;             /* guint, by row */
    GPtrArray *fields;         /* struct field, from left to right */
    GHashTable *by_heading;    /* the fields that sheet_put has met */
    struct field *measure;     /* the time, or what stands in for it */
    struct csv_reader *reader; /* which holds texts, as the chunk does */
    GStringChunk *chunk;
};

struct sheet *sheet_create(const char *path, const struct import_options *options,
                           GPtrArray *notes);
void sheet_destroy(struct sheet *sheet);

typedef struct sheet Sheet;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sheet, sheet_destroy)

/* The most bytes that a file's text may have, in the memory that is free. */
double sheet_most_bytes(void);

/* Takes the heading. */
struct field *sheet_add_field(struct sheet *sheet, struct heading heading);

/* False if the name is taken. */
bool sheet_rename(const struct sheet *sheet, struct field *field, const char *text);

/* Adds a field with a text or NULL for each row. They must last as the sheet does. */
struct field *sheet_add_column(struct sheet *sheet, const char *heading, const char **cells);

static inline struct field *sheet_field_at(const struct sheet *sheet, guint place) {
    return sheet->fields->pdata[place];
}

/* A copy that lasts as the sheet does. */
static inline char *sheet_keep(const struct sheet *sheet, const char *text) {
    return g_string_chunk_insert_const(sheet->chunk, text);
}

/* NULL if there is none. */
struct field *sheet_field(const struct sheet *sheet, const char *name);

/* Whether it is neither the measure nor a column that the user has spoken of. */
bool field_is_free(const struct sheet *sheet, const struct field *field);

/* Copies a cell into the next row, in the column with this heading, which is added if need be. */
struct field *sheet_put(struct sheet *sheet, const char *heading, const char *text);

/* Makes a row of the fields' `next` cells. Fails at a limit. */
bool sheet_add_row(struct sheet *sheet, size_t line, GError **error);

/* Gives a field a new text for each code, and codes with equal texts one code. */
void field_recode(struct field *field, const GPtrArray *texts);

/* Drops the columns that are to be ignored, settles the decimal mark, reads the numbers, and gives
 * all spellings of a value one code (values.c). */
bool sheet_read_values(struct sheet *sheet, GError **error);

/* "PATH: " and a sentence. */
void sheet_note(const struct sheet *sheet, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* "PATH: passed over 3 lines above the header.", unless the count is 0. */
void sheet_note_skipped(const struct sheet *sheet, size_t count, const char *thing,
                        const char *which);

/* `PATH:LINE: NAME is "CELL", ` and the cause. */
bool sheet_refuse(const struct sheet *sheet, const struct field *field, guint code,
                  const char *cause, GError **error);

/* ---- The measure, by which points are judged: a time, or else a rate (measure.c) ---- */

/* The places among the headings (struct heading) of those that hold it, as guint. Several make a
 * wide table, and none leave it in doubt. `cells` is the first row. Without that, as for a tool's
 * table, the first of the highest claims wins. */
GArray *measure_choose(const GArray *headings, const GPtrArray *cells);

/* Takes the first of the sheet's fields that has the highest claim. Fails as measure_ask does, with
 * the flags that name a measure, if there is none. */
bool measure_take_best(struct sheet *sheet, size_t line, GError **error);
bool measure_ask(const struct sheet *sheet, size_t line, GError **error);

/* Whether Google Benchmark would give this name to a mean, a spread or a fit of other rows. */
bool measure_is_aggregate(const char *name);

/* Notes how many such rows were passed over, or fails if there were no others. */
bool measure_tell_aggregates(const struct sheet *sheet, size_t count, GError **error);

bool measure_is_time(const struct sheet *sheet);

/* Sets the measure's numbers, which for a time are seconds. `mark` is the decimal one. A column
 * that gives their units leaves the sheet. */
bool measure_read(struct sheet *sheet, char mark, GError **error);

/* ---- Cells ---- */

static inline guint field_code(const struct field *field, guint row) {
    return !field             ? 0
           : field->is_by_row ? row
           : field->codes     ? g_array_index(field->codes, guint, row)
                              : 0;
}

/* A field that is NULL has empty cells. */
static inline const char *field_text(const struct field *field, guint row) {
    return field ? field->texts->pdata[field_code(field, row)] : "";
}

static inline double field_number(const struct field *field, guint row) {
    return g_array_index(field->numbers, double, field_code(field, row));
}

static inline bool field_varies(const struct field *field) {
    return field && field->texts->len > 1;
}

/* Of two counts, such as ranks and threads. An empty cell counts as 1. */
static inline double fields_product(const struct field *first, const struct field *second,
                                    guint row) {
    return fmax(1, field_number(first, row)) * fmax(1, field_number(second, row));
}

static inline guint sheet_line(const struct sheet *sheet, guint row) {
    return g_array_index(sheet->lines, guint, row);
}

/* The line of the first cell with this code; and that of the first empty one, or 0. */
guint field_first_line(const struct sheet *sheet, const struct field *field, guint code);
guint field_first_gap(const struct sheet *sheet, const struct field *field);
