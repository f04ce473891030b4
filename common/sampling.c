/* The median of launches, its exact interval, and when there are launches enough. */
#include "common/sampling.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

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

struct estimate sampling_estimate(double *samples, size_t count) {
    struct estimate estimate = {sampling_median(samples, count), NAN, NAN};
    size_t rank = interval_rank(count, 0.05);
    if (rank > 0) {
        estimate.low = samples[rank - 1];
        estimate.high = samples[count - rank];
    }
    return estimate;
}

struct stopping_rule sampling_rule(const struct record *values) {
    return (struct stopping_rule){.rounds = record_count(values, "rounds"),
                                  .precision = record_real(values, "precision"),
                                  .budget = record_real(values, "budget")};
}

bool sampling_is_precise(struct estimate estimate, double precision) {
    double reach = precision * estimate.median;
    return estimate.median - estimate.low <= reach && estimate.high - estimate.median <= reach;
}

bool sampling_is_enough(const struct stopping_rule *rule, double *samples, size_t count,
                        double spent) {
    if (rule->rounds > 0)
        return count >= rule->rounds;
    if (count < SAMPLING_FEWEST)
        return false;
    return !(spent < rule->budget) ||
           sampling_is_precise(sampling_estimate(samples, count), rule->precision);
}
