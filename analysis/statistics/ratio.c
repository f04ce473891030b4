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

/* The trimmed mean of the logarithms, with its error from the winsorized variance. */
static struct location locate(const GArray *sorted, double trim) {
    size_t count = sorted->len, cut = (size_t)(trim * (double)count), kept = count - 2 * cut;
    g_autofree double *logs = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        logs[i] = log(g_array_index(sorted, double, CLAMP(i, cut, count - 1 - cut)));
    return (struct location){gsl_stats_mean(logs + cut, 1, kept),
                             gsl_stats_tss(logs, 1, count) / (double)(kept * (kept - 1)),
                             (double)kept - 1};
}

static struct estimate log_ratio(const GArray *old, const GArray *new, double trim, double risk) {
    struct location a = locate(old, trim), b = locate(new, trim);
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

struct estimate ratio_estimate(const GArray *old, const GArray *new, size_t comparisons) {
    double ratio = median(new) / median(old);
    if (MIN(old->len, new->len) < RATIO_FEWEST_SAMPLES || g_array_index(old, double, 0) <= 0 ||
        g_array_index(new, double, 0) <= 0)
        return (struct estimate){ratio, NAN, NAN};
    double risk = RISK / 2 / (double)comparisons;
    struct estimate welch = log_ratio(old, new, 0, risk), yuen = log_ratio(old, new, TRIM, risk);
    return (struct estimate){ratio, fmin(ratio, exp(fmax(welch.low, yuen.low))),
                             fmax(ratio, exp(fmin(welch.high, yuen.high)))};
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
