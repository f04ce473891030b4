/* How the analysis looks at points: an experiment's points are a section, a section seen through
 * one metric is a view, and a view has an entry for each of that metric's estimates. */
#pragma once

#include "common/model/checksums.h"
#include "common/model/resources.h"
#include "common/results/own_charts.h"
#include "common/results/results.h"
#include "common/statistics/ratio.h"

/* Among a section's columns, the coordinates of tables are called "coordinate.bytes". */
#define COORDINATE_PREFIX "coordinate."

/* Its title serves as a key of an entry, where a chart joins several sections. */
#define SECTION_KEY "experiment"

enum base_kind { BASE_NONE, BASE_SERIAL, BASE_FEWEST_CORES, BASE_CHOSEN };

/* What a study works out about a point from the other points. It is kept here, and shared by the
 * point's entries, because analysis never changes a point. */
struct derived {
    struct check check;      /* of its answer, against all sources */
    struct record *shares;   /* keys such as "size per core"; NULL if there are none */
    GPtrArray *measurements; /* struct measurement: those that need a base */
    GHashTable *pooled;      /* measurement of few samples -> struct pooled; NULL if none has few */
    GHashTable
        *adjusted;       /* measurement -> its median less the drift, where that differs; or NULL */
    GArray *misses;      /* struct miss, of `expect` */
    bool shares_one_job; /* it has several launches, all in one job of a scheduler */
};

/* A point, or one row of its table. Numbers that are not known are NaN. */
struct entry {
    const struct section *section;
    const struct view *view;
    const struct results *results; /* that hold the point */
    const struct point *point;
    struct derived *derived;
    const char *at;             /* the row, or NULL */
    struct record *coordinates; /* the same, taken apart */
    enum parallel parallel;
    double cores; /* its processors as its section counts them, so perhaps nodes or GPUs */

    struct estimate value; /* of the view's metric */

    /* Only in the view of the objective. */
    const struct entry *base;
    enum base_kind base_kind;
    double base_cores; /* counted like `cores`: a serial base is a small part of a node */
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
    GPtrArray *outliers; /* among those; NULL until outliers.c needs them */

    /* Only in the view of a user's own chart. */
    const struct own_chart *chart;
    GPtrArray *named; /* the keys of its `lines`, and then its `x` */
};

/* An experiment of all sources, or its strong or its weak half if it has both. */
struct section {
    struct experiment *experiment; /* the sources' columns and metrics together, and no points */
    bool weak;
    struct view *points; /* an entry for each point, with its time */

    /* The rest is set by study_analyse. */
    char *title;            /* for people; no two are the same */
    char *slug;             /* likewise, for file names */
    const char *processors; /* the key that counts them, such as "cores" or "gpus"; or NULL */
    GHashTable *varied;     /* the columns in which its points differ */
    GHashTable *requested;  /* those that the sweep set, and that do not just follow from others */
    bool grows_by_rank;     /* under weak scaling, a rank's threads share its part of the problem */
    GPtrArray *views;       /* of the objective and of each metric to chart; may hold `points` */
    const struct view *objective;
    const char *baseline; /* from --baseline, in place of its points' own; or NULL */

    const GPtrArray *own_charts; /* the study's; may be NULL */
    GHashTable *fits;            /* see fits.h */
    GPtrArray *predictions;      /* see predictions.h */
};

struct view *view_create(const struct section *section, const struct metric *metric);
void view_destroy(struct view *view);

/* Takes its results, point and derived from `like`. `at` may be NULL. */
struct entry *view_add_entry(struct view *view, const struct entry *like, const char *at);

/* The value of a key or coordinate: NULL, or NaN, if it has none. */
const char *entry_key(const struct entry *entry, const char *name);
double entry_number(const struct entry *entry, const char *name);

/* Whether the `where` of a chart, which may be NULL, holds for its point in the row `at`. */
bool chart_picks(const struct own_chart *chart, const struct entry *entry, const char *at);

/* Its CPU cores, also where its section counts nodes or GPUs. If they are not known, its `cores`.
 */
double entry_cpu_cores(const struct entry *entry);

/* All that its point has, and then the derived ones. The array borrows them. */
GPtrArray *entry_measurements(const struct entry *entry);

/* The plain median of one of those, which may be NULL. With few samples the interval is pooled. */
struct estimate entry_estimate_of(const struct entry *entry, const struct measurement *measurement);

/* The same as tables, charts and findings show it: adjusted for drift. See noise.h for both. */
struct estimate entry_adjusted(const struct entry *entry, const struct measurement *measurement);

/* Of any metric, in the entry's row, and adjusted. The measurement is NULL if there is none. */
const struct measurement *entry_measurement(const struct entry *entry, const char *metric);
struct estimate entry_estimate(const struct entry *entry, const char *metric);
size_t entry_sample_count(const struct entry *entry, const char *metric);

