/* A CSV file as columns of clean values. Each column keeps its different values once, and a code
 * for each row, so that ten million rows fit in memory. */
#pragma once

#include "analysis/import/import.h"
#include "common/csv.h"
#include "common/number.h"
#include "common/text.h"

struct field {
    char *heading, *name, *unit;
    GPtrArray *texts; /* by code; "" is an empty cell */
    GArray *lines;    /* guint: where each first stands */
    GArray *codes;    /* guint, by row; NULL as long as all rows have code 0 */
    GHashTable *index;
    bool after_fact; /* in its header it follows one of the facts that Shoal measures */

    /* Set by sheet_clean. */
    GArray *numbers; /* double, by code; NaN for what is none */
    bool numeric;    /* all its cells are numbers or empty, and some are numbers */

    /* Set by sheet_assign_roles. ROLE_MEASURING is for what is neither key nor metric. */
    enum role role;
    bool guessed; /* it is a key of unknown kind */
    bool charted;
};

struct sheet {
    const char *path;
    char separator;
    bool native; /* Shoal wrote it, as timings.csv or from a driver */
    guint rows;
    GArray *lines;        /* guint, by row */
    GPtrArray *fields;    /* struct field, from left to right */
    struct field *timing; /* its texts are by row, and it has no codes */
    GArray *seconds;      /* double, by row; NaN where there is none. Set by sheet_clean. */
    struct csv_reader *reader;
    GStringChunk *chunk;
};

/* Takes the text. What was passed over goes into the notes. */
struct sheet *sheet_read(const char *path, char *text, const struct import_options *options,
                         GPtrArray *notes, GError **error);
void sheet_destroy(struct sheet *sheet);

typedef struct sheet Sheet;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sheet, sheet_destroy)

/* Settles the decimal mark, reads the numbers, and gives all spellings of a value one code. */
bool sheet_clean(struct sheet *sheet, const struct import_options *options, GPtrArray *notes,
                 GError **error);

/* Decides which columns are keys. Returns each row's point, numbered in the order in which the
 * points first appear, and their number in `points`. */
guint *sheet_assign_roles(struct sheet *sheet, const struct import_options *options,
                          GPtrArray *notes, guint *points, GError **error);

/* NULL if there is none. */
struct field *sheet_field(const struct sheet *sheet, const char *name);

static inline guint field_code(const struct field *field, guint row) {
    return field && field->codes ? g_array_index(field->codes, guint, row) : 0;
}

/* A field that is NULL has empty cells. */
static inline const char *field_text(const struct field *field, guint row) {
    return field ? field->texts->pdata[field_code(field, row)] : "";
}

static inline double field_number(const struct field *field, guint row) {
    return g_array_index(field->numbers, double, field_code(field, row));
}
