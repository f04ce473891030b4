/* A straight line through a series on logarithmic axes. Two things often hide that line: a fixed
 * cost at small sizes, and a jump where a cache ends. So one of them may be fitted beside it. */
#include "common/statistics/growth.h"

#include <gsl/gsl_blas.h>
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_multifit.h>
#include <gsl/gsl_statistics_double.h>

/* A law is named only if the exponent's interval is no wider than this. So a rare law needs
 * better data than a usual one. */
static const struct {
    struct factor law;
    double widest;
} LAWS[] = {{{-1, 0}, 1},    {{0, 0}, 0.35}, {{1, 0}, 1},   {{2, 0}, 1},
            {{3, 0}, 1},     {{1, 1}, 0.35}, {{0, 1}, 0.2}, {{0.5, 0}, 0.2},
            {{1.5, 0}, 0.2}, {{2, 1}, 0.14}, {{4, 0}, 0.2}};

/* A smaller jump is just a bend. */
static const double LEAST_JUMP = 1.5;

/* The few points of half a series allow some law too easily, unless their interval is this narrow.
 */
static const double WIDEST_OF_HALF = 0.35;

static const double RISK = 0.05;

enum extra { EXTRA_NONE, EXTRA_FIXED, EXTRA_JUMP };
enum { LEVEL, SLOPE, EXTRA, UNKNOWNS };

struct log_series {
    const double *sizes, *x, *y; /* the last two are logarithms */
    size_t count;
    size_t gap; /* the first point after the place where a jump is likeliest */
};

struct line {
    enum extra extra;
    double unknowns[UNKNOWNS]; /* the extra is the logarithm of the fixed cost, or of the jump */
    double squares, freedom;   /* of the misses */
    double error, bend;        /* of the slope */
    double log_slope;          /* what a factor of log n adds to the slope */
};

/* A bent series has no single slope. This is how far that at its ends is from the line's, by a
 * parabola through the misses. */
static double bend_of(const struct log_series *series, const double *misses) {
    const double centre = gsl_stats_mean(series->x, 1, series->count);
    g_autofree double *squares = g_new(double, series->count);
    for (size_t i = 0; i < series->count; i++)
        squares[i] = pow(series->x[i] - centre, 2);
    return fabs(gsl_stats_covariance(squares, 1, misses, 1, series->count)) /
           gsl_stats_variance(squares, 1, series->count) *
           (series->x[series->count - 1] - series->x[0]);
}

/* By Gauss and Newton's method, from a first guess. Only a fixed cost takes more than one step. */
static struct line fit_line(const struct log_series *series, struct line line) {
    enum { MOST_STEPS = 30 };
    const size_t count = series->count, width = line.extra ? UNKNOWNS : EXTRA;
    g_autofree double *rows = g_new(double, count *UNKNOWNS), *misses = g_new(double, count),
                      *logs = g_new(double, count);
    double step[UNKNOWNS] = {0}, covariance[UNKNOWNS][UNKNOWNS], *unknowns = line.unknowns;
    const gsl_matrix design = gsl_matrix_view_array_with_tda(rows, count, width, UNKNOWNS).matrix;
    gsl_matrix errors = gsl_matrix_view_array_with_tda(*covariance, width, width, UNKNOWNS).matrix;
    gsl_vector wanted = gsl_vector_view_array(misses, count).vector;
    gsl_vector found = gsl_vector_view_array(step, width).vector;
    gsl_multifit_linear_workspace *work = gsl_multifit_linear_alloc(count, width);
    for (int steps = line.extra == EXTRA_FIXED ? MOST_STEPS : 2; steps > 0; steps--) {
        for (size_t i = 0; i < count; i++) {
            const bool has_jumped = line.extra == EXTRA_JUMP && i >= series->gap;
            const double power = unknowns[LEVEL] + unknowns[SLOPE] * series->x[i];
            const double hidden =
                line.extra == EXTRA_FIXED ? fmin(unknowns[EXTRA] - power, 50) : -INFINITY;
            const double share = 1 / (1 + exp(hidden));
            double *row = &rows[i * UNKNOWNS];
            row[LEVEL] = share;
            row[SLOPE] = share * series->x[i];
            row[EXTRA] = has_jumped + 1 - share;
            misses[i] = series->y[i] - power + log(share) - has_jumped * unknowns[EXTRA];
            logs[i] = share * log(fmax(series->x[i], G_LN2));
        }
        gsl_multifit_linear(&design, &wanted, &found, &errors, &line.squares, work);
        const double damping =
            line.extra == EXTRA_FIXED ? fmax(1, fmax(fabs(step[SLOPE]), fabs(step[EXTRA]))) : 1;
        for (size_t k = 0; k < width; k++)
            unknowns[k] += step[k] / damping;
    }
    line.squares = pow(gsl_blas_dnrm2(&wanted), 2);
    line.freedom = (double)(count - width);
    line.error = sqrt(covariance[SLOPE][SLOPE]);
    line.bend = bend_of(series, misses);
    wanted.data = logs;
    gsl_multifit_linear(&design, &wanted, &found, &errors, &(double){0}, work);
    line.log_slope = step[SLOPE];
    gsl_multifit_linear_free(work);
    return line;
}

