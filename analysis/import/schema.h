/* What a sheet's columns are: all that is needed to make points of its rows. */
#pragma once

#include "analysis/import/sheet.h"

enum column_use {
    USE_UNKNOWN, /* until the schema is filled */
    USE_NONE,    /* neither key nor measured, such as `round` or a date */
    USE_KEY,
    USE_METRIC,
    USE_NOTE, /* it was measured, but is no metric */
    USE_COORDINATE,
};

struct schema_column {
    const struct field *field;
    const char *name;  /* of the key, metric, note or coordinate */
    const char *alias; /* the file's name for a key that has got one of Shoal's, or NULL */
    enum column_use use;
    bool is_described; /* by the schema's `experiments`, so that the rest does not count */

    /* Of a key. */
    enum role role;
    bool may_be_method; /* it is a problem key unless the points show otherwise */
    bool grows;

    bool charted; /* of a metric */
};

/* Rows in classes, which are numbered in the order in which they first appear. */
struct row_classes {
    guint *of_row;
    guint count;
};

struct schema {
    const struct sheet *sheet;
    struct schema_column *columns; /* one for each of its fields */
    guint count;
    const struct field *own[TIMINGS_COLUMNS]; /* the field with each of these meanings, or NULL */
    guint8 *statuses;                         /* enum status, by row */
    struct row_classes points;                /* by the keys so far */

    struct results *experiments; /* those that the file itself describes, without points */
    bool is_weak, is_strong;     /* all points, whatever a column says */
    enum weakness weakness;
    const struct field *gpus; /* the column that counts them, if it varies */
    char *baseline;           /* picks the serial variant, where no processors are counted */
    bool hides_growth;        /* the keys need not show how a weak-scaling problem grew */
    bool ends_with_state;     /* a point's last row says how it stands now */
};

/* Sets what holds for any file: `own`, the statuses, and what the flags say of scaling. The
 * columns' uses are left unknown. Fails on a status that is none. */
bool schema_start(struct schema *schema, const struct sheet *sheet, GError **error);
void schema_clear(struct schema *schema);

typedef struct schema Schema;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Schema, schema_clear)

/* Also divides the points by it. */
void schema_add_key(struct schema *schema, struct schema_column *column, enum role role);
void schema_add_metric(struct schema_column *column, bool charted);

/* Gives a column its use if a flag, its format or a name of Shoal's says which. False if not. */
bool schema_add_named(struct schema *schema, struct schema_column *column);

/* The classes that a field would divide these into. The caller frees `of_row`. */
struct row_classes schema_divide(const struct schema *schema, struct row_classes classes,
                                 const struct field *field);

/* Makes points of the sheet's rows (points.c), and takes the schema's experiments. Fails on a row
 * that is ok but lacks the measure, and at a limit. */
struct results *points_build(struct schema *schema, GError **error);

/* "cores; the same throughout: size; taken as measured: energy", of an array of columns. */
char *schema_explain(const struct schema *schema, const GPtrArray *columns);
