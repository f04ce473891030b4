/* What a column's heading says: its name in Shoal's words, its unit, and what it may hold. The
 * usual names of columns are in the tables of headings.c, and nowhere else. */
#pragma once

#include "analysis/import/flags.h"
#include "analysis/import/numerals.h"
#include "common/results/timings.h"

#define COUNTER_PREFIX "counter." /* before a hardware counter's name */

/* How plainly a heading says that its column is the measure: what a file's points are judged by.
 * The highest claim in a header wins. */
enum claim {
    CLAIM_NONE,
    CLAIM_METRIC,    /* the user calls it measured */
    CLAIM_PART_TIME, /* comm_time, serial_time */
    CLAIM_RATE,      /* GFLOP/s */
    CLAIM_AVERAGE,   /* mean, median: of what, it does not say */
    CLAIM_SOME_TIME, /* sim_time, heap (s) */
    CLAIM_MEAN_TIME,
    CLAIM_MEDIAN_TIME,
    CLAIM_WHOLE_TIME, /* time, elapsed, wall_sec */
    CLAIM_GIVEN,      /* --column ms=HEADING, --column rate=HEADING */
    CLAIM_SECONDS,
};

enum meaning {
    MEANS_NOTHING,
    MEANS_CORES,
    MEANS_RANKS,
    MEANS_PROCESSES, /* ranks beside threads, and else cores */
    MEANS_THREADS,
    MEANS_NODES,
    MEANS_PER_NODE, /* ranks or cores on each node */
    MEANS_GPUS,
    MEANS_PERHAPS_PROCESSORS,
    MEANS_SIZE,
    MEANS_METHOD,
    MEANS_UNIT,
    MEANS_VALUE,     /* in the unit beside it */
    MEANS_STATISTIC, /* of the measure, if it follows that */
    MEANS_COUNTER,   /* it numbers the rows */
    MEANS_REMARK,
};

/* For a pattern that is a constant, and so is compiled once. The case does not count. */
bool has_match(const char *pattern, const char *text);

enum meaning name_meaning(const char *name);

static inline bool means_processors(enum meaning meaning) {
    return meaning >= MEANS_CORES && meaning <= MEANS_NODES;
}

/* The role of a column that Shoal itself writes. */
bool name_role(const char *name, enum role *role);

/* For a heading as it was written, or a unit. */
bool name_is_rate(const char *text);

/* For a column such as exit_code, what the cells of a run that failed match; else NULL. */
const char *name_failure_pattern(const char *name);

struct heading {
    char *text;              /* as it was written */
    char *label;             /* the same without a unit in brackets */
    char *name;              /* Shoal's, after `--column` */
    char *unit;              /* the "ms" of "time (ms)" or "time_ms", or "" */
    enum timings_column own; /* which of timings.csv's columns has that name */
    enum claim claim;
    enum meaning meaning; /* of the name */
    bool is_rate;
    bool names_time; /* in words, not just by its unit */
    bool is_metric;  /* it starts with "metric.", which only its name keeps */
    bool is_given;   /* `--column` named it */
    bool is_flagged; /* that or another flag did */
};

struct heading heading_read(const char *text, const struct import_options *options);
void heading_clear(struct heading *heading);

typedef struct heading Heading;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Heading, heading_clear)

/* Whether a name that the user gave means this heading; and whether any in a list does. */
bool heading_is(const char *text, const char *name);
bool heading_is_among(const struct heading *heading, char *const *names);
