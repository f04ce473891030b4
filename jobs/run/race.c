/* A race launches commands until each is decided against the first. */
#include "jobs/run/race.h"

#include <math.h>

#include "common/model/pairs.h"

static bool is_within(struct estimate ratio, double share) {
    return ratio.low >= 1 / (1 + share) && ratio.high <= 1 + share;
}

/* Unlike a sweep, a race names a difference as soon as its direction is sure. */
static enum race_verdict verdict_of(struct estimate ratio, double threshold) {
    if (is_within(ratio, fmin(threshold, PAIRS_NEGLIGIBLE)))
        return RACE_SAME;
    if (ratio.low > 1 || ratio.high < 1)
        return ratio.low > 1 ? RACE_HIGHER : RACE_LOWER;
    return is_within(ratio, threshold) ? RACE_SAME : RACE_OPEN;
}

struct race_result race_result(const struct race *race, guint command, guint point) {
    const struct point *first = race_point(race, 0, point);
    const char *objective = point_objective(first);
    struct race_result result = {
        point_measurement(first, objective, NULL),
        point_measurement(race_point(race, command, point), objective, NULL),
        {NAN, NAN, NAN},
        RACE_OPEN};
    if (result.first && result.other)
        result.ratio = pairs_running_ratio(
            result.first, result.other, (race->experiments->len - 1) * (size_t)race_points(race));
    result.verdict = verdict_of(result.ratio, race->threshold);
    return result;
}

static bool is_open(const struct race *race, guint command, guint index) {
    const struct point *first = race_point(race, 0, index);
    const struct point *point = race_point(race, command, index);
    const struct race_result result = race_result(race, command, index);
    if (point_status(first) != STATUS_OK || point_status(point) != STATUS_OK || !result.first ||
        !result.other)
        return false;
    const double limit =
        point_is_better_higher(first) ? 1 / (1 + race->threshold) : 1 + race->threshold;
    return result.verdict == RACE_OPEN ||
           (race->is_gate && result.ratio.low < limit && limit < result.ratio.high);
}

/* A look costs more the more rounds there are, so a long race is looked at less often. */
static bool is_due(uint32_t rounds) {
    return rounds % (1 + rounds / 100) == 0;
}

void race_review(const struct race *race, struct rounds *rounds) {
    double spent = 0;
    for (guint c = 0; c < race->experiments->len; c++)
        for (guint p = 0; p < race_points(race); p++)
            spent += race_point(race, c, p)->spent;
    for (guint p = 0; p < race_points(race); p++) {
        const struct point *first = race_point(race, 0, p);
        if (spent < race->budget && point_status(first) == STATUS_OK && !is_due(first->rounds))
            continue;
        bool is_needed = false;
        for (guint c = 1; c < race->experiments->len; c++) {
            if (spent < race->budget && is_open(race, c, p))
                is_needed = true;
            else
                rounds_drop(rounds, race_point(race, c, p));
        }
        if (!is_needed)
            rounds_drop(rounds, first);
    }
}
