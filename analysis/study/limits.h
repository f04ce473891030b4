/* How far more processors will take a series of strong scaling, by its forecast. */
#pragma once

#include "analysis/study/fits.h"

/* Nothing is said of more than so many times the most processors that were measured. */
enum { LIMITS_REACH = 4 };

/* A count of processors is infinite if it lies beyond the reach. */
struct scaling_limits {
    double reach;            /* in processors */
    struct estimate speedup; /* the best within it */
    struct estimate best_at; /* more processors stop paying; NaN if the points show that */
    struct estimate half_at; /* efficiency falls below a half for good; 0 if it starts there */
    bool is_withheld;        /* the interval at the reach would be too wide to say anything */
};

/* Of a series along the processors. False if it is not one of strong scaling, or has no forecast
 * as far as the reach. */
bool series_limits(const GPtrArray *series, struct scaling_limits *limits);

/* Whether such a count lies above one and within the reach, and so may be stated. */
static inline bool limit_is_stated(struct estimate count) {
    return count.median > 1 && isfinite(count.median);
}

/* The interval of a count that is stated: "24 to 60", or "24 to over 128". */
char *limit_interval_text(const struct scaling_limits *limits, struct estimate count);
