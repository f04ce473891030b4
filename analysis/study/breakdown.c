/* Where the time goes: metrics that are the parts of a whole, and what profiles tell. */
#include "analysis/study/breakdown.h"

#include "analysis/study/speedup.h"

#include <math.h>

/* Each launch's own shares, of which the median is taken, as it is of a launch's efficiencies. The
 * median of each part may come from another launch. */
static bool median_shares(const struct stack *stack, const struct entry *entry,
                          double shares[MOST_PARTS]) {
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    guint launches = 0;
    for (guint p = 0; p < stack->count; p++) {
        GArray *values =
            measurement_values(point_measurement(entry->point, stack->parts[p]->name, NULL));
        g_ptr_array_add(parts, values);
        if (launches && values->len && values->len != launches)
            return false;
        launches = MAX(launches, values->len);
    }
    for (guint i = 0; i < launches; i++) {
        double total = 0;
        for (guint p = 0; p < stack->count; p++)
            total += ((const GArray *)parts->pdata[p])->len ? doubles_of(parts->pdata[p])[i] : 0;
        for (guint p = 0; p < stack->count && total > 0; p++)
            if (((const GArray *)parts->pdata[p])->len)
                doubles_of(parts->pdata[p])[i] /= total;
    }
    for (guint p = 0; p < stack->count; p++)
        shares[p] =
            sampling_median(doubles_of(parts->pdata[p]), ((const GArray *)parts->pdata[p])->len);
    return true;
}

bool stack_shares(const struct stack *stack, const struct entry *entry, double shares[MOST_PARTS]) {
    const bool is_by_launch = median_shares(stack, entry, shares);
    double total = 0;
    for (guint p = 0; p < stack->count; p++)
        total += shares[p] =
            fmax(0, is_by_launch ? shares[p] : entry_estimate(entry, stack->parts[p]->name).median);
    for (guint p = 0; p < stack->count; p++)
        shares[p] /= total;
    return total > 0 && isfinite(total);
}

bool stack_has_overhead(const struct stack *stack, const struct entry *entry,
                        double shares[MOST_PARTS]) {
    return entry_cpu_cores(entry) > 1 && stack_shares(stack, entry, shares) && shares[0] < 1;
}

double stack_aside(const struct stack *stack, const struct entry *entry) {
    return stack->aside && entry_cpu_cores(entry) > 1
               ? entry_estimate(entry, stack->aside->name).median
               : NAN;
}

static struct stack stack_named(const struct section *section, const char *name) {
    struct stack stack = {.name = name};
    for (guint m = 0; m < section->experiment->metrics->len; m++) {
        const struct metric *metric = section_metric_at(section, m);
        if (metric->stack != name)
            continue;
        if (stack.count && metric->unit != stack.parts[0]->unit)
            stack.aside = metric;
        else if (stack.count < MOST_PARTS)
            stack.parts[stack.count++] = metric;
    }
    return stack;
}

GArray *section_stacks(const struct section *section) {
    GArray *stacks = g_array_new(false, false, sizeof(struct stack));
    const GPtrArray *measured = section->points->measured;
    for (guint m = 0; m < section->experiment->metrics->len; m++) {
        const struct metric *metric = section_metric_at(section, m);
        const struct stack stack = stack_named(section, metric->stack);
        double shares[MOST_PARTS];
        bool shows = false;
        for (guint i = 0; *stack.name && stack.parts[0] == metric && i < measured->len && !shows;
             i++)
            shows = stack_has_overhead(&stack, measured->pdata[i], shares);
        if (shows)
            g_array_append_val(stacks, stack);
    }
    return stacks;
}

/* ---- Profiles ---- */

static double median_at(const struct point *point, const char *metric, const char *at) {
    return measurement_estimate(point_measurement(point, metric, at)).median;
}

double profile_figure(const struct entry *entry, const char *metric) {
    const struct entry whole = {.point = entry->point, .derived = entry->derived};
    return entry_estimate(&whole, metric).median;
}

GPtrArray *profile_entries(const struct section *section, const char *metric) {
    GPtrArray *entries = g_ptr_array_new();
    for (guint i = 0; i < section->points->measured->len; i++) {
        struct entry *entry = section->points->measured->pdata[i];
        if (entry->point->profiles && point_measurement(entry->point, metric, NULL))
            g_ptr_array_add(entries, entry);
    }
    return entries;
}

/* Takes the samples. */
static void add_derived(const struct entry *entry, const char *metric, GArray *samples) {
    const struct measurement measurement = {g_intern_string(metric), NULL, samples};
    if (samples->len)
        g_ptr_array_add(entry->derived->measurements, g_memdup2(&measurement, sizeof measurement));
    else
        g_array_unref(samples);
}

static void compare_with_base(const struct entry *entry) {
    const struct measurement *useful = point_measurement(entry->point, "useful_core_seconds", NULL);
    const double parallel = profile_figure(entry, "parallel_efficiency");
    const double due =
        profile_figure(entry->base, "useful_core_seconds") * entry_problem_growth(entry);
    if (!useful || !(due > 0) || !isnan(profile_figure(entry, "computation_scaling")) ||
        !isnan(profile_figure(entry, "global_efficiency")))
        return;
    GArray *scaling = g_array_new(false, false, sizeof(struct sample));
    GArray *global = g_array_new(false, false, sizeof(struct sample));
    for (guint i = 0; i < useful->samples->len; i++) {
        struct sample sample = *measurement_sample(useful, i);
        sample.value = entry->base->point == entry->point ? 1 : due / sample.value;
        g_array_append_val(scaling, sample);
        sample.value *= parallel;
        if (!isnan(sample.value))
            g_array_append_val(global, sample);
    }
    add_derived(entry, "computation_scaling", scaling);
    add_derived(entry, "global_efficiency", global);
}

/* A point may be its own base in one experiment and have a real one in another, which then counts.
 */
void profiles_compare_with_bases(const GPtrArray *sections) {
    for (int own = false; own <= true; own++)
        for (guint s = 0; s < sections->len; s++) {
            const GPtrArray *entries =
                ((const struct section *)sections->pdata[s])->objective->measured;
            for (guint i = 0; i < entries->len; i++) {
                const struct entry *entry = entries->pdata[i];
                if (entry->point->profiles && entry->base &&
                    (entry->base->point == entry->point) == own)
                    compare_with_base(entry);
            }
        }
}

static gint costliest_first(gconstpointer left, gconstpointer right) {
    const struct call_site *a = left, *b = right;
    return (a->seconds < b->seconds) - (a->seconds > b->seconds);
}

GArray *profile_sites(const struct point *point) {
    GArray *sites = g_array_new(false, false, sizeof(struct call_site));
    for (guint i = 0; point->profiles && i < point->measurements->len; i++) {
        const struct measurement *each = point->measurements->pdata[i];
        if (!each->at || !g_str_equal(each->metric, "site_seconds"))
            continue;
        g_autoptr(Record) at = coordinates_record(each->at);
        const struct call_site site = {
            g_intern_string(record_get(at, "function")), g_intern_string(record_get(at, "site")),
            median_at(point, "site_calls", each->at), measurement_estimate(each).median,
            median_at(point, "site_bytes", each->at)};
        if (site.function && site.site)
            g_array_append_val(sites, site);
    }
    g_array_sort(sites, costliest_first);
    return sites;
}