/* The point's work a second. */
struct estimate entry_rate(const struct entry *entry);

/* The value in a form that behaves like a time: a rate is inverted. NaN unless it is positive. */
double entry_cost(const struct entry *entry);

/* Whether the first has the better median. */
bool entry_beats(const struct entry *entry, const struct entry *other);

/* How many times worse the entry is than the other in its view's metric: its time over the other's,
 * or the other's rate over its own, as those are shown. The interval is that of ratio_of, or where
 * either has few samples, it comes from their pooled intervals. */
struct ratio entry_cost_ratio(const struct entry *entry, const struct entry *other,
                              size_t comparisons);

/* Whether they ran on one machine, but not together. Its drift then shows in their ratio. */
bool entries_ran_apart(const struct entry *entry, const struct entry *other);

/* The metric that is declared as the upper limit of this one, or NULL. */
const struct metric *section_bound_of(const struct section *section, const struct metric *metric);

/* That metric's value for the entry, if it is positive; else NaN. */
double entry_bound(const struct entry *entry);

/* A ceiling is measured too, so a run may pass it by a little. */
static const double FAR_ABOVE = 1.1;

static inline bool view_is_time(const struct view *view) {
    return g_str_equal(view->metric->name, METRIC_TIME);
}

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

static inline bool section_counts(const struct section *section, const char *key) {
    return key && g_strcmp0(section->processors, key) == 0;
}

/* The word for so many of its processors: "core", "nodes", "GPUs". */
const char *processors_word(const struct section *section, double count);

static inline const struct metric *section_metric_at(const struct section *section, guint index) {
    return &g_array_index(section->experiment->metrics, struct metric, index);
}

/* The metric that a user means by a name in any letter case, or NULL. */
const struct metric *section_metric_called(const struct section *section, const char *name);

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

/* "bandwidth (GB/s)". Seconds are left out, since each time is written in the unit that suits it.
 */
char *metric_with_unit(const struct metric *metric);

/* What one of Shoal's own metrics is, or "". */
const char *metric_help(const struct metric *metric);

/* Whether the point has this metric at coordinates. The name is interned. */
bool point_has_table(const struct point *point, const char *metric);

/* ---- How its launches went, and what to bear in mind about its figures ---- */

/* Its point's, but a mismatch also where only other sources disagree with it. */
static inline enum status entry_status(const struct entry *entry) {
    return entry->derived->check.is_mismatched ? STATUS_MISMATCH : point_status(entry->point);
}

static inline bool entry_is_ok(const struct entry *entry) {
    return entry_status(entry) == STATUS_OK;
}

/* Equal for entries that must give one answer, in whatever source. */
static inline const char *entry_problem(const struct entry *entry) {
    return entry->derived->check.problem;
}

/* Whether both have a checksum, and the two do not agree. */
bool entry_checksum_changed(const struct entry *old, const struct entry *new);

/* What the newest launch that is ok and has this note says, or NULL. */
const char *entry_note(const struct entry *entry, const char *name);

/* The median of a note over those launches; NaN if it is no number. */
double entry_note_median(const struct entry *entry, const char *name);

/* Whether it lacks launches that the sweep asks for. */
bool entry_is_unfinished(const struct entry *entry);

/* Whether an interval of its objective is wider than its precision. Few launches do not aim for
 * one, so there only a precision that the sweep set counts. */
bool entry_is_imprecise(const struct entry *entry);

/* Whether the timer's resolution is more than 1% of its time. */
bool entry_is_too_short(const struct entry *entry);

/* Whether the workers had to share cores. */
bool entry_is_oversubscribed(const struct entry *entry);
bool entry_mixes_cores(const struct entry *entry); /* fast and slow ones */

static inline bool entry_is_disturbed(const struct entry *entry) {
    return point_is_disturbed(entry->point);
}

static inline bool entry_is_outrun(const struct entry *entry) {
    return point_is_outrun(entry->point);
}

static inline bool entry_is_imported(const struct entry *entry) {
    return entry->point->keys.imported;
}

/* Whether it misses `expect`. */
bool entry_is_unexpected(const struct entry *entry);

/* Whether it has few launches, all in one job. Its interval then looks better than it is. */
bool entry_rests_on_one_job(const struct entry *entry);

/* Whether the samples of its objective move with time. */
bool entry_is_drifting(const struct entry *entry);

/* Its work over its base's, which it must have; NaN if either declares none. */
double entry_work_growth(const struct entry *entry);

/* Whether, under weak scaling, a core's work is more than a tenth away from that in the base. */
bool entry_has_uneven_work(const struct entry *entry);

/* Those in words, such as "imprecise, oversubscribed"; often "". */
char *entry_caveats(const struct entry *entry);

/* The caveats of these entries that make what follows from them doubtful, such as "disturbed and
 * oversubscribed"; usually "". Drift is no doubt about paired ratios. */
char *entries_doubts(const GPtrArray *entries, bool paired);
