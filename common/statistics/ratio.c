/* The ratio of two measurements, and the verdict on it. */
#include "common/statistics/ratio.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sf_gamma.h>
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

static const double RISK = 0.05, DRIFT_RISK = 0.01;

/* How two measurements are told apart: by logarithms if they are positive, else as they are. */
struct scale {
    bool is_log;
    double unit; /* the size of the old median */
};

static struct scale scale_of(const struct measurement *old, const struct measurement *new) {
    if (measurement_is_positive(old) && measurement_is_positive(new))
        return (struct scale){.is_log = true};
    return (struct scale){.unit = fabs(measurement_median(old))};
}

/* Any step away from 0 is an infinite change. Rounding takes away what logarithms add to 2 / 1. */
static double ratio_at(struct scale scale, double difference) {
    if (!scale.is_log)
        return difference == 0 ? 1 : 1 + difference / scale.unit;
    return fabs(difference) < 5 ? round(exp(difference) * 1e13) / 1e13 : exp(difference);
}

/* The ratio that a difference on that scale stands for. */
static struct estimate scale_ratio(struct scale scale, struct estimate difference) {
    return (struct estimate){ratio_at(scale, difference.median), ratio_at(scale, difference.low),
                             ratio_at(scale, difference.high)};
}

/* New less old in each round that has both, oldest first. */
static GArray *differences_of(const struct measurement *old, const struct measurement *new,
                              struct scale scale) {
    g_autoptr(GHashTable) unpaired = g_hash_table_new(sample_hash_round, sample_is_same_round);
    for (guint i = 0; i < old->samples->len; i++)
        if (measurement_sample(old, i)->pass)
            g_hash_table_add(unpaired, (gpointer)measurement_sample(old, i));
    GArray *differences = g_array_new(false, false, sizeof(double));
    for (guint i = 0; i < new->samples->len; i++) {
        const struct sample *after = measurement_sample(new, i);
        const struct sample *before = g_hash_table_lookup(unpaired, after);
        if (!before)
            continue;
        const double difference =
            scale.is_log ? log(after->value / before->value) : after->value - before->value;
        g_array_append_val(differences, difference);
        g_hash_table_remove(unpaired, before);
    }
    return differences;
}

/* Student's interval from a few wild samples can reach far beyond anything that they allow. */
static struct estimate within_reason(struct estimate shift, struct scale scale, double least,
                                     double most) {
    const double beyond = scale.is_log ? log(1.5) : INFINITY;
    return (struct estimate){shift.median, fmax(shift.low, least - beyond),
                             fmin(shift.high, most + beyond)};
}

/* The median of the differences, which are oldest first, with the interval of the sign test. Where
 * the rounds are too few for that to reach the risk, their extremes are joined with Student's. */
static struct estimate paired_ratio(double *values, size_t count, struct scale scale, double risk) {
    count = fold_reversed_rounds(values, count);
    const double n = (double)count, widening = sqrt(drift_inflation(values, count, DRIFT_RISK));
    const double mean = gsl_stats_mean(values, 1, count);
    const double reach =
        gsl_cdf_tdist_Qinv(risk / 2, n - 1) * gsl_stats_sd(values, 1, count) / sqrt(n);
    struct estimate shift = sampling_estimate_at(values, count, risk);
    if (isnan(shift.low))
        shift = estimate_holding(sampling_estimate(values, count),
                                 (struct estimate){mean, mean - reach, mean + reach});
    shift.low = shift.median - widening * (shift.median - shift.low);
    shift.high = shift.median + widening * (shift.high - shift.median);
    return scale_ratio(scale, within_reason(shift, scale, values[0], values[count - 1]));
}

/* Each difference falls below the true median as a coin falls heads. This is the logarithm of how
 * much likelier so few heads are from a coin of unknown bias. By Ville's inequality, a fair coin
 * ever takes that ratio above 1 / risk with a chance of at most the risk. */
static double evidence(size_t heads, size_t count) {
    static const double prior = 2;
    return (double)count * G_LN2 - gsl_sf_lnbeta(prior, prior) +
           gsl_sf_lnbeta(prior + (double)heads, prior + (double)(count - heads));
}

struct estimate ratio_so_far(const struct measurement *old, const struct measurement *new,
                             size_t comparisons) {
    const struct scale scale = scale_of(old, new);
    g_autoptr(GArray) differences = differences_of(old, new, scale);
    const size_t count = differences->len;
    double *values = doubles_of(differences);
    struct estimate shift = {sampling_median(values, count), NAN, NAN};
    size_t rank = count / 2;
    while (rank > 0 && evidence(rank - 1, count) < log((double)comparisons / RISK))
        rank--;
    if (rank > 0) {
        shift.low = values[rank - 1];
        shift.high = values[count - rank];
    }
    return scale_ratio(scale, shift);
}

static const double TRIM = 0.2;

/* Drift that is missed makes a false verdict, so a hint of it is enough to widen the interval. */
static const double UNPAIRED_DRIFT_RISK = 0.1;

struct location {
    double mean, variance, freedom; /* the variance is the mean's */
    double least, most;
};

/* The trimmed mean of the samples or of their logarithms, with its error from the winsorized
 * variance. Samples that drift count as fewer, and a lone one is exact. */
