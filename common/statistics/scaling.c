/* Models of strong scaling: Karp-Flatt, Amdahl and Gunther's Universal Scalability Law. */
#include "common/statistics/scaling.h"

#include <gsl/gsl_multifit.h>
#include <math.h>
#include <stdbool.h>

static const struct scaling_model NO_MODEL = {NAN, NAN, NAN};

double karp_flatt(double speedup, double cores, double base_cores) {
    /* Past this pole, a large slowdown would get a negative fraction, as if it were superlinear. */
    const double divisor = speedup * (1 - 1 / cores) - (1 - 1 / base_cores);
    return divisor > 0 ? (1 / base_cores - speedup / cores) / divisor : NAN;
}

/* Time is linear in three terms. A set of them is a bit mask. */
enum { PARALLEL_TERM, SERIAL_TERM, COHERENCE_TERM, TERMS };
enum { SERIAL_SET = 1 << SERIAL_TERM, COHERENCE_SET = 1 << COHERENCE_TERM };

static double term(int which, double cores) {
    return which == PARALLEL_TERM ? 1 / cores : which == SERIAL_TERM ? 1 - 1 / cores : cores - 1;
}

static struct scaling_model fit_terms(const double *cores, const double *seconds, size_t count,
                                      unsigned optional) {
    int used[TERMS];
    size_t columns = 0;
    for (int which = 0; which < TERMS; which++)
        if (which == PARALLEL_TERM || optional & 1U << which)
            used[columns++] = which;

    gsl_matrix *design = gsl_matrix_alloc(count, columns);
    gsl_matrix *covariance = gsl_matrix_alloc(columns, columns);
    gsl_vector *ones = gsl_vector_alloc(count), *solution = gsl_vector_alloc(columns);
    gsl_multifit_linear_workspace *workspace = gsl_multifit_linear_alloc(count, columns);
    gsl_vector_set_all(ones, 1);
    for (size_t i = 0; i < count; i++)
        for (size_t c = 0; c < columns; c++)
            gsl_matrix_set(design, i, c, term(used[c], cores[i]) * seconds[0] / seconds[i]);
    double squares = 0, weights[TERMS] = {0};
    gsl_multifit_linear(design, ones, solution, covariance, &squares, workspace);
    for (size_t c = 0; c < columns; c++)
        weights[used[c]] = gsl_vector_get(solution, c);
    gsl_multifit_linear_free(workspace);
    gsl_vector_free(solution);
    gsl_vector_free(ones);
    gsl_matrix_free(covariance);
    gsl_matrix_free(design);

    const double serial = weights[SERIAL_TERM] / weights[PARALLEL_TERM];
    const bool valid =
        weights[PARALLEL_TERM] > 0 && serial >= 0 && serial <= 1 && weights[COHERENCE_TERM] >= 0;
    return valid ? (struct scaling_model){serial, weights[COHERENCE_TERM] / weights[PARALLEL_TERM],
                                          sqrt(squares / (double)count)}
                 : NO_MODEL;
}

static struct scaling_model closer(struct scaling_model a, struct scaling_model b) {
    return b.misfit < a.misfit ? b : a;
}

struct scaling_fit scaling_fit(const double *cores, const double *seconds, size_t count) {
    struct scaling_fit fit = {NO_MODEL, NO_MODEL};
    for (size_t i = 0; i < count; i++) /* GSL aborts on what overflows */
        if (!(cores[i] >= 1 && cores[i] < 1e12 && fabs(log10(seconds[i] / seconds[0])) < 30))
            return fit;
    fit.amdahl =
        closer(fit_terms(cores, seconds, count, 0), fit_terms(cores, seconds, count, SERIAL_SET));
    fit.usl = closer(closer(fit.amdahl, fit_terms(cores, seconds, count, COHERENCE_SET)),
                     fit_terms(cores, seconds, count, SERIAL_SET | COHERENCE_SET));
    return fit;
}
