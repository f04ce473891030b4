/* The ratio of two measurements, and the verdict on it. */
#include "common/statistics/ratio.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sf_gamma.h>
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

/* A finished run's interval takes half the risk. The rest is for the rule that stopped the run. */
static const double RISK = 0.05, FINISHED_RISK = 0.025, DRIFT_RISK = 0.01;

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

static guint hash_round(gconstpointer key) {
    const struct sample *sample = key;
    return sample->run * 65599 + sample->pass;
}

static gboolean is_same_round(gconstpointer left, gconstpointer right) {
    const struct sample *a = left, *b = right;
    return a->run == b->run && a->pass == b->pass;
}

/* New less old in each round that has both, oldest first. */
static GArray *differences_of(const struct measurement *old, const struct measurement *new,
                              struct scale scale) {
    g_autoptr(GHashTable) unpaired = g_hash_table_new(hash_round, is_same_round);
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

/* Of the means of any two values, or of one with itself, the rank-th smallest, from 1. There are
 * too many to list, so this halves the range and counts. */
static double walsh_average(const double *sorted, size_t count, size_t rank) {
    enum { HALVINGS = 60 };
    double low = sorted[0], high = sorted[count - 1];
    for (int halving = 0; halving < HALVINGS && low < high; halving++) {
        const double middle = (low + high) / 2;
        size_t below = 0;
        for (size_t i = 0, end = count; i < end; i++) {
            while (end > i && sorted[i] + sorted[end - 1] > 2 * middle)
                end--;
            below += end - i;
        }
        *(below >= rank ? &high : &low) = middle;
    }
    return fabs(high) < 1e-15 * (sorted[count - 1] - sorted[0]) ? 0 : high;
}

/* Hodges and Lehmann's centre. The median would jump to either hump of two-humped differences. */
static double centre_of(const double *sorted, size_t count) {
    const size_t averages = count * (count + 1) / 2;
    return (walsh_average(sorted, count, (averages + 1) / 2) +
            walsh_average(sorted, count, averages / 2 + 1)) /
           2;
}

/* The interval of Wilcoxon's signed-rank test, or Student's if the rounds are too few for ranks to
 * reach this risk. */
static struct estimate shift_of(const double *sorted, size_t count, double risk) {
    const size_t averages = count * (count + 1) / 2;
    const double n = (double)count, centre = centre_of(sorted, count);
    const double spread = sqrt(n * (n + 1) * (2 * n + 1) / 24);
    const double rank = round((double)averages / 2 - gsl_cdf_ugaussian_Qinv(risk / 2) * spread);
    if (rank >= 1)
        return (struct estimate){centre, walsh_average(sorted, count, (size_t)rank),
                                 walsh_average(sorted, count, averages + 1 - (size_t)rank)};
    const double mean = gsl_stats_mean(sorted, 1, count);
    const double reach =
        gsl_cdf_tdist_Qinv(risk / 2, n - 1) * gsl_stats_sd(sorted, 1, count) / sqrt(n);
    return (struct estimate){centre, fmin(centre, mean - reach), fmax(centre, mean + reach)};
}

bool ratio_of_pairs(const struct measurement *old, const struct measurement *new,
                    size_t comparisons, struct estimate *ratio) {
    const guint shorter = MIN(old->samples->len, new->samples->len);
    if (shorter < SAMPLING_FEWEST)
        return false;
    const struct scale scale = scale_of(old, new);
    g_autoptr(GArray) differences = differences_of(old, new, scale);
    const size_t count = differences->len;
    if (count < SAMPLING_FEWEST || 2 * count < shorter)
        return false;
    double *values = doubles_of(differences);
    const double widening = sqrt(drift_inflation(values, count, DRIFT_RISK));
    gsl_sort(values, 1, count);
    struct estimate shift = shift_of(values, count, FINISHED_RISK / (double)comparisons);
    shift.low = shift.median - widening * (shift.median - shift.low);
    shift.high = shift.median + widening * (shift.high - shift.median);
    *ratio = scale_ratio(scale, shift);
    return true;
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
        shift.median = CLAMP(centre_of(values, count), shift.low, shift.high);
    }
    return scale_ratio(scale, shift);
}

static const double TRIM = 0.2;

/* Drift that is missed makes a false verdict, so a hint of it is enough to widen the interval. */
static const double UNPAIRED_DRIFT_RISK = 0.1;

struct location {
    double mean, variance, freedom; /* the variance is the mean's */
};

/* The trimmed mean of the samples or of their logarithms, with its error from the winsorized
 * variance. Samples that drift count as fewer, and a lone one is exact. */
static struct location locate(const struct measurement *measurement, double trim, bool logs) {
    const double first = measurement_sample(measurement, 0)->value;
    if (measurement->samples->len == 1)
        return (struct location){logs ? log(first) : first, 0, INFINITY};
    g_autoptr(GArray) sorted = measurement_values(measurement);
    const size_t count = sorted->len, cut = (size_t)(trim * (double)count), kept = count - 2 * cut;
    const double inflation = measurement_inflation(measurement, UNPAIRED_DRIFT_RISK);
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
    ratio.is_paired = ratio_of_pairs(old, new, comparisons, &ratio.value);
    if (!ratio.is_paired)
        ratio.value = unpaired_ratio(old, new, comparisons, false);
    return ratio;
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