/* An F test of whether the extra is worth its unknown. */
static bool is_better(const struct line *line, const struct line *plain) {
    static const double exact = 1e-6;
    return plain->squares > exact &&
           (plain->squares - line->squares) * line->freedom >
               line->squares * pow(gsl_cdf_tdist_Qinv(RISK / 2, line->freedom), 2);
}

static double excess_rise(const struct log_series *series, size_t gap, double slope) {
    return series->y[gap] - series->y[gap - 1] - slope * (series->x[gap] - series->x[gap - 1]);
}

static struct line best_line(struct log_series *series) {
    const size_t last = series->count - 1;
    const struct line plain = fit_line(series, (struct line){.extra = EXTRA_NONE});
    const double slope = plain.unknowns[SLOPE];
    for (size_t i = 2; i <= last; i++)
        if (excess_rise(series, i, slope) > excess_rise(series, series->gap, slope))
            series->gap = i;
    const struct line jumping = fit_line(series, (struct line){.extra = EXTRA_JUMP});
    struct line best = plain;
    if (jumping.unknowns[EXTRA] > log(LEAST_JUMP) && is_better(&jumping, &plain))
        best = jumping;
    if (slope <= 0)
        return best;
    const struct line fixed =
        fit_line(series, (struct line){.extra = EXTRA_FIXED,
                                       .unknowns = {series->y[last] - slope * series->x[last],
                                                    slope, series->y[0] - G_LN2}});
    /* It must be much of the first value, and little of the last. */
    const double cost = fixed.unknowns[EXTRA];
    const bool is_plausible = fabs(cost - series->y[0]) < G_LN2 && cost < series->y[last] - G_LN2;
    return is_plausible && fixed.squares < best.squares && is_better(&fixed, &plain) ? fixed : best;
}

static struct growth growth_over(struct log_series series) {
    const struct line line = best_line(&series);
    const double slope = line.unknowns[SLOPE];
    const double reach = fmax(gsl_cdf_tdist_Qinv(RISK / 2, line.freedom) * line.error, line.bend);
    struct growth growth = {.exponent = {slope, slope - reach, slope + reach},
                            .fixed = line.extra == EXTRA_FIXED ? exp(line.unknowns[EXTRA]) : 0};
    if (line.extra == EXTRA_JUMP)
        growth.jump = (struct jump){series.sizes[series.gap - 1], series.sizes[series.gap],
                                    exp(excess_rise(&series, series.gap, 0))};
    double nearest = reach + 0.005; /* exponents are shown to two places */
    for (size_t i = 0; i < G_N_ELEMENTS(LAWS); i++) {
        const double distance = fabs(LAWS[i].law.power + LAWS[i].law.logs * line.log_slope - slope);
        if (distance < nearest && 2 * reach <= LAWS[i].widest) {
            nearest = distance;
            growth.has_law = true;
            growth.law = LAWS[i].law;
        }
    }
    return growth;
}

/* A law speaks of large sizes, so the upper half may have one where the whole has none. */
struct growth growth_fit(const double *sizes, const double *values, size_t count) {
    g_autofree double *x = g_new0(double, count), *y = g_new0(double, count),
                      *n = g_new(double, count);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        n[kept] = sizes[i];
        x[kept] = log(sizes[i]);
        y[kept] = log(values[i]);
        kept += isfinite(x[kept] + y[kept]) && (!kept || x[kept] > x[kept - 1]);
    }
    if (kept < GROWTH_FEWEST)
        return (struct growth){.exponent = NO_ESTIMATE};
    const struct growth whole = growth_over((struct log_series){n, x, y, kept, 1});
    const size_t small = MIN(kept / 2, kept - GROWTH_FEWEST);
    if (whole.has_law || !small)
        return whole;
    struct growth upper =
        growth_over((struct log_series){n + small, x + small, y + small, kept - small, 1});
    upper.from = n[small];
    return upper.has_law && upper.exponent.high - upper.exponent.low < WIDEST_OF_HALF ? upper
                                                                                      : whole;
}
