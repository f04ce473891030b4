/* What is still to run of a point, how long that may take, and the jobs that have time for it. */
#pragma once

#include "common/model/point.h"

/* Where the time of a launch comes from. The first that is known wins, unless a launch has been
 * cut short after that long. */
enum cost_source {
    COST_MEASURED,
    COST_FORECAST,
    COST_ESTIMATE,
    COST_TIMEOUT,
    COST_GUESS,
    COST_LOWER_BOUND,
};

struct cost {
    enum cost_source source;
    uint64_t launches; /* at least, profiles included */
    double each;       /* the seconds of one launch */
    double needed;     /* a launch that has less than this is not worth starting */
    double allowed;    /* the seconds to set aside for one launch */
    double seconds;    /* the same for all of them, if the point uses its budget */
};

/* `forecast` is the seconds of a launch by other points, or NaN. */
struct cost cost_of(const struct point *point, bool needs_round, double forecast);

static inline bool cost_is_guessed(const struct cost *cost) {
    return cost->source >= COST_GUESS;
}

/* Whether a long launch has met the point's `timeout`, and the next would only do the same. */
bool cost_would_time_out(const struct point *point);

/* The end of a job's time that it keeps for ending a launch and writing the tables. */
double job_reserve(double limit);

/* The seconds of launches that a job with this time limit can run. */
double job_usable_seconds(double limit);

/* The seconds of launches to plan for such a job, which leaves a margin; and the reverse, in whole
 * minutes. */
double job_planned_seconds(double limit);
double job_limit_for(double seconds);
