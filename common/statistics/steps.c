/* A machine that is slow one night tends to be slow the next, and a test that takes the runs to be
 * independent reads every such spell as a step. So the model is levels plus a first-order
 * autoregression, whose correlation is fitted anew for each choice of steps. A step must then show
 * as a jump that is large beside the changes from run to run.
 *
 * Steps are added one by one, more than are likely, since one that is missing hides the others.
 * Then the weakest is taken away until all that are left pass their test. That costs the square of
 * the steps, so a long series with many is searched in windows that overlap by half. */
#include "common/statistics/steps.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdbool.h>

/* The test is approximate, and this level keeps its false alarms below 5%. */
static const double RISK = 0.004;

enum { SPARE_STEPS = 3, WINDOW = 200, MOST_AT_ONCE = 12 };

struct step_series {
    guint count;
    const double *sums;       /* sums[i] is that of the first i values */
    double squares, products; /* of all values, and of all neighbours */
    double least_variance;
    guint places; /* for a step, in all windows */
};

static double sum_of(const struct step_series *series, guint first, guint end) {
    return series->sums[end] - series->sums[first];
}

/* The residual sum of squares of generalised least squares. Its normal equations are tridiagonal,
 * so one sweep over the levels solves them. */
static double residual(const struct step_series *series, const GArray *steps, double rho) {
    const guint n = series->count;
    const double head = sum_of(series, 0, 1), tail = sum_of(series, n - 1, n), rho2 = rho * rho;
    double rest = (1 + rho2) * series->squares - rho2 * (head * head + tail * tail) -
                  2 * rho * series->products;
    double pivot = INFINITY, carried = 0;
    for (guint level = 0; level <= steps->len; level++) {
        const guint first = level ? g_array_index(steps, guint, level - 1) : 0;
        const guint end = level < steps->len ? g_array_index(steps, guint, level) : n;
        const double length = end - first, has_head = first == 0, has_tail = end == n;
        const double diagonal =
            (1 + rho2) * length - rho2 * (has_head + has_tail) - 2 * rho * (length - 1);
        const double right = (1 + rho2) * sum_of(series, first, end) -
                             rho2 * (has_head * head + has_tail * tail) -
                             rho * (sum_of(series, first ? first - 1 : 0, end - 1) +
                                    sum_of(series, first + 1, MIN(end + 1, n)));
        carried = right + rho * carried / pivot;
        pivot = diagonal - rho2 / pivot;
        rest -= carried * carried / pivot;
    }
    return rest;
}

/* Twice the negative log likelihood, but for a constant. */
static double deviance(const struct step_series *series, const GArray *steps) {
    static const double correlations[] = {0.2, 0.4, 0.6, 0.75, 0.85, 0.95};
    const double n = series->count;
    double least = INFINITY;
    for (size_t i = 0; i < G_N_ELEMENTS(correlations); i++) {
        const double rho = correlations[i];
        const double variance = fmax(residual(series, steps, rho) / n, 0) + series->least_variance;
        least = fmin(least, n * log(variance) - log(1 - rho * rho));
    }
    return least;
}

/* What the last of so many steps must gain: a t test, corrected for all the places that it had. */
static double hurdle(const struct step_series *series, guint steps) {
    const double n = series->count, freedom = n - steps - 1;
    const double t = gsl_cdf_tdist_Qinv(RISK / 2 / series->places, freedom);
    return n * log(1 + t * t / freedom);
}

/* Returns what it gained. */
static double add_best(const struct step_series *series, GArray *steps) {
    const double before = deviance(series, steps);
    double least = INFINITY;
    guint best = 0, best_slot = 0;
    for (guint at = 1, slot = 0; at < series->count; at++) {
        if (slot < steps->len && g_array_index(steps, guint, slot) == at) {
            slot++;
            continue;
        }
        const double found = deviance(series, g_array_insert_val(steps, slot, at));
        g_array_remove_index(steps, slot);
        if (found < least) {
            least = found;
            best = at;
            best_slot = slot;
        }
    }
    g_array_insert_val(steps, best_slot, best);
    return before - least;
}

