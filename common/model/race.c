/* How the commands of a race stand against the first, at any time while their rounds come in. */
#include "common/model/race.h"

#include <math.h>

/* Unlike `compare`, a race names a difference as soon as its direction is sure. */
struct race_result race_result(const struct race *race, guint command, guint point) {
    const struct point *first = race_point(race, 0, point);
    const char *objective = point_objective(first);
    struct race_result result = {
        point_measurement(first, objective, NULL),
        point_measurement(race_point(race, command, point), objective, NULL),
        .ratio = {NAN, NAN, NAN}};
    if (result.first && result.other)
        result.ratio = ratio_so_far(result.first, result.other,
                                    (race->experiments->len - 1) * (size_t)race_points(race));
    result.worse = point_is_better_higher(first) ? ratio_inverse(result.ratio) : result.ratio;
    result.verdict = ratio_verdict(result.worse, 0, race->threshold);
    return result;
}

bool race_is_open(const struct race *race, guint command, guint index) {
    const struct point *first = race_point(race, 0, index);
    const struct point *point = race_point(race, command, index);
    const struct race_result result = race_result(race, command, index);
    if (point_status(first) != STATUS_OK || point_status(point) != STATUS_OK || !result.first ||
        !result.other)
        return false;
    return result.verdict == VERDICT_INCONCLUSIVE ||
           (race->is_gate && ratio_is_undecided(result.worse, race->threshold));
}
