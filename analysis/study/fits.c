/* The law of a series, which charts, tables and findings have in common. */
#include "analysis/study/fits.h"

#include "analysis/study/axes.h"
#include "common/format.h"
#include "common/text.h"

#include <math.h>

static enum key_kind kind_of(const struct section *section, const char *name) {
    if (!name)
        return KIND_NONE;
    if (g_strcmp0(name, section->processors) == 0 && section->weak)
        return KIND_WEAK;
    return g_strcmp0(name, section->processors) == 0 ||
                   section_key(section, name)->role == ROLE_RESOURCE
               ? KIND_STRONG
               : KIND_SIZE;
}

/* The caller frees its points. */
static struct law_fit_data series_data(const GPtrArray *series, const struct metric *metric,
                                       const char *first, const char *second) {
    const struct section *section = entries_first(series)->section;
    struct datum *points = g_new(struct datum, series->len);
    for (guint i = 0; i < series->len; i++) {
        const struct entry *entry = series->pdata[i];
        /* A pooled interval is wide for want of launches, and would overstate the point's error. */
        const struct estimate own = measurement_estimate(entry_measurement(entry, metric->name));
        points[i] =
            (struct datum){{entry_number(entry, first), second ? entry_number(entry, second) : 0},
                           entry_estimate(entry, metric->name).median,
                           law_fit_error(own)};
    }
    return (struct law_fit_data){{kind_of(section, first), kind_of(section, second)},
                                 metric->better == BETTER_HIGHER,
                                 points,
                                 series->len};
}

struct forecast *series_forecast(const GPtrArray *series, const struct metric *metric,
                                 const char *first, const char *second) {
    const struct law_fit_data data = series_data(series, metric, first, second);
    struct forecast *forecast = forecast_create(&data);
    g_free(data.points);
    return forecast;
}

static struct fit *fit_create(const GPtrArray *series, const char *name) {
    const struct metric *metric = entries_first(series)->view->metric;
    const struct law_fit_data data = series_data(series, metric, name, NULL);
    struct fit *fit = g_new(struct fit, 1);
    *fit = (struct fit){entries_first(series), entries_last(series), metric, name,
                        law_fit_create(&data)};
    g_free(data.points);
    return fit;
}

static void fit_destroy(struct fit *fit) {
    law_fit_destroy(fit->laws);
    g_free(fit);
}

GHashTable *fits_create(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)fit_destroy);
}

const struct fit *series_fit(const GPtrArray *series, const char *name) {
    const struct entry *entry = entries_first(series);
    g_autofree char *id = g_strdup_printf("%p %u %s", (const void *)entry, series->len, name);
    struct fit *fit = g_hash_table_lookup(entry->section->fits, id);
    if (!fit) {
        fit = fit_create(series, name);
        g_hash_table_insert(entry->section->fits, g_steal_pointer(&id), fit);
    }
    return fit;
}

static bool solves_one_problem(const GPtrArray *series) {
    return g_str_equal(entry_problem(entries_first(series)), entry_problem(entries_last(series)));
}

GPtrArray *view_series_along(const struct view *view, const char *name) {
    GPtrArray *chosen = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    if (!view_sweeps(view, name))
        return chosen;
    const bool strong = kind_of(view->section, name) == KIND_STRONG;
    g_autoptr(GPtrArray) all = view_series(view, name);
    for (guint i = 0; i < all->len; i++) {
        GPtrArray *series = all->pdata[i];
        if (series->len > 1 && entries_count_numbers(series, name) == series->len &&
            (!strong || solves_one_problem(series)))
            g_ptr_array_add(chosen, g_ptr_array_ref(series));
    }
    return chosen;
}

/* ---- A fit in words ---- */

struct number_text key_value_text(double value) {
    return value == floor(value) && value < 1e15 ? number_count((uint64_t)value)
                                                 : number_real(value);
}

char *fit_law_text(const struct fit *fit) {
    if (!fit->laws->draws)
        return NULL;
    const double constant = law_weight(&fit->laws->best, (struct factor){0, 0});
    if (constant > 0 && fit->laws->best.count == 1)
        return g_strconcat(
            "a constant ",
            format_value(fit->laws->rate ? 1 / constant : constant, fit->metric->unit).text, NULL);
    g_autofree char *law =
        law_text(&fit->laws->best, (const char *[]){key_short_name(fit->along), ""});
    return fit->laws->rate ? g_strdup_printf("1/(%s)", law) : g_steal_pointer(&law);
}

char *fit_knee_text(const struct fit *fit) {
    const struct law_fit *laws = fit->laws;
    const char *name = key_short_name(fit->along);
    return laws->knee.after > 0 ? g_strdup_printf("the law changes between %s=%s and %s=%s", name,
                                                  key_value_text(laws->knee.before).text, name,
                                                  key_value_text(laws->knee.after).text)
                                : NULL;
}

