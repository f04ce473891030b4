/* Two tests, with half the risk each: neighbours that resemble each other show a quick wander, and
 * batches that differ show a slow one under much noise. Both work on ranks, so that a stray launch
 * neither hides drift nor looks like it. */
#include "common/statistics/drift.h"

#include <glib.h>
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

enum { FEWEST = 6, BATCHES = 4, FEWEST_IN_BATCH = 3 };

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

double drift_inflation(const double *samples, size_t count, double risk) {
    if (count < FEWEST)
        return 1;
    g_autofree double *ranks = ranks_of(samples, count);
    const double squares = gsl_stats_tss_m(ranks, 1, count, 0);
    if (squares == 0)
        return 1;
    return fmin((double)count, fmax(by_neighbours(ranks, count, squares, risk / 2),
                                    by_batches(ranks, count, squares, risk / 2)));
}
