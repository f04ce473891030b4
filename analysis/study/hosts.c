#include "analysis/study/hosts.h"

#include "analysis/study/axes.h"
#include "common/model/hosts.h"

#include <float.h>
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

/* The chances that a study of healthy hosts names one as worse, and as better. */
static const double RISK_WORSE = 0.025, RISK_BETTER = 0.005;

/* A smaller difference is not worth a name. Where the noise is unknown, twice as much is needed. */
static const double LEAST_OFF = 0.05;

/* With fewer hosts, their spread tells little. With no more pairs, one bad node is in half of them.
 */
enum { FEWEST_FOR_SPREAD = 5, FEW_PAIRS = 6 };

const char *view_host_key(const struct view *view) {
    static const char *const names[] = {"host", "hostname", "node", NULL};
    for (guint k = 0; k < view->swept->len; k++) {
        g_autofree char *name = g_ascii_strdown(key_short_name(view->swept->pdata[k]), -1);
        if (g_strv_contains(names, name) &&
            !(*name == 'n' && entries_count_numbers(view->measured, view->swept->pdata[k])))
            return view->swept->pdata[k];
    }
    return NULL;
}

/* The time of a whole launch says little beside a metric that the program has measured. */
static enum better direction_of(const struct view *view) {
    if (view != view->section->objective && view_is_time(view))
        return BETTER_UNJUDGED;
    return view->metric->better != BETTER_UNJUDGED ? view->metric->better
                                                   : better_of_unit(view->metric->unit);
}

/* On logarithms. The trimmed mean varies less than the median, and one odd launch still leaves it
 * alone. The variance is that of the mean, and NaN for one sample. */
static void summarise(const struct entry *entry, double *mean, double *variance) {
    g_autoptr(GArray) values =
        measurement_values(entry_measurement(entry, entry->view->metric->name));
    double *logs = doubles_of(values);
    for (guint i = 0; i < values->len; i++)
        logs[i] = log(logs[i] > 0 ? logs[i] : fmax(entry->value.median, DBL_MIN));
    gsl_sort(logs, 1, values->len);
    *mean = gsl_stats_trmean_from_sorted_data(values->len < 5 ? 0.34 : 0.2, logs, 1, values->len);
    *variance = values->len > 1 ? gsl_stats_variance(logs, 1, values->len) / values->len : NAN;
}

/* The median, but of two the better one; and of few pairs, the best. Sorts the values. */
static double typical_of(double *values, size_t count, enum better better, bool are_pairs) {
    gsl_sort(values, 1, count);
    const size_t from_best = are_pairs && count <= FEW_PAIRS ? 0 : (count - 1) / 2;
    return values[better == BETTER_HIGHER ? count - 1 - from_best : from_best];
}

/* How far a healthy host may lie from the typical one: by the hosts' own spread, or if they are
 * few, by the noise of their launches. A spread from the MAD is worth 0.37 of its count in freedom.
 */
static double limit_of(const double *means, double *variances, size_t count, size_t samples,
                       double risk) {
    g_autofree double *work = g_new(double, count);
    const bool has_spread = count >= FEWEST_FOR_SPREAD;
    const double noise = samples > 1 ? sqrt(2 * sampling_median(variances, count)) : NAN;
    const double spread = has_spread ? gsl_stats_mad(means, 1, count, work) : noise;
    const double freedom = has_spread ? 0.37 * (double)count + 2 : (double)(count * (samples - 1));
    return isnan(spread) ? log1p(2 * LEAST_OFF)
                         : fmax(log1p(LEAST_OFF), gsl_cdf_tdist_Qinv(risk, freedom) * spread);
}

