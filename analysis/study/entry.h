/* How the analysis looks at points: an experiment's points are a section, a section seen through
 * one metric is a view, and a view has an entry for each of that metric's estimates. */
#pragma once

#include "common/model/resources.h"
#include "common/results/results.h"
#include "common/statistics/ratio.h"
#include "common/statistics/sampling.h"

/* Among a section's columns, the coordinates of tables are called "coordinate.bytes". */
#define COORDINATE_PREFIX "coordinate."

enum base_kind { BASE_NONE, BASE_SERIAL, BASE_FEWEST_CORES, BASE_CHOSEN };

/* A point, or one row of its table. Numbers that are not known are NaN. */
struct entry {
    const struct section *section;
    const struct view *view;
    const struct results *results; /* that hold the point */
    const struct point *point;
    const char *at;             /* the row, or NULL */
    struct record *coordinates; /* the same, taken apart */
    enum parallel parallel;
    double cores;

    struct estimate value; /* of the view's metric */

    /* Only in the view of the objective. */
    const struct entry *base;
    enum base_kind base_kind;
    struct estimate speedup, efficiency;
    bool is_paired; /* those two come from the ratios within rounds */
    double serial_fraction;
};

struct view {
    const struct section *section;
    const struct metric *metric;
    bool is_table;       /* its entries have coordinates */
    GPtrArray *entries;  /* struct entry; a point that lacks the metric has one too */
    GPtrArray *swept;    /* the names of the fewest keys and coordinates that tell them apart */
    GPtrArray *measured; /* the entries that have a value to trust, sorted by those */
};

/* An experiment of all sources, or its strong or its weak half if it has both. */
struct section {
    struct experiment *experiment; /* the sources' columns and metrics together, and no points */
    bool weak;
    struct view *points; /* an entry for each point, with its time */

    /* The rest is set by study_analyse. */
    char *title;            /* for people; no two are the same */
    char *slug;             /* likewise, for file names */
    const char *processors; /* the key that counts them, usually "cores"; or NULL */
    GHashTable *varied;     /* the columns in which its points differ */
    GHashTable *requested;  /* those that the sweep set, and that do not just follow from others */
    bool grows_by_rank;     /* under weak scaling, a rank's threads share its part of the problem */
    GPtrArray *views;       /* of the objective and of each metric to chart; may hold `points` */
    const struct view *objective;

    GHashTable *fits;       /* see fits.h */
    GPtrArray *predictions; /* struct prediction: the answers to --forecast */
};

struct view *view_create(const struct section *section, const struct metric *metric);
void view_destroy(struct view *view);

/* `at` may be NULL. */
struct entry *view_add_entry(struct view *view, const struct results *results,
                             const struct point *point, const char *at);

/* The value of a key or coordinate: NULL, or NaN, if it has none. */
const char *entry_key(const struct entry *entry, const char *name);
double entry_number(const struct entry *entry, const char *name);

/* Of any metric, in the entry's row. */
struct estimate entry_estimate(const struct entry *entry, const char *metric);
size_t entry_sample_count(const struct entry *entry, const char *metric);

/* The point's work a second. */
struct estimate entry_rate(const struct entry *entry);

/* The value in a form that behaves like a time: a rate is inverted. NaN unless it is positive. */
double entry_cost(const struct entry *entry);

/* Whether the first has the better median. */
bool entry_beats(const struct entry *entry, const struct entry *other);

/* How many times worse the entry is than the other in its view's metric: its time over the other's,
 * or the other's rate over its own. It is paired if it can be: see ratio_of. */
struct ratio entry_cost_ratio(const struct entry *entry, const struct entry *other,
                              size_t comparisons);

/* NULL if there is none. */
static inline const struct column *section_key(const struct section *section, const char *name) {
    return experiment_column(section->experiment, name);
}

static inline bool section_varies(const struct section *section, const struct column *key) {
    return g_hash_table_contains(section->varied, key);
}

static inline bool section_requests(const struct section *section, const struct column *key) {
    return g_hash_table_contains(section->requested, key);
}

static inline const struct metric *section_metric_at(const struct section *section, guint index) {
    return &g_array_index(section->experiment->metrics, struct metric, index);
}

/* What the work counts, or "". */
static inline const char *section_work_unit(const struct section *section) {
    return experiment_metric(section->experiment, METRIC_WORK)->unit;
}

static inline bool is_coordinate(const char *name) {
    return g_str_has_prefix(name, COORDINATE_PREFIX);
}

/* A name without the family that it belongs to: "cc" for "param.cc". */
const char *key_short_name(const char *name);

/* What to call it in a sentence. */
const char *metric_title(const struct metric *metric);

/* What one of Shoal's own metrics is, or "". */
const char *metric_help(const struct metric *metric);

/* Whether the point has this metric at coordinates. The name is interned. */
bool point_has_table(const struct point *point, const char *metric);
