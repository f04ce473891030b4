/* The laws of series, which charts, tables, findings and forecasts have in common. */
#include "analysis/study/fits.h"

#include "analysis/study/axes.h"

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

static struct fit *fit_create(const GPtrArray *series, const struct metric *metric,
                              const char *first, const char *second) {
    const struct section *section = entries_first(series)->section;
    g_autofree struct datum *points = g_new(struct datum, series->len);
    for (guint i = 0; i < series->len; i++) {
        const struct entry *entry = series->pdata[i];
        const struct estimate value =
            metric == entry->view->metric ? entry->value : entry_estimate(entry, metric->name);
        points[i] =
            (struct datum){{entry_number(entry, first), second ? entry_number(entry, second) : 0},
                           value.median,
                           forecast_error(value)};
    }
    const struct forecast_data data = {{kind_of(section, first), kind_of(section, second)},
                                       metric->better == BETTER_HIGHER,
                                       points,
                                       series->len};
    struct fit *fit = g_new(struct fit, 1);
    *fit = (struct fit){entries_first(series),
                        entries_last(series),
                        metric,
                        {first, second},
                        forecast_create(&data)};
    return fit;
}

static void fit_destroy(struct fit *fit) {
    forecast_destroy(fit->forecast);
    g_free(fit);
}

GHashTable *fits_create(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)fit_destroy);
}

const struct fit *series_fit_metric(const GPtrArray *series, const struct metric *metric,
                                    const char *first, const char *second) {
    const struct entry *entry = entries_first(series);
    g_autofree char *name = g_strdup_printf("%p %u %s\n%s\n%s", (const void *)entry, series->len,
                                            metric->name, first, second ? second : "");
    struct fit *fit = g_hash_table_lookup(entry->section->fits, name);
    if (!fit) {
        fit = fit_create(series, metric, first, second);
        g_hash_table_insert(entry->section->fits, g_steal_pointer(&name), fit);
    }
    return fit;
}

const struct fit *series_fit(const GPtrArray *series, const char *name) {
    return series_fit_metric(series, entries_first(series)->view->metric, name, NULL);
}

static bool solves_one_problem(const GPtrArray *series) {
    return g_str_equal(entries_first(series)->point->problem, entries_last(series)->point->problem);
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

/* Sizes are whole numbers, and a sweep of them covers a wide range. */
static bool looks_like_size(const struct view *view, const char *name) {
    double least = INFINITY, most = 0;
    for (guint i = 0; i < view->measured->len; i++) {
        const double value = entry_number(view->measured->pdata[i], name);
        if (!(value >= 0) || value != floor(value))
            return false;
        least = fmin(least, value);
        most = fmax(most, value);
    }
    return most >= 8 * least && most >= 100;
}

const char *view_size_key(const struct view *view) {
    if (view_sweeps(view, "size"))
        return entries_count_numbers(view->measured, "size") > 1 ? "size" : NULL;
    for (guint k = 0; k < view->swept->len; k++) {
        const char *name = view->swept->pdata[k];
        if ((is_coordinate(name) || section_key(view->section, name)->role == ROLE_PROBLEM) &&
            !strstr(name, "seed") && looks_like_size(view, name))
            return name;
    }
    return NULL;
}
