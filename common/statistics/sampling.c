/* The median of launches, its exact interval, whether they drift, and when there are launches
 * enough. */
#include "common/statistics/sampling.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

static const double RISK = 0.05, STOPPING_RISK = 0.01, DRIFT_RISK = 0.01;

double sampling_median(double *samples, size_t count) {
    if (count == 0)
        return NAN;
    gsl_sort(samples, 1, count);
    return gsl_stats_median_from_sorted_data(samples, 1, count);
}

/* The largest k for which the k-th smallest and k-th largest of `count` samples miss the true
 * median with a chance of at most `risk`; 0 if even the extremes miss it more often. Each sample
 * falls below the median as a coin falls heads, so that chance is 2 P(heads < k). */
static size_t interval_rank(size_t count, double risk) {
    size_t low = 0, high = (count + 1) / 2;
    while (low < high) {
        size_t rank = (low + high + 1) / 2;
        if (2 * gsl_cdf_binomial_P((unsigned)rank - 1, 0.5, (unsigned)count) <= risk)
            low = rank;
        else
            high = rank - 1;
    }
    return low;
}

static struct estimate estimate_at_rank(double *samples, size_t count, size_t rank) {
    struct estimate estimate = {sampling_median(samples, count), NAN, NAN};
    if (rank > 0) {
        estimate.low = samples[rank - 1];
        estimate.high = samples[count - rank];
    }
    return estimate;
}

struct estimate sampling_estimate_at(double *samples, size_t count, double risk) {
    return estimate_at_rank(samples, count, interval_rank(count, risk));
}

struct estimate sampling_estimate(double *samples, size_t count) {
    return sampling_estimate_at(samples, count, RISK);
}

enum { BATCHES = 4, FEWEST_IN_BATCH = 3 };

/* Less their mean. Equal samples share a rank. */
static double *ranks_of(const double *samples, size_t count) {
    g_autofree size_t *order = g_new(size_t, count);
    double *ranks = g_new0(double, count);
    gsl_sort_index(order, samples, 1, count);
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && samples[order[end]] == samples[order[first]])
            end++;
        for (size_t i = first; i < end; i++)
            ranks[order[i]] = ((double)(first + end) - (double)count) / 2;
    }
    return ranks;
}

/* Bartels' rank test, and then the inflation of a first-order autoregression. A short series shows
 * too low a correlation, by about (1 + 3 r) / n. */
static double by_neighbours(const double *ranks, size_t count, double squares, double risk) {
    const double n = (double)count;
    double steps = 0;
    for (size_t i = 1; i < count; i++)
        steps += pow(ranks[i] - ranks[i - 1], 2);
    const double seen = 1 - steps / squares / 2;
    if (seen < gsl_cdf_ugaussian_Qinv(risk) * sqrt(5 / (5 * n + 7)))
        return 1;
    const double correlation = (n * seen + 1) / (n - 3);
    return correlation < 1 ? (1 + correlation) / (1 - correlation) : n;
}

/* The ratio of the variance between batches to that within them is the inflation itself. */
static double by_batches(const double *ranks, size_t count, double squares, double risk) {
    if (count < (size_t)BATCHES * FEWEST_IN_BATCH)
        return 1;
    double between = 0;
    for (size_t b = 0; b < BATCHES; b++) {
        const size_t first = b * count / BATCHES, length = (b + 1) * count / BATCHES - first;
        between += (double)length * pow(gsl_stats_mean(ranks + first, 1, length), 2);
    }
    const double freedom = (double)(count - BATCHES);
    const double ratio = between / (BATCHES - 1) / (fmax(squares - between, 1e-9) / freedom);
    return ratio > 1 && gsl_cdf_fdist_Q(ratio, BATCHES - 1, freedom) < risk ? ratio : 1;
}

/* Two tests, with half the risk each: neighbours that resemble each other show a quick wander, and
 * batches that differ show a slow one under much noise. Both work on ranks, so that a stray launch
 * neither hides drift nor looks like it. */
double drift_inflation(const double *samples, size_t count, double risk) {
    if (count < SAMPLING_FEWEST)
        return 1;
    g_autofree double *ranks = ranks_of(samples, count);
    const double squares = gsl_stats_tss_m(ranks, 1, count, 0);
    if (squares == 0)
        return 1;
    return fmin((double)count, fmax(by_neighbours(ranks, count, squares, risk / 2),
                                    by_batches(ranks, count, squares, risk / 2)));
}

