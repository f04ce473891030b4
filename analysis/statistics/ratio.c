/* Whether one set of launches is slower than another.
 *
 * Launches of the same rounds are compared round by round: see pairs.h. For others, a rank test
 * would need no assumptions, but six launches a side can never reach the level that two dozen
 * points demand. So the interval comes from t tests on log times: Welch's, which is the sharper on
 * clean data, and Yuen's trimmed one, which a stray launch does not blunt. Each gets half the risk,
 * so both hold together and their intersection does too. */
#include "analysis/statistics/ratio.h"

#include "common/model/pairs.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

static const double RISK = 0.05, TRIM = 0.2;

/* Drift that is missed makes a false verdict, so a hint of it is enough to widen the interval. */
static const double DRIFT_RISK = 0.1;

struct location {
    double mean, variance, freedom; /* the variance is the mean's */
};

/* The trimmed mean of the samples or of their logarithms, with its error from the winsorized
 * variance. Samples that drift count as fewer. */
static struct location locate(const struct measurement *measurement, double trim, bool logs) {
    g_autoptr(GArray) sorted = measurement_values(measurement);
    const size_t count = sorted->len, cut = (size_t)(trim * (double)count), kept = count - 2 * cut;
    const double inflation = measurement_inflation(measurement, DRIFT_RISK);
    g_autofree double *values = g_new(double, count);
    gsl_sort(doubles_of(sorted), 1, count);
    for (size_t i = 0; i < count; i++) {
        const double value = g_array_index(sorted, double, CLAMP(i, cut, count - 1 - cut));
        values[i] = logs ? log(value) : value;
    }
    return (struct location){gsl_stats_mean(values + cut, 1, kept),
                             inflation * gsl_stats_tss(values, 1, count) /
                                 (double)(kept * (kept - 1)),
                             fmax((double)kept / inflation - 1, 2)};
}

static struct estimate shift_between(struct location a, struct location b, double risk) {
    double shift = b.mean - a.mean, variance = a.variance + b.variance, reach = 0;
    if (variance > 0) {
        double share = a.variance / variance;
        double freedom = 1 / (pow(share, 2) / a.freedom + pow(1 - share, 2) / b.freedom);
        reach = gsl_cdf_tdist_Qinv(risk / 2, freedom) * sqrt(variance);
    }
    return (struct estimate){shift, shift - reach, shift + reach};
}

/* The ratio of the medians, in the intersection of Welch's interval and Yuen's. */
static struct estimate unpaired_ratio(const struct measurement *old, const struct measurement *new,
                                      size_t comparisons) {
    const struct scale scale = scale_of(old, new);
    const bool logs = scale.is_log;
    const double before = measurement_median(old), after = measurement_median(new);
    const double ratio =
        logs ? after / before
             : scale_ratio(scale, (struct estimate){.median = after - before}).median;
    if (MIN(old->samples->len, new->samples->len) < RATIO_FEWEST_SAMPLES)
        return (struct estimate){ratio, NAN, NAN};
    const double risk = RISK / 2 / (double)comparisons;
    const struct estimate welch = shift_between(locate(old, 0, logs), locate(new, 0, logs), risk);
    const struct estimate yuen =
        shift_between(locate(old, TRIM, logs), locate(new, TRIM, logs), risk);
    const struct estimate joint = scale_ratio(
        scale, (struct estimate){0, fmax(welch.low, yuen.low), fmin(welch.high, yuen.high)});
    return (struct estimate){ratio, fmin(ratio, joint.low), fmax(ratio, joint.high)};
}

struct ratio ratio_of(const struct measurement *old, const struct measurement *new,
                      size_t comparisons) {
    struct ratio ratio = {0};
    ratio.is_paired = pairs_ratio(old, new, comparisons, &ratio.value);
    if (!ratio.is_paired)
        ratio.value = unpaired_ratio(old, new, comparisons);
    return ratio;
}

static double inverse(double ratio) {
    return ratio <= 0 ? INFINITY : 1 / ratio;
}

struct estimate ratio_inverse(struct estimate ratio) {
    return (struct estimate){inverse(ratio.median), inverse(ratio.high), inverse(ratio.low)};
}

const char *verdict_name(enum verdict verdict) {
    static const char *const names[VERDICTS] = {"faster", "slower", "same", "inconclusive"};
    return names[verdict];
}

enum verdict ratio_verdict(struct estimate ratio, double threshold) {
    double noticed = 1 + fmin(threshold, PAIRS_NEGLIGIBLE);
    if (ratio.low > noticed)
        return VERDICT_SLOWER;
    if (ratio.high < 1 / noticed)
        return VERDICT_FASTER;
    if (ratio.low >= 1 / (1 + threshold) && ratio.high <= 1 + threshold)
        return VERDICT_SAME;
    return VERDICT_INCONCLUSIVE;
}

bool ratio_is_regression(struct estimate ratio, double threshold) {
    return ratio.low > 1 + threshold;
}
