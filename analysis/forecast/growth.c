/* How a metric grows with size: the exponent, and the term that leads at the largest size. */
#include "analysis/forecast/growth.h"

#include "analysis/study/axes.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_fit.h>
#include <math.h>

/* Powers that are this near each other are one answer. */
static const double SAME_POWER = 0.11;

/* A term is near a series that spans this factor, if their slopes in its upper half differ less.
 * A series whose halves differ by more than the bend, as a latency that is level and then linear,
 * is near no single term. */
static const double LEAST_SPAN = 8, NEAR_SLOPE = 0.5, MOST_BEND = 0.6;

static const struct factor SIMPLE_LAWS[] = {{0, 1}, {0.5, 0}, {1, 0}, {1, 1}, {1.5, 0},
                                            {2, 0}, {2, 1},   {3, 0}, {4, 0}};

static struct estimate exponent_of(const GPtrArray *series, const char *key) {
    g_autofree double *x = g_new(double, series->len), *y = g_new(double, series->len);
    size_t count = 0;
    for (guint i = 0; i < series->len; i++) {
        const struct entry *entry = series->pdata[i];
        x[count] = log(entry_number(entry, key));
        y[count] = log(entry->value.median);
        count += isfinite(x[count]) != 0;
    }
    double intercept = 0, slope = 0, cov00 = 0, cov01 = 0, variance = 0, squares = 0;
    gsl_fit_linear(x, 1, y, 1, count, &intercept, &slope, &cov00, &cov01, &variance, &squares);
    const double reach = gsl_cdf_tdist_Pinv(0.975, (double)count - 2) * sqrt(variance);
    return (struct estimate){slope, slope - reach, slope + reach};
}

static double log_ratio(const struct entry *entry, struct factor law, const char *key) {
    return log(entry->value.median / factor_value(law, entry_number(entry, key)));
}

/* Returns the sum of the misses. Unlike their squares, it lets a few points fall out of a cache. */
static double lay_over(struct nearest *nearest, const GPtrArray *series, const char *key) {
    g_autofree double *logs = g_new(double, series->len);
    for (guint i = 0; i < series->len; i++)
        if (!isfinite(logs[i] = log_ratio(series->pdata[i], nearest->law, key)))
            return INFINITY;
    const double weight = sampling_median(logs, series->len);
    double sum = 0;
    for (guint i = 0; i < series->len; i++) {
        const double miss = log_ratio(series->pdata[i], nearest->law, key) - weight;
        sum += fabs(miss);
        if (!nearest->furthest || fabs(miss) > fabs(log(nearest->ratio)))
            *nearest = (struct nearest){nearest->law, series->pdata[i], exp(miss), 0};
    }
    nearest->scatter = expm1(sum / series->len);
    return sum;
}

/* How much steeper than the law a series is between two of its entries. */
static double excess_slope(const struct entry *from, const struct entry *to, struct factor law,
                           const char *key) {
    return (log_ratio(to, law, key) - log_ratio(from, law, key)) /
           log(entry_number(to, key) / entry_number(from, key));
}

static struct nearest nearest_term(const GPtrArray *series, const char *key) {
    struct nearest best = {0};
    double least = INFINITY;
    for (size_t i = 0; i < G_N_ELEMENTS(SIMPLE_LAWS); i++) {
        struct nearest each = {.law = SIMPLE_LAWS[i]};
        const double misses = lay_over(&each, series, key);
        if (misses < least) {
            least = misses;
            best = each;
        }
    }
    const struct entry *first = entries_first(series), *last = entries_last(series);
    const struct entry *middle = entries_middle(series);
    const double upper = excess_slope(middle, last, best.law, key);
    const bool is_bent = fabs(upper - excess_slope(first, middle, best.law, key)) > MOST_BEND;
    const bool is_wide = entry_number(last, key) >= LEAST_SPAN * entry_number(first, key);
    return is_wide && !is_bent && fabs(upper) < NEAR_SLOPE ? best : (struct nearest){0};
}

static bool is_near(struct factor a, struct factor b) {
    return a.logs == b.logs && fabs(a.power - b.power) < SAME_POWER;
}

static int slower_first(const void *a, const void *b) {
    return factor_compare(*(const struct factor *)a, *(const struct factor *)b);
}

/* NaN where no work is declared. */
static double power_of_work(const GPtrArray *series, const char *key) {
    const struct entry *first = entries_first(series), *last = entries_last(series);
    return log(entry_estimate(last, METRIC_WORK).median /
               entry_estimate(first, METRIC_WORK).median) /
           log(entry_number(last, key) / entry_number(first, key));
}

struct growth fit_growth(const struct fit *fit, const GPtrArray *series) {
    const struct forecast *forecast = fit->forecast;
    struct growth growth = {.exponent = exponent_of(series, fit->along[0]),
                            .leading = law_leading(&forecast->best, forecast->most[0])};
    if (!forecast->rate && growth.exponent.low > 0)
        growth.nearest = nearest_term(series, fit->along[0]);
    struct factor others[FORECAST_DRAWS];
    size_t count = 0;
    for (size_t d = 0; d < FORECAST_DRAWS; d++) {
        others[count] = law_leading(forecast_law(forecast, d), forecast->most[0]);
        count += !is_near(others[count], growth.leading);
    }
    qsort(others, count, sizeof *others, slower_first);
    for (size_t i = 0, run = 0, longest = 0; i < count; i++) {
        run = i && factor_compare(others[i], others[i - 1]) == 0 ? run + 1 : 1;
        if (run > longest) {
            longest = run;
            growth.runner_up = others[i];
        }
    }
    growth.is_clear = count <= FORECAST_DRAWS / 10;
    growth.work_power = power_of_work(series, fit->along[0]);
    const struct factor named = growth_is_rough(&growth, fit) ? growth.nearest.law : growth.leading;
    growth.trails_work = !forecast->rate && fit->metric->better == BETTER_LOWER &&
                         growth.exponent.high < growth.work_power &&
                         named.power < growth.work_power - 0.25;
    return growth;
}

static char *order_text(struct factor factor) {
    return factor.power == 0 && !factor.logs ? g_strdup("a constant") : factor_text(factor, "n");
}

char *growth_text(const struct growth *growth) {
    if (growth->trails_work)
        return g_strdup("slower than the work");
    g_autofree char *first = order_text(growth->leading), *second = order_text(growth->runner_up);
    return growth->is_clear ? g_steal_pointer(&first)
                            : g_strdup_printf("cannot tell %s from %s", first, second);
}