static void add_series(GArray *all, const GPtrArray *series, const char *key, double tests) {
    const enum better better = direction_of(entries_first(series)->view);
    const size_t count = series->len;
    g_autofree double *means = g_new(double, count), *variances = g_new(double, count),
                      *medians = g_new(double, count);
    size_t samples = SIZE_MAX;
    for (guint i = 0; i < count; i++) {
        const struct entry *entry = series->pdata[i];
        if (!(entry->value.median >= 0) || !entry_key(entry, key))
            return;
        summarise(entry, &means[i], &variances[i]);
        medians[i] = entry->value.median;
        samples = MIN(samples, entry_sample_count(entry, entry->view->metric->name));
    }
    const bool are_pairs = strstr(entry_key(entries_first(series), key), PAIR_SIGN);
    g_autofree double *sorted = g_memdup2(means, count * sizeof *means);
    const double centre = typical_of(sorted, count, better, are_pairs);
    const double typical = typical_of(medians, count, better, are_pairs);
    const size_t for_spread =
        are_pairs && count <= FEW_PAIRS ? MIN(count, FEWEST_FOR_SPREAD - 1) : count;
    const double limits[] = {limit_of(means, variances, for_spread, samples, RISK_BETTER / tests),
                             limit_of(means, variances, for_spread, samples, RISK_WORSE / tests)};
    for (guint i = 0; typical > 0 && i < count; i++) {
        const struct entry *entry = series->pdata[i];
        struct host_value value = {entry, g_intern_string(entry_key(entry, key)), typical,
                                   .ratio = entry->value.median / typical};
        value.is_worse = (value.ratio < 1) == (better == BETTER_HIGHER);
        value.stands_out =
            copysign(1, log(value.ratio)) * (means[i] - centre) > limits[value.is_worse] &&
            fabs(log(value.ratio)) > log1p(LEAST_OFF / 2);
        g_array_append_val(all, value);
    }
}

GArray *view_host_values(const struct view *view) {
    GArray *all = g_array_new(false, false, sizeof(struct host_value));
    const char *key = direction_of(view) != BETTER_UNJUDGED ? view_host_key(view) : NULL;
    if (!key)
        return all;
    double tests = 0;
    for (guint v = 0; v < view->section->views->len; v++) {
        const struct view *other = view->section->views->pdata[v];
        tests += direction_of(other) != BETTER_UNJUDGED ? other->measured->len : 0;
    }
    g_autoptr(GPtrArray) series = view_series(view, key);
    for (guint s = 0; s < series->len; s++)
        add_series(all, series->pdata[s], key, fmax(tests, view->measured->len));
    return all;
}

/* ---- A bad node, or a bad link ---- */

static GPtrArray *in_order(GHashTable *set) {
    GPtrArray *names = g_ptr_array_new();
    GHashTableIter each;
    g_hash_table_iter_init(&each, set);
    for (void *name = NULL; g_hash_table_iter_next(&each, &name, NULL);)
        g_ptr_array_add(names, name);
    hosts_sort(names);
    return names;
}

void hosts_blame(GHashTable *bad, GHashTable *good, GPtrArray *nodes, GPtrArray *links) {
    g_autoptr(GHashTable) cleared = g_hash_table_new(NULL, NULL),
                          blamed = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) good_names = in_order(good), bad_names = in_order(bad);
    for (guint i = 0; i < good_names->len; i++) {
        const struct pair pair = pair_of(good_names->pdata[i]);
        for (int e = 0; e < 2 && !g_hash_table_contains(bad, good_names->pdata[i]); e++)
            g_hash_table_add(cleared, (char *)pair.ends[e]);
    }
    for (guint i = 0; i < bad_names->len; i++) {
        const struct pair pair = pair_of(bad_names->pdata[i]);
        for (int e = 0; e < 2 && pair.ends[e]; e++)
            if (!pair.ends[1] || (!g_hash_table_contains(cleared, pair.ends[e]) &&
                                  g_hash_table_contains(cleared, pair.ends[!e])))
                g_hash_table_add(blamed, (char *)pair.ends[e]);
    }
    for (guint i = 0; i < bad_names->len; i++) {
        const struct pair pair = pair_of(bad_names->pdata[i]);
        if (!g_hash_table_contains(blamed, pair.ends[0]) &&
            !g_hash_table_contains(blamed, pair.ends[1]))
            g_ptr_array_add(links, bad_names->pdata[i]);
    }
    g_ptr_array_extend_and_steal(nodes, in_order(blamed));
}
