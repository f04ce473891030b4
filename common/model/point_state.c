/* How a point stands: its status, and whether it is finished, outrun or disturbed. */
#include "common/model/point.h"

#include "common/statistics/sampling.h"

#include <math.h>

const struct launch *point_last_launch(const struct point *point) {
    return point->launches->len ? point->launches->pdata[point->launches->len - 1] : NULL;
}

enum status point_status(const struct point *point) {
    const struct launch *last = point_last_launch(point);
    if (point->mismatch)
        return STATUS_MISMATCH;
    if (!last)
        return STATUS_PENDING;
    const bool is_no_fault = last->status == STATUS_SKIPPED || last->status == STATUS_PENDING;
    return is_no_fault && point->rounds ? STATUS_OK : last->status;
}

struct stopping_rule point_stopping_rule(const struct point *point) {
    return (struct stopping_rule){.rounds = point->keys.rounds,
                                  .precision = point->keys.precision,
                                  .budget = point->keys.budget};
}

/* A place in a table may come up in only some launches, so the fullest one counts the rounds. A
 * metric that the sweep does not define may never come, and then the time stands in for it. */
bool point_is_finished(const struct point *point) {
    if (point_search_verdict(point))
        return true;
    const struct stopping_rule rule = point_stopping_rule(point);
    const char *objective = g_intern_string(point_objective(point));
    guint most = 0;
    for (guint i = 0; i < point->measurements->len; i++) {
        const struct measurement *each = point->measurements->pdata[i];
        most = MAX(most, each->metric == objective ? each->samples->len : 0);
    }
    if (most == 0 && point_has_demands(point))
        return false;
    if (most == 0) {
        objective = g_intern_static_string(METRIC_TIME);
        most = point->rounds;
    }
    if (rule.rounds || most == 0)
        return most > 0 && most >= rule.rounds;
    for (guint i = 0; i < point->measurements->len; i++) {
        const struct measurement *each = point->measurements->pdata[i];
        if (each->metric == objective && each->samples->len == most &&
            !measurement_is_enough(each, &rule, point->spent))
            return false;
    }
    return true;
}

bool point_is_searched(const struct point *point) {
    return point->keys.search == SEARCH_BEST;
}

/* Launches may follow the verdict, for a profile or for a key that was added. */
const char *point_search_verdict(const struct point *point) {
    for (guint i = point_is_searched(point) ? point->launches->len : 0; i-- > 0;) {
        const struct launch *launch = point->launches->pdata[i];
        if (launch->status == STATUS_SKIPPED)
            return record_get(launch->trace, LAUNCH_SEARCH);
    }
    return NULL;
}

bool point_is_outrun(const struct point *point) {
    return g_strcmp0(point_search_verdict(point), "outrun") == 0;
}

/* A tenth of the cores' time, but on many cores less than half of one: that is what one intruder
 * takes, and all the workers then wait for the one that it hit. Linux counts in steps of 10 ms, so
 * a launch's figure is off by about 4 ms for each core, and the sum must stand clear of that. */
bool point_is_disturbed(const struct point *point) {
    const double cores = fmax((double)point->keys.cores, 1);
    const double rounding = 0.004 * sqrt(cores * point->rounds);
    return point->other_work > fmin(0.1 * cores, 0.4) * point->spent + 3 * rounding;
}
