/* How time grows with size: the exponent, and the law that fits. */
#include "analysis/statistics/growth.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_fit.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

/* Caches bend every real curve a little, and the more so over a wide range. So a law is poor only
 * if it misses by this much, and also by more than an exponent that is POOR_SLOPE off would. */
static const double POOR_MISFIT = 0.25, POOR_SLOPE = 0.12;

/* A closer fit than this is no evidence: no timing is that good. */
static const double LEAST_MISFIT = 0.01;

static const struct law {
    const char *name;
    double power, logarithms;
} laws[] = {{"n", 1, 0}, {"n log n", 1, 1}, {"n²", 2, 0}, {"n³", 3, 0}};

/* With the constant factor that suits the law best. */
static double misfit(const struct law *law, const double *log_sizes, const double *log_seconds,
                     size_t count) {
    g_autofree double *residuals = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        residuals[i] =
            log_seconds[i] - law->power * log_sizes[i] - law->logarithms * log(log_sizes[i]);
    return sqrt(gsl_stats_tss(residuals, 1, count) / (double)count);
}

static struct estimate slope(const double *x, const double *y, size_t count) {
    double intercept = 0, value = 0, cov00 = 0, cov01 = 0, variance = 0, squares = 0;
    gsl_fit_linear(x, 1, y, 1, count, &intercept, &value, &cov00, &cov01, &variance, &squares);
    double reach = gsl_cdf_tdist_Pinv(0.975, (double)count - 2) * sqrt(variance);
    return (struct estimate){value, value - reach, value + reach};
}

struct growth growth_fit(const double *sizes, const double *seconds, size_t count) {
    g_autofree double *log_sizes = g_new(double, count), *log_seconds = g_new(double, count);
    size_t used = 0;
    for (size_t i = 0; i < count; i++)
        if (sizes[i] >= 2) {
            log_sizes[used] = log(sizes[i]);
            log_seconds[used++] = log(seconds[i]);
        }
    if (used < GROWTH_FEWEST_SIZES)
        return (struct growth){.verdict = GROWTH_TOO_FEW, .exponent = {NAN, NAN, NAN}};

    struct growth growth = {.exponent = slope(log_sizes, log_seconds, used), .misfit = INFINITY};
    double second = INFINITY;
    for (size_t i = 0; i < G_N_ELEMENTS(laws); i++) {
        double own = misfit(&laws[i], log_sizes, log_seconds, used);
        if (own < growth.misfit) {
            second = growth.misfit;
            growth.runner_up = growth.law;
            growth.misfit = own;
            growth.law = laws[i].name;
        } else if (own < second) {
            second = own;
            growth.runner_up = laws[i].name;
        }
    }

    /* The second law is ruled out if what it leaves unexplained is more than noise would. */
    double freedom = (double)used - 1;
    double excess = (pow(second, 2) - pow(growth.misfit, 2)) /
                    (pow(fmax(growth.misfit, LEAST_MISFIT), 2) / freedom);
    if (growth.misfit > fmax(POOR_MISFIT, POOR_SLOPE * gsl_stats_sd(log_sizes, 1, used)))
        growth.verdict = GROWTH_POOR;
    else if (gsl_cdf_fdist_Q(excess, 1, freedom) > 0.05)
        growth.verdict = GROWTH_AMBIGUOUS;
    return growth;
}
