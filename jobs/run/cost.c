/* What is still to run of a point, how long that may take, and the jobs that have time for it. */
#include "jobs/run/cost.h"

#include <math.h>

#include "common/statistics/sampling.h"

/* The longest that a launch has run in vain since the last sample. A crash tells nothing. */
static double lower_bound(const struct point *point) {
    double longest = 0;
    for (guint i = point->launches->len; i-- > 0;) {
        const struct launch *launch = point->launches->pdata[i];
        if (launch_is_sample(launch))
            break;
        if (launch->status == STATUS_PENDING || launch->status == STATUS_TIMEOUT)
            longest = fmax(longest, launch->elapsed);
    }
    return longest;
}

static struct cost time_one_launch(const struct point *point, double forecast) {
    /* A launch that was cut needs at least a tenth more time, and is given twice as much. */
    static const double least_growth = 1.1, growth = 2;
    const double timeout = point->keys.timeout, bound = fmin(lower_bound(point), timeout);
    const double known[] = {[COST_MEASURED] = point->rounds ? point->spent / point->rounds : NAN,
                            [COST_FORECAST] = forecast,
                            [COST_ESTIMATE] = point->keys.estimate,
                            [COST_TIMEOUT] = timeout,
                            [COST_GUESS] = 1};
    struct cost cost = {.source = COST_MEASURED};
    while (isnan(known[cost.source]))
        cost.source++;
    cost.each = cost.allowed = fmin(known[cost.source], timeout);
    if (bound > cost.each)
        cost = (struct cost){COST_LOWER_BOUND, .each = bound,
                             .allowed = fmin(growth * bound, timeout)};
    /* A timeout is only the most that a launch can take, so it keeps none from starting. */
    cost.needed =
        fmin(fmax(cost.source < COST_TIMEOUT ? cost.each : 0, least_growth * bound), timeout);
    return cost;
}

struct cost cost_of(const struct point *point, bool needs_round, double forecast) {
    struct cost cost = time_one_launch(point, forecast);
    const struct stopping_rule rule = point_stopping_rule_for(point, cost.each);
    const double profiles = (double)point_profiles_left(point, cost.each);
    double least = 0, most = 0;
    if (needs_round) {
        /* No fewer than SAMPLING_FEWEST are precise, so the budget is used up to there. */
        const double affordable =
            rule.rounds ? 0 : ceil((rule.budget - point->spent) / fmax(cost.each, 1e-6));
        const double asked = rule.rounds
                                 ? (double)rule.rounds
                                 : CLAMP(point->rounds + affordable,
                                         (double)stopping_rule_fewest(&rule), SAMPLING_FEWEST);
        least = fmax(asked - point->rounds, 1);
        most = fmax(least, affordable);
    }
    cost.launches = (uint64_t)(least + profiles);
    /* Rounds that are cut tell nothing of a profile, which runs in full. */
    const bool is_cut = keys_has(&point->keys, &point->keys.stop_after);
    const double profile = fmax(cost.allowed, is_cut ? point->keys.estimate : 0);
    cost.seconds = least * cost.allowed + profiles * profile + (most - least) * cost.each;
    return cost;
}

bool cost_would_time_out(const struct point *point) {
    const struct launch *last = point_last_launch(point);
    return !point->rounds && last && last->status == STATUS_TIMEOUT &&
           last->elapsed >= point->keys.timeout && point->keys.timeout > SAMPLING_LONG_LAUNCH;
}

/* ---- Jobs ---- */

static const double planned_share = 0.75;

double job_reserve(double limit) {
    return CLAMP(limit / 10, 5, 60);
}

/* Half as much again goes by before the first launch. */
double job_usable_seconds(double limit) {
    return limit - 1.5 * job_reserve(limit);
}

double job_planned_seconds(double limit) {
    return planned_share * limit;
}

/* A short job needs a few minutes besides, for slow nodes and file systems. */
double job_limit_for(double seconds) {
    return 60 * ceil(round(fmax(seconds / planned_share, seconds + 300)) / 60);
}