static struct location locate(const struct measurement *measurement, double trim, bool logs) {
    const double value = measurement_sample(measurement, 0)->value,
                 first = logs ? log(value) : value;
    if (measurement->samples->len == 1)
        return (struct location){first, 0, INFINITY, first, first};
    g_autoptr(GArray) sorted = measurement_values(measurement);
    const size_t count = sorted->len, cut = (size_t)(trim * (double)count), kept = count - 2 * cut;
    const double inflation = measurement_inflation(measurement, UNPAIRED_DRIFT_RISK);
    g_autofree double *values = g_new(double, count);
    gsl_sort(doubles_of(sorted), 1, count);
    for (size_t i = 0; i < count; i++) {
        const double each = g_array_index(sorted, double, CLAMP(i, cut, count - 1 - cut));
        values[i] = logs ? log(each) : each;
    }
    return (struct location){gsl_stats_mean(values + cut, 1, kept),
                             inflation * gsl_stats_tss(values, 1, count) /
                                 (double)(kept * (kept - 1)),
                             fmax((double)kept / inflation - 1, 2), values[0], values[count - 1]};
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

/* The ratio of the medians, with an interval. For launches that are not paired, a rank test
 * would need no assumptions, but six launches a side can never reach the level that two dozen
 * points demand. So the interval comes from t tests on log times: Welch's, which is the sharper on
 * clean data, and Yuen's trimmed one, which a stray launch does not blunt. Each gets half the risk,
 * so both hold together and their intersection does too. */
static struct estimate unpaired_ratio(const struct measurement *old, const struct measurement *new,
                                      size_t comparisons, bool is_old_exact) {
    const struct scale scale = scale_of(old, new);
    const bool logs = scale.is_log;
    const double before = measurement_median(old), after = measurement_median(new);
    const double ratio =
        logs ? after / before
             : scale_ratio(scale, (struct estimate){.median = after - before}).median;
    if (new->samples->len < RATIO_FEWEST_SAMPLES ||
        (old->samples->len < RATIO_FEWEST_SAMPLES && !is_old_exact))
        return (struct estimate){ratio, NAN, NAN};
    const double risk = RISK / 2 / (double)comparisons;
    const struct location from = locate(old, 0, logs), to = locate(new, 0, logs);
    const struct estimate welch = shift_between(from, to, risk);
    const struct estimate yuen =
        shift_between(locate(old, TRIM, logs), locate(new, TRIM, logs), risk);
    const struct estimate both = {0, fmax(welch.low, yuen.low), fmin(welch.high, yuen.high)};
    struct estimate joint =
        scale_ratio(scale, within_reason(both, scale, to.least - from.most, to.most - from.least));
    joint = estimate_moved(joint, ratio);
    /* Those tests are about means. Where the medians lie apart from them, as with two humps, the
     * medians' own intervals must have their say. */
    if (logs && fabs(log(ratio) - (both.low + both.high) / 2) > (both.high - both.low) / 4)
        return estimate_holding(
            joint, ratio_of_estimates(measurement_estimate(old), measurement_estimate(new)));
    return joint;
}

struct ratio ratio_of(const struct measurement *old, const struct measurement *new,
                      size_t comparisons) {
    const struct scale scale = scale_of(old, new);
    g_autoptr(GArray) differences = differences_of(old, new, scale);
    if (differences->len < SAMPLING_FEWEST)
        return (struct ratio){.value = unpaired_ratio(old, new, comparisons, false)};
    return (struct ratio){
        paired_ratio(doubles_of(differences), differences->len, scale, RISK / (double)comparisons),
        .is_paired = true};
}

struct ratio ratio_to_reference(const struct measurement *old, const struct measurement *new,
                                size_t comparisons) {
    return old->samples->len == 1
               ? (struct ratio){.value = unpaired_ratio(old, new, comparisons, true)}
               : ratio_of(old, new, comparisons);
}

struct estimate ratio_of_estimates(struct estimate old, struct estimate new) {
    const double ratio = new.median / old.median;
    if (!(old.low > 0 && new.low > 0))
        return (struct estimate){ratio, NAN, NAN};
    return (struct estimate){
        ratio, ratio / exp(hypot(log(new.median / new.low), log(old.high / old.median))),
        ratio * exp(hypot(log(new.high / new.median), log(old.median / old.low)))};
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

static bool is_within(struct estimate ratio, double share) {
    return ratio.low >= 1 / (1 + share) && ratio.high <= 1 + share;
}

enum verdict ratio_verdict(struct estimate worse, double least, double threshold) {
    if (is_within(worse, fmin(threshold, RATIO_NEGLIGIBLE)))
        return VERDICT_SAME;
    const double named = 1 + fmin(threshold, least);
    if (worse.low > named)
        return VERDICT_SLOWER;
    if (worse.high < 1 / named)
        return VERDICT_FASTER;
    return is_within(worse, threshold) ? VERDICT_SAME : VERDICT_INCONCLUSIVE;
}

bool ratio_is_regression(struct estimate worse, double threshold) {
    return worse.low > 1 + threshold;
}

bool ratio_is_undecided(struct estimate worse, double threshold) {
    return !ratio_is_regression(worse, threshold) && !(worse.high <= 1 + threshold);
}
