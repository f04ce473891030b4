/* What is still to run of a point, how long that may take, and the jobs that have time for it. */
#include "jobs/run/cost.h"

#include <math.h>

#include "common/model/hosts.h"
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

/* A launch that was cut short needs at least a tenth more time, and is given twice as much. */
static const double least_growth = 1.1, growth = 2;

static struct cost bounded_cost(double bound, double timeout) {
    return (struct cost){COST_LOWER_BOUND, .each = bound,
                         .needed = fmin(least_growth * bound, timeout),
                         .allowed = fmin(growth * bound, timeout)};
}

static struct cost time_one_launch(const struct point *point, double forecast) {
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
    /* With `hosts` a launch is a round, and a host that hangs tells nothing. */
    if (point_has_hosts(point)) {
        const double waves = point->keys.hosts == HOSTS_PAIRS ? MOST_MATCHINGS : 1;
        cost.each = cost.allowed =
            cost.source == COST_MEASURED ? known[COST_MEASURED] : waves * cost.each;
        cost.needed = cost.source < COST_TIMEOUT ? cost.each : 0;
        return cost;
    }
    if (bound > cost.each)
        return bounded_cost(bound, timeout);
    /* A timeout is only the most that a launch can take, so it keeps none from starting. */
    cost.needed =
        fmin(fmax(cost.source < COST_TIMEOUT ? cost.each : 0, least_growth * bound), timeout);
    return cost;
}

/* A profile runs in full, so rounds that were cut tell only the least that it takes. */
static struct cost time_one_profile(const struct point *point, struct cost round) {
    if (!keys_has(&point->keys, &point->keys.stop_after))
        return round;
    struct cost cost = {isnan(point->keys.estimate) ? COST_GUESS : COST_ESTIMATE,
                        .each = fmax(round.each, point->keys.estimate)};
    for (guint i = 0; i < point->launches->len; i++) {
        const struct launch *launch = point->launches->pdata[i];
        if (launch_is_sample(launch) && !launch_was_cut(launch))
            cost = (struct cost){COST_MEASURED, .each = launch->elapsed};
    }
    const double bound = lower_bound(point);
    if (bound > cost.each)
        return bounded_cost(bound, point->keys.timeout);
    cost.allowed = cost.each;
    cost.needed = cost.source == COST_GUESS ? 0 : cost.each;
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
    const struct cost profile = time_one_profile(point, cost);
    const double seconds =
        least * cost.allowed + profiles * profile.allowed + (most - least) * cost.each;
    if (!needs_round && profiles > 0)
        cost = profile;
    else if (profiles > 0 && profile.source == COST_GUESS)
        cost.source = COST_GUESS;
    cost.launches = (uint64_t)(least + profiles);
    cost.seconds = seconds;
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
