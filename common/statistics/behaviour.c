/* What a count does over time: whether it peaks, dies out or settles. */
#include "common/statistics/behaviour.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdbool.h>

/* A rise or fall is clear if it is this share of the highest value. */
static const double CLEAR_SWING = 0.1;

/* A count has settled if it stays this near its level for the second half of the run, whose two
 * quarters have means that are this near each other. */
static const double SETTLED_BAND = 0.05, SETTLED_TREND = 0.01;

enum { FEWEST_ROWS_TO_SETTLE = 8 };

static size_t count_peaks(const double *values, size_t stride, size_t count, double swing) {
    size_t peaks = 0;
    bool rising = false;
    double extreme = values[0];
    for (size_t i = 1; i < count; i++) {
        const double value = values[i * stride];
        extreme = rising ? fmax(extreme, value) : fmin(extreme, value);
        if (fabs(value - extreme) > swing) {
            peaks += rising;
            rising = !rising;
            extreme = value;
        }
    }
    return peaks;
}

/* The first row from which on all are within `reach` of the level; `count` if the last is not. */
static size_t stays_from(const double *values, size_t stride, size_t count, double level,
                         double reach) {
    while (count > 0 && fabs(values[(count - 1) * stride] - level) <= reach)
        count--;
    return count;
}

struct behaviour behaviour_of(const double *times, const double *values, size_t stride,
                              size_t count) {
    const size_t end = (count - 1) * stride, top = gsl_stats_max_index(values, stride, count);
    const double highest = values[top * stride], swing = CLEAR_SWING * fabs(highest);
    struct behaviour behaviour = {
        NAN, NAN, (double)count_peaks(values, stride, count, swing), NAN, NAN, NAN, values[end]};
    if (highest - swing > values[end] && top > 0 && behaviour.peaks > 0) {
        behaviour.peak = highest;
        behaviour.peak_at = times[top * stride];
    }
    const size_t empty = stays_from(values, stride, count, 0, 0);
    if (empty > 0 && empty < count)
        behaviour.dies_at = times[empty * stride];
    if (empty < count || count < FEWEST_ROWS_TO_SETTLE)
        return behaviour;

    const size_t quarter = count / 4;
    const double level = gsl_stats_mean(values + (count - quarter) * stride, stride, quarter);
    const double before = gsl_stats_mean(values + (count - 2 * quarter) * stride, stride, quarter);
    const size_t settled = stays_from(values, stride, count, level, SETTLED_BAND * fabs(level));
    if (settled <= count / 2 && fabs(before - level) <= SETTLED_TREND * fabs(level)) {
        behaviour.level = level;
        behaviour.settles_at = times[settled * stride];
    }
    return behaviour;
}
