/* The usual names of columns. They are in the tables of names.c, and nowhere else. */
#pragma once

#include "common/options.h"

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
    MEANS_PERHAPS_PROCESSORS,
    MEANS_SIZE,
    MEANS_METHOD,
    MEANS_UNIT,
    MEANS_STATISTIC, /* of the measure, if it follows that */
    MEANS_COUNTER,   /* it numbers the rows */
    MEANS_REMARK,
};

enum meaning name_meaning(const char *name);

static inline bool means_processors(enum meaning meaning) {
    return meaning >= MEANS_CORES && meaning <= MEANS_NODES;
}

/* The role of a column that Shoal itself writes. */
bool name_role(const char *name, enum role *role);

/* Whether it has a word for time. */
bool name_is_time(const char *name);

/* For a heading as it was written, or a unit. */
bool name_is_rate(const char *text);

/* Whether it is a unit of time that is nothing else: an m may be metres, and an h a height. */
bool name_is_time_unit(const char *unit);

/* The "ms" of time_ms, time_ms_avg or ms/step, or "". */
char *name_time_unit(const char *name);

/* `is_time` says that its words or its unit make it some time. */
enum claim name_claim(const char *name, bool is_time);

/* For a column such as exit_code, what the cells of a run that failed match; else NULL. */
const char *name_failure_pattern(const char *name);
