/* The median of launches, its exact interval, and when there are launches enough. */
#include "common/model/sampling.h"

#include "common/statistics/drift.h"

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

struct estimate sampling_estimate(double *samples, size_t count) {
    return estimate_at_rank(samples, count, interval_rank(count, RISK));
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

struct stopping_rule sampling_rule(const struct record *values) {
    return (struct stopping_rule){.rounds = record_count(values, "rounds"),
                                  .precision = record_real(values, "precision"),
                                  .budget = record_real(values, "budget")};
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
    if (count < SAMPLING_FEWEST)
        return false;
    return !(spent < rule->budget) || may_stop_early(samples, count, rule->precision);
}

bool measurement_is_enough(const struct measurement *measurement, const struct stopping_rule *rule,
                           double spent) {
    g_autoptr(GArray) values = measurement_values(measurement);
    return sampling_is_enough(rule, doubles_of(values), values->len, spent) &&
           (rule->rounds || !(spent < rule->budget) ||
            sampling_is_precise(measurement_estimate(measurement), rule->precision));
}
