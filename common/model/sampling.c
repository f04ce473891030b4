/* The median of launches, its exact interval, and when there are launches enough. */
#include "common/model/sampling.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

static const double RISK = 0.05, STOPPING_RISK = 0.01;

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
