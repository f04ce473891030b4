/* When the median of a stream of step times is known. A step resembles its neighbours, so the steps
 * are parted into batches, which grow with the stream until they outlast that memory and any
 * period. A batch speaks through its median, which a checkpoint or a stray step does not move. */
#include "common/statistics/steady.h"

#include "common/statistics/sampling.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_fit.h>
#include <gsl/gsl_statistics_double.h>

enum { BATCHES = 14 };

/* Looking again and again finds the moments that are calm by luck, so intervals must have more
 * than 95%. A false alarm of a trend only costs steps, so that is raised readily. */
static const double RISK = 0.01, FALSE_ALARM = 0.2;

/* Many very short steps tell as little of a machine as a few. */
static const double FEWEST_SECONDS = 0.1;

/* Noise hides a slow trend at first. So it must be ruled out that the time moves by the precision
 * in this many steps. */
static const double TREND_STEPS = 200;

/* A trend that is seen is harmless only if it could go on this many times as long. */
static const double HORIZON = 100;

/* Whether a straight line through the batches shows no trend, and keeps near the median of all. */
static bool is_level(const double medians[BATCHES], size_t count, double median, double reach) {
    double times[BATCHES];
    for (size_t b = 0; b < BATCHES; b++)
        times[b] = ((double)b + 0.5) / BATCHES - 0.5;
    double middle, rise, middle_variance, covariance, rise_variance, squares, lowest, highest;
    gsl_fit_linear(times, 1, medians, 1, BATCHES, &middle, &rise, &middle_variance, &covariance,
                   &rise_variance, &squares);
    gsl_stats_minmax(&lowest, &highest, medians, 1, BATCHES);
    const double sure = gsl_cdf_tdist_Qinv(RISK / 2, BATCHES - 2);
    const double likely = gsl_cdf_tdist_Qinv(FALSE_ALARM / 2, BATCHES - 2);

    const double off_at_ends =
        fabs(middle - median) + fabs(rise) / 2 + sure * sqrt(middle_variance + rise_variance / 4);
    const double steepest = (fabs(rise) + sure * sqrt(rise_variance)) / (double)count;
    const bool moves = fabs(rise) > likely * sqrt(rise_variance) ||
                       drift_inflation(medians, BATCHES, FALSE_ALARM) > 1;
    return off_at_ends <= reach && steepest * TREND_STEPS <= reach &&
           (!moves || (highest - lowest) * HORIZON <= reach);
}

/* The first steps are in no batch: a warm-up among them matters only as far as it moves the median.
 */
static bool is_steady(const double *steps, size_t count, double precision) {
    if (gsl_stats_mean(steps, 1, count) * (double)count < FEWEST_SECONDS)
        return false;
    g_autofree double *copy = g_memdup2(steps, count * sizeof *steps);
    const size_t length = count / (BATCHES + 1);
    double medians[BATCHES];
    for (size_t b = 0; b < BATCHES; b++)
        medians[b] = sampling_median(copy + count - (BATCHES - b) * length, length);
    /* Where half of the steps are slow, batches may agree on a median that one more step moves. */
    const struct estimate all = sampling_estimate(copy, count);
    return all.median > 0 && sampling_is_precise(all, precision) &&
           is_level(medians, BATCHES * length, all.median, precision * all.median);
}

/* Each length is a fifth more than the last, so all tries together cost six times the last one. */
static size_t next_length(size_t length) {
    return length ? length + length / 5 : STEADY_FEWEST;
}

size_t steady_length(const double *steps, size_t count, double precision, size_t *tried) {
    for (; next_length(*tried) <= count; *tried = next_length(*tried))
        if (is_steady(steps, next_length(*tried), precision))
            return next_length(*tried);
    return 0;
}
