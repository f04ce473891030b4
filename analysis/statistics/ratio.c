/* Whether one set of launches is slower than another.
 *
 * A rank test would need no assumptions, but six launches a side can never reach the level that
 * two dozen points demand. So the interval comes from t tests on log times: Welch's, which is the
 * sharper on clean data, and Yuen's trimmed one, which a stray launch does not blunt. Each gets
 * half the risk, so both hold together and their intersection does too. */
#include "analysis/statistics/ratio.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

static const double RISK = 0.05, TRIM = 0.2;

/* A difference below this is not worth a verdict, however sure it is. */
static const double NEGLIGIBLE = 0.02;

struct location {
    double mean, variance, freedom; /* the variance is the mean's */
};

/* The trimmed mean of the samples or of their logarithms, with its error from the winsorized
 * variance. */
static struct location locate(const GArray *sorted, double trim, bool logs) {
    size_t count = sorted->len, cut = (size_t)(trim * (double)count), kept = count - 2 * cut;
    g_autofree double *values = g_new(double, count);
    for (size_t i = 0; i < count; i++) {
        const double value = g_array_index(sorted, double, CLAMP(i, cut, count - 1 - cut));
        values[i] = logs ? log(value) : value;
    }
    return (struct location){gsl_stats_mean(values + cut, 1, kept),
                             gsl_stats_tss(values, 1, count) / (double)(kept * (kept - 1)),
                             (double)kept - 1};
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

static double median(const GArray *sorted) {
    return gsl_stats_median_from_sorted_data(&g_array_index(sorted, double, 0), 1, sorted->len);
}

/* The intersection of Welch's interval and Yuen's. */
static struct estimate joint_shift(const GArray *old, const GArray *new, bool logs,
                                   size_t comparisons) {
    const double risk = RISK / 2 / (double)comparisons;
    const struct estimate welch = shift_between(locate(old, 0, logs), locate(new, 0, logs), risk);
    const struct estimate yuen =
        shift_between(locate(old, TRIM, logs), locate(new, TRIM, logs), risk);
    return (struct estimate){welch.median, fmax(welch.low, yuen.low), fmin(welch.high, yuen.high)};
}

struct estimate ratio_estimate(const GArray *old, const GArray *new, size_t comparisons) {
    double ratio = median(new) / median(old);
    if (MIN(old->len, new->len) < RATIO_FEWEST_SAMPLES || g_array_index(old, double, 0) <= 0 ||
        g_array_index(new, double, 0) <= 0)
        return (struct estimate){ratio, NAN, NAN};
    const struct estimate shift = joint_shift(old, new, true, comparisons);
    return (struct estimate){ratio, fmin(ratio, exp(shift.low)), fmax(ratio, exp(shift.high))};
}

/* Any step away from 0 is an infinite change. */
static double relative(double difference, double old) {
    return difference == 0 ? 1 : 1 + difference / fabs(old);
}

struct estimate ratio_by_difference(const GArray *old, const GArray *new, size_t comparisons) {
    const double before = median(old), ratio = relative(median(new) - before, before);
    if (MIN(old->len, new->len) < RATIO_FEWEST_SAMPLES)
        return (struct estimate){ratio, NAN, NAN};
    const struct estimate shift = joint_shift(old, new, false, comparisons);
    return (struct estimate){ratio, fmin(ratio, relative(shift.low, before)),
                             fmax(ratio, relative(shift.high, before))};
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
    double noticed = 1 + fmin(threshold, NEGLIGIBLE);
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
