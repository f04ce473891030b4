/* The fits and the derived figures that charts, tables and findings have in common. */
#include "analysis/models.h"

#include "analysis/axes.h"
#include "analysis/format.h"

#include <math.h>

static GPtrArray *series_along(const struct section *section, const char *name) {
    if (!section_sweeps(section, name))
        return g_ptr_array_new();
    g_autoptr(GPtrArray) all = section_series(section, name);
    GPtrArray *long_ones = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < all->len; i++) {
        GPtrArray *series = all->pdata[i];
        if (series->len > 1 && entries_count_numbers(series, name) == series->len)
            g_ptr_array_add(long_ones, g_ptr_array_ref(series));
    }
    return long_ones;
}

/* A series' values of a key, and after them its times. */
static double *coordinates(const GPtrArray *series, const char *name) {
    double *both = g_new(double, 2 * series->len);
    for (guint i = 0; i < series->len; i++) {
        const struct entry *entry = series->pdata[i];
        both[i] = record_real(entry->values, name);
        both[series->len + i] = entry->time.median;
    }
    return both;
}

GPtrArray *section_strong_series(const struct section *section) {
    return series_along(section, section->weak ? NULL : section->processors);
}

bool series_fit_scaling(const GPtrArray *series, struct scaling_fit *fit) {
    const struct entry *first = entries_first(series);
    if (!g_str_equal(first->problem, entries_last(series)->problem))
        return false;
    g_autofree double *both = coordinates(series, first->section->processors);
    return scaling_fit(both, both + series->len, series->len, fit);
}

double series_half_efficiency(const GPtrArray *series, const struct scaling_fit *fit) {
    const struct entry *base = entries_last(series)->base;
    return scaling_half_efficiency(scaling_best(fit), base->time.median * base->cores);
}

/* Sizes are whole numbers, and a sweep of them covers a wide range. */
static bool looks_like_size(const struct section *section, const char *name) {
    double least = INFINITY, most = 0;
    for (guint i = 0; i < section->timed->len; i++) {
        const struct entry *entry = section->timed->pdata[i];
        double value = record_real(entry->values, name);
        if (!(value >= 1) || value != floor(value))
            return false;
        least = fmin(least, value);
        most = fmax(most, value);
    }
    return most >= 8 * least && most >= 100;
}

const char *section_size_key(const struct section *section) {
    if (section_sweeps(section, "size"))
        return entries_count_numbers(section->timed, "size") > 1 ? "size" : NULL;
    for (guint k = 0; k < section->swept->len; k++) {
        const char *name = section->swept->pdata[k];
        if (section_key(section, name)->role == ROLE_PROBLEM && !strstr(name, "seed") &&
            looks_like_size(section, name))
            return name;
    }
    return NULL;
}

GPtrArray *section_growth_series(const struct section *section) {
    return series_along(section, section_size_key(section));
}

struct growth series_fit_growth(const GPtrArray *series, const char *size_key) {
    g_autofree double *both = coordinates(series, size_key);
    return growth_fit(both, both + series->len, series->len);
}

const char *const phase_names[PHASES] = {"compute", "halo", "waiting", "reduction"};

bool entry_phase_shares(const struct entry *entry, double shares[PHASES]) {
    static const char *const facts[PHASES] = {"compute_seconds", "halo_seconds", "wait_seconds",
                                              "reduce_seconds"};
    double total = 0;
    for (int p = 0; p < PHASES; p++)
        total += shares[p] = fmax(0, record_real(entry->facts, facts[p]));
    for (int p = 0; p < PHASES; p++)
        shares[p] /= total;
    return total > 0 && isfinite(total);
}

double entry_bandwidth(const struct entry *entry) {
    double bytes = record_real(entry->facts, "bytes");
    return bytes > 0 ? bytes / entry->time.median : NAN;
}

double entry_ceiling(const struct entry *entry) {
    double ceiling = record_real(entry->facts, "ceiling_bandwidth");
    return ceiling > 0 ? ceiling : NAN;
}

bool entry_is_oversubscribed(const struct entry *entry) {
    return record_is(entry->facts, "oversubscribed", "yes");
}

char *entry_caveats(const struct entry *entry) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    if (entry->status == STATUS_OK && entry->unfinished)
        g_strv_builder_add(builder, "unfinished");
    else if (entry_is_imprecise(entry))
        g_strv_builder_add(builder, "imprecise");
    if (entry_is_too_short(entry))
        g_strv_builder_add(builder, "too short");
    if (entry_is_oversubscribed(entry))
        g_strv_builder_add(builder, "oversubscribed");
    g_auto(GStrv) caveats = g_strv_builder_end(builder);
    return g_strjoinv(", ", caveats);
}

char *entry_describe_base(const struct entry *entry) {
    const struct entry *base = entry->base;
    const struct section *section = entry->section;
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    g_ptr_array_add(keys, (char *)(record_get(base->values, "variant") ? "variant" : "parallel"));
    for (guint k = 0; k < section->swept->len && entry->base_kind == BASE_CHOSEN; k++) {
        char *name = section->swept->pdata[k];
        if (section_key(section, name)->role == ROLE_METHOD && !g_str_equal(name, keys->pdata[0]))
            g_ptr_array_add(keys, name);
    }
    if (section->processors)
        g_ptr_array_add(keys, (char *)section->processors);
    g_autofree char *name = entry_name(base, keys);
    return g_strconcat(name, *name ? ", " : "", format_seconds(base->time.median).text, NULL);
}