/* Returns whether one failed its test. */
static bool remove_weakest(const struct step_series *series, GArray *steps) {
    double least = deviance(series, steps) + hurdle(series, steps->len);
    guint weakest = steps->len;
    for (guint slot = 0; slot < steps->len; slot++) {
        const guint at = g_array_index(steps, guint, slot);
        const double found = deviance(series, g_array_remove_index(steps, slot));
        g_array_insert_val(steps, slot, at);
        if (found < least) {
            least = found;
            weakest = slot;
        }
    }
    return weakest < steps->len && g_array_remove_index(steps, weakest);
}

/* One run far from both its neighbours is a bad night. It gets the nearer one's value. */
static double *without_spikes(const double *values, guint count, double resolution) {
    g_autofree double *changes = g_new(double, count - 1);
    for (guint i = 1; i < count; i++)
        changes[i - 1] = fabs(values[i] - values[i - 1]);
    const double far = 6 * fmax(gsl_stats_median(changes, 1, count - 1), resolution);
    double *calm = g_memdup2(values, count * sizeof *values);
    for (guint i = 1; i + 1 < count; i++) {
        const double low = fmin(values[i - 1], values[i + 1]),
                     high = fmax(values[i - 1], values[i + 1]);
        if (values[i] < low - far || values[i] > high + far)
            calm[i] = CLAMP(values[i], low, high);
    }
    return calm;
}

/* NULL if the series is long, and has too many. */
static GArray *find_in_window(const double *calm, guint count, guint places, double resolution) {
    GArray *steps = g_array_new(false, false, sizeof(guint));
    g_autofree double *sums = g_new0(double, count + 1);
    struct step_series series = {count, sums, 0, 0, resolution * resolution, places};
    for (guint i = 1; i < count; i++) { /* less the first, lest the sums lose their digits */
        const double value = calm[i] - calm[0];
        sums[i + 1] = sums[i] + value;
        series.squares += value * value;
        series.products += value * (calm[i - 1] - calm[0]);
    }
    for (guint spare = 0; spare < SPARE_STEPS && steps->len < count / 3;) {
        if (count > WINDOW && steps->len == MOST_AT_ONCE) {
            g_array_unref(steps);
            return NULL;
        }
        const double gain = add_best(&series, steps);
        spare = gain > hurdle(&series, steps->len) ? 0 : spare + 1;
    }
    while (steps->len && remove_weakest(&series, steps))
        ;
    return steps;
}

static guint last_of(const GArray *steps) {
    return steps->len ? g_array_index(steps, guint, steps->len - 1) : 0;
}

/* A window is trusted with its middle. It also looks a little further back, since two windows may
 * place one step apart; then the step that is nearest to the last one is the same. */
static GArray *find_by_windows(const double *calm, guint count, double resolution) {
    enum { SLACK = 10, APART = 3 };
    GArray *steps = g_array_new(false, false, sizeof(guint));
    for (guint start = 0, end = 0; end < count; start += WINDOW / 2) {
        end = MIN(start + WINDOW, count);
        const guint earliest = start ? start + WINDOW / 4 - SLACK : 0, known = last_of(steps),
                    latest = end < count ? end - WINDOW / 4 : count;
        g_autoptr(GArray) found = find_in_window(calm + start, end - start, count - 1, resolution);
        bool has_met_known = !known;
        for (guint i = 0; i < found->len; i++) {
            const guint step = start + g_array_index(found, guint, i);
            const bool is_known = step <= known || (!has_met_known && step < known + APART);
            has_met_known |= step + APART > known;
            if (!is_known && step >= earliest && step < latest)
                g_array_append_val(steps, step);
        }
    }
    return steps;
}

GArray *steps_find(const double *values, guint count, double resolution) {
    if (count < STEPS_FEWEST_RUNS || !(resolution > 0))
        return g_array_new(false, false, sizeof(guint));
    g_autofree double *calm = without_spikes(values, count, resolution);
    GArray *steps = find_in_window(calm, count, count - 1, resolution);
    return steps ? steps : find_by_windows(calm, count, resolution);
}
