/* The fits that charts, tables and findings have in common. */
#include "analysis/study/fits.h"

#include "analysis/study/axes.h"

#include <math.h>

static bool is_positive(const GPtrArray *series) {
    for (guint i = 0; i < series->len; i++)
        if (isnan(entry_cost(series->pdata[i])))
            return false;
    return true;
}

static GPtrArray *series_along(const struct view *view, const char *name) {
    if (!view_sweeps(view, name))
        return g_ptr_array_new();
    g_autoptr(GPtrArray) all = view_series(view, name);
    GPtrArray *long_ones = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < all->len; i++) {
        GPtrArray *series = all->pdata[i];
        if (series->len > 1 && is_positive(series) &&
            entries_count_numbers(series, name) == series->len)
            g_ptr_array_add(long_ones, g_ptr_array_ref(series));
    }
    return long_ones;
}

/* A series' values of a key, and after them its costs. */
static double *coordinates(const GPtrArray *series, const char *name) {
    double *both = g_new(double, 2 * series->len);
    for (guint i = 0; i < series->len; i++) {
        const struct entry *entry = series->pdata[i];
        both[i] = entry_number(entry, name);
        both[series->len + i] = entry_cost(entry);
    }
    return both;
}

GPtrArray *view_strong_series(const struct view *view) {
    return series_along(view, view->section->weak ? NULL : view->section->processors);
}

bool series_fit_scaling(const GPtrArray *series, struct scaling_fit *fit) {
    const struct entry *first = entries_first(series);
    if (!first->base || !g_str_equal(first->point->problem, entries_last(series)->point->problem))
        return false;
    g_autofree double *both = coordinates(series, first->section->processors);
    return scaling_fit(both, both + series->len, series->len, fit);
}

double series_half_efficiency(const GPtrArray *series, const struct scaling_fit *fit) {
    const struct entry *base = entries_last(series)->base;
    return scaling_half_efficiency(scaling_best(fit), entry_cost(base) * base->cores);
}

/* Sizes are whole numbers, and a sweep of them covers a wide range. */
static bool looks_like_size(const struct view *view, const char *name) {
    double least = INFINITY, most = 0;
    for (guint i = 0; i < view->measured->len; i++) {
        const struct entry *entry = view->measured->pdata[i];
        double value = entry_number(entry, name);
        if (!(value >= 1) || value != floor(value))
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
        if (section_key(view->section, name)->role == ROLE_PROBLEM && !strstr(name, "seed") &&
            looks_like_size(view, name))
            return name;
    }
    return NULL;
}

GPtrArray *view_growth_series(const struct view *view) {
    return series_along(view, view->metric->better == BETTER_HIGHER ? NULL : view_size_key(view));
}

struct growth series_fit_growth(const GPtrArray *series, const char *size_key) {
    g_autofree double *both = coordinates(series, size_key);
    return growth_fit(both, both + series->len, series->len);
}
