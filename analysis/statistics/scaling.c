/* Models of strong scaling: Karp-Flatt, Amdahl and Gunther's Universal Scalability Law. */
#include "analysis/statistics/scaling.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_multifit.h>
#include <math.h>

static const double POOR_MISFIT = 0.10;

/* A closer fit than this is no evidence: no timing is that good. */
static const double LEAST_MISFIT = 0.001;

double karp_flatt(double speedup, double cores, double base_cores) {
    return (1 / base_cores - speedup / cores) / (speedup * (1 - 1 / cores) - (1 - 1 / base_cores));
}

/* Time is linear in three terms. A set of them is a bit mask. */
enum { PARALLEL_TERM, SERIAL_TERM, COHERENCE_TERM, TERMS };
enum { SERIAL_SET = 1 << SERIAL_TERM, COHERENCE_SET = 1 << COHERENCE_TERM };

static double term(int which, double cores) {
    return which == PARALLEL_TERM ? 1 / cores : which == SERIAL_TERM ? 1 - 1 / cores : cores - 1;
}

/* The misfit is infinite if a term comes out negative. */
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

    bool valid =
        weights[PARALLEL_TERM] > 0 && weights[SERIAL_TERM] >= 0 && weights[COHERENCE_TERM] >= 0;
    return (struct scaling_model){.seconds = weights[PARALLEL_TERM] * seconds[0],
                                  .serial = weights[SERIAL_TERM] / weights[PARALLEL_TERM],
                                  .coherence = weights[COHERENCE_TERM] / weights[PARALLEL_TERM],
                                  .misfit = valid ? sqrt(squares / (double)count) : INFINITY};
}

static struct scaling_model closer(struct scaling_model a, struct scaling_model b) {
    return b.misfit < a.misfit ? b : a;
}

bool scaling_fit(const double *cores, const double *seconds, size_t count,
                 struct scaling_fit *fit) {
    if (count < SCALING_FEWEST_COUNTS)
        return false;
    for (size_t i = 0; i < count; i++) /* GSL aborts on what overflows */
        if (!(cores[i] >= 1 && cores[i] < 1e12 && fabs(log10(seconds[i] / seconds[0])) < 30))
            return false;
    fit->amdahl =
        closer(fit_terms(cores, seconds, count, 0), fit_terms(cores, seconds, count, SERIAL_SET));
    fit->usl =
        closer(fit->amdahl, closer(fit_terms(cores, seconds, count, COHERENCE_SET),
                                   fit_terms(cores, seconds, count, SERIAL_SET | COHERENCE_SET)));

    /* The F test for one term more. */
    double freedom = (double)count - TERMS;
    double gain = pow(fit->amdahl.misfit, 2) - pow(fit->usl.misfit, 2);
    double noise = pow(fmax(fit->usl.misfit, LEAST_MISFIT), 2) / freedom;
    fit->retrograde = gsl_cdf_fdist_Q(gain / noise, 1, freedom) < 0.05;
    fit->poor = scaling_best(fit)->misfit > POOR_MISFIT;
    return true;
}

const struct scaling_model *scaling_best(const struct scaling_fit *fit) {
    return fit->retrograde ? &fit->usl : &fit->amdahl;
}

double scaling_seconds(const struct scaling_model *model, double cores) {
    return model->seconds * (term(PARALLEL_TERM, cores) + model->serial * term(SERIAL_TERM, cores) +
                             model->coherence * term(COHERENCE_TERM, cores));
}

double scaling_peak(const struct scaling_model *model) {
    if (model->serial >= 1)
        return 1;
    return fmax(1, sqrt((1 - model->serial) / model->coherence));
}

/* The root of serial (p - 1) + coherence p (p - 1) = slack, in a form that allows no coherence. */
double scaling_half_efficiency(const struct scaling_model *model, double base_cost) {
    double linear = model->serial + model->coherence, slack = 2 * base_cost / model->seconds - 1;
    if (!(slack > 0))
        return NAN;
    return 1 + 2 * slack / (linear + sqrt(linear * linear + 4 * model->coherence * slack));
}