size_t fold_reversed_rounds(double *values, size_t count) {
    static const double risk = 1e-4;
    const size_t couples = count / 2;
    if (couples < SAMPLING_FEWEST)
        return count;
    g_autofree double *means = g_new(double, couples);
    double within = 0;
    for (size_t i = 0; i < couples; i++) {
        means[i] = (values[2 * i] + values[2 * i + 1]) / 2;
        within += pow(values[2 * i] - means[i], 2) / (double)couples;
    }
    const double between = fmax(gsl_stats_variance(means, 1, couples), 1e-12);
    if (gsl_cdf_fdist_Q(within / between, (double)couples, (double)couples - 1) > risk)
        return count;
    memcpy(values, means, couples * sizeof *means);
    return couples;
}

guint sample_hash_round(gconstpointer sample) {
    return ((const struct sample *)sample)->run * 65599 + ((const struct sample *)sample)->pass;
}

gboolean sample_is_same_round(gconstpointer left, gconstpointer right) {
    const struct sample *a = left, *b = right;
    return a->run == b->run && a->pass == b->pass;
}

void measurement_destroy(struct measurement *measurement) {
    g_array_unref(measurement->samples);
    g_free(measurement);
}

GArray *measurement_values(const struct measurement *measurement) {
    const guint count = measurement ? measurement->samples->len : 0;
    GArray *values = g_array_sized_new(false, false, sizeof(double), count + 1);
    for (guint i = 0; i < count; i++)
        g_array_append_val(values, g_array_index(measurement->samples, struct sample, i).value);
    return values;
}

bool measurement_is_positive(const struct measurement *measurement) {
    for (guint i = 0; i < measurement->samples->len; i++)
        if (measurement_sample(measurement, i)->value <= 0)
            return false;
    return true;
}

double measurement_median(const struct measurement *measurement) {
    g_autoptr(GArray) values = measurement_values(measurement);
    return sampling_median(doubles_of(values), values->len);
}

double measurement_inflation(const struct measurement *measurement, double risk) {
    const guint count = measurement ? measurement->samples->len : 0;
    if (count < SAMPLING_FEWEST || !measurement_sample(measurement, count - 1)->pass)
        return 1;
    g_autoptr(GArray) values = measurement_values(measurement);
    return drift_inflation(doubles_of(values), count, risk);
}

/* Drift moves both ranks away from the middle, at most to the extremes. */
struct estimate measurement_estimate(const struct measurement *measurement) {
    g_autoptr(GArray) values = measurement_values(measurement);
    const double middle = (values->len + 1) / 2.0;
    const double rank = (double)interval_rank(values->len, RISK);
    const double widened =
        middle - (middle - rank) * sqrt(measurement_inflation(measurement, DRIFT_RISK));
    return estimate_at_rank(doubles_of(values), values->len,
                            rank > 0 ? (size_t)fmax(widened, 1) : 0);
}

bool measurement_drifts(const struct measurement *measurement) {
    static const double harmless = 0.005;
    return measurement_inflation(measurement, DRIFT_RISK) > 1 &&
           !sampling_is_precise(measurement_estimate(measurement), harmless);
}

bool sampling_is_precise(struct estimate estimate, double precision) {
    double reach = precision * fabs(estimate.median);
    return estimate.median - estimate.low <= reach && estimate.high - estimate.median <= reach;
}

/* To stop at the first narrow interval is to pick those that are narrow by luck, and they miss the
 * median up to 9% of the time. So we look only at the counts whose interval has the most coverage
 * to spare (6, 8, 11, 14, 16, ...: the last before it steps inwards), and ask that the wider 99%
 * interval be narrow too. */
static bool may_stop_early(double *samples, size_t count, double precision) {
    if (count > SAMPLING_FEWEST && interval_rank(count, RISK) == interval_rank(count + 1, RISK))
        return false;
    size_t rank = interval_rank(count, STOPPING_RISK);
    return sampling_is_precise(estimate_at_rank(samples, count, MAX(rank, 1)), precision);
}

bool sampling_is_enough(const struct stopping_rule *rule, double *samples, size_t count,
                        double spent) {
    if (rule->rounds > 0)
        return count >= rule->rounds;
    if (!(spent < rule->budget))
        return count >= stopping_rule_fewest(rule);
    return count >= SAMPLING_FEWEST && may_stop_early(samples, count, rule->precision);
}

bool measurement_is_enough(const struct measurement *measurement, const struct stopping_rule *rule,
                           double spent) {
    g_autoptr(GArray) values = measurement_values(measurement);
    return sampling_is_enough(rule, doubles_of(values), values->len, spent) &&
           (rule->rounds || !(spent < rule->budget) ||
            sampling_is_precise(measurement_estimate(measurement), rule->precision));
}