char *fit_objection(const struct fit *fit) {
    g_autofree char *law = fit_law_text(fit), *knee = fit_knee_text(fit);
    if (fit->laws->verdict == FIT_LATE_KNEE)
        return g_strdup_printf("%s, and a new law would need %d points from there on", knee,
                               FIT_FEWEST_AFTER_KNEE);
    return g_strdup_printf("the nearest law, %s, gives %s for %s=%s, where %s was measured", law,
                           format_value(fit->laws->worst.expected, fit->metric->unit).text,
                           key_short_name(fit->along), key_value_text(fit->laws->worst.key).text,
                           format_value(fit->laws->worst.measured, fit->metric->unit).text);
}

/* ---- The well-known laws of strong scaling ---- */

static double cost_on(const struct law *law, double cores) {
    return law_value(law, (double[LAW_KEYS]){cores});
}

static enum scaling_law name_law(const struct law_fit *laws) {
    const struct law *law = &laws->best;
    const bool shared = law_weight(law, (struct factor){-1, 0}) > 0,
               serial = law_weight(law, (struct factor){0, 0}) > 0,
               coherence = law_weight(law, (struct factor){1, 0}) > 0;
    if (!shared || law->count != 1U + serial + coherence || laws->knee.after > 0)
        return LAW_OTHER;
    return coherence ? LAW_USL : serial ? LAW_AMDAHL : LAW_PERFECT;
}

/* The fraction for which Amdahl's law agrees with this one on one core and on `cores`. */
static double serial_fraction(const struct law *law, double cores) {
    return karp_flatt(cost_on(law, 1) / cost_on(law, cores), cores, 1);
}

struct limits fit_limits(const struct fit *fit) {
    const struct law_fit *laws = fit->laws;
    double fractions[FIT_DRAWS];
    for (size_t d = 0; d < FIT_DRAWS; d++)
        fractions[d] = fmax(0, serial_fraction(&laws->draws[d], laws->most));
    const double single = cost_on(&laws->best, 1);
    struct limits limits = {.law = name_law(laws),
                            .serial_fraction = law_fit_interval(fractions),
                            .contention =
                                1 - law_weight(&laws->best, (struct factor){-1, 0}) / single,
                            .coherence = law_weight(&laws->best, (struct factor){1, 0}) / single};
    limits.serial_fraction.median = serial_fraction(&laws->best, laws->most);
    return limits;
}

/* ---- How a metric grows with size ---- */

double series_work_power(const GPtrArray *series, const char *key) {
    const struct entry *first = entries_first(series), *last = entries_last(series);
    return log(entry_estimate(last, METRIC_WORK).median /
               entry_estimate(first, METRIC_WORK).median) /
           log(entry_number(last, key) / entry_number(first, key));
}

struct growth series_growth(const GPtrArray *series, const char *key) {
    g_autofree double *sizes = g_new(double, series->len), *values = g_new(double, series->len);
    for (guint i = 0; i < series->len; i++) {
        sizes[i] = entry_number(series->pdata[i], key);
        values[i] = ((const struct entry *)series->pdata[i])->value.median;
    }
    struct growth growth = growth_fit(sizes, values, series->len);
    growth.has_law &= !series_trails_work(series, key, &growth);
    return growth;
}

bool series_trails_work(const GPtrArray *series, const char *key, const struct growth *growth) {
    const double work = series_work_power(series, key);
    return view_is_time(entries_first(series)->view) && growth->exponent.high < work &&
           growth->exponent.median < work - 0.25;
}

const char *size_as_n(const char *key) {
    g_autofree char *text = g_strconcat("n = ", key_short_name(key), NULL);
    return g_str_equal(text, "n = n") ? "n" : g_intern_string(text);
}

char *growth_text(const struct growth *growth) {
    if (!growth->has_law)
        return g_strdup("no clear law");
    g_autofree char *law = factor_text(growth->law, "n");
    return g_strconcat("about ", growth->law.power != 0 || growth->law.logs ? law : "constant",
                       NULL);
}

char *growth_exceptions(const struct growth *growth, const struct view *view, const char *key) {
    const char *name = key_short_name(key);
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    if (growth->from > 0)
        text_note(parts, "the points below %s=%s", name, key_value_text(growth->from).text);
    if (growth->fixed > 0)
        text_note(parts, "a fixed %s", format_value(growth->fixed, view->metric->unit).text);
    if (growth->jump.factor > 0)
        text_note(parts, "a jump of %s between %s=%s and %s=%s",
                  format_factor(growth->jump.factor).text, name,
                  key_value_text(growth->jump.before).text, name,
                  key_value_text(growth->jump.after).text);
    return text_list(parts, parts->len);
}
