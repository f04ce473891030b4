/* What the launches under the profiler tell of an entry. */
#include "analysis/study/profile.h"

#include "analysis/study/speedup.h"

#include <math.h>

static double median_at(const struct point *point, const char *metric, const char *at) {
    return measurement_estimate(point_measurement(point, metric, at)).median;
}

double profile_figure(const struct entry *entry, const char *metric) {
    return median_at(entry->point, metric, NULL);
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

static void compare_with_base(const struct entry *entry) {
    struct point *point = (struct point *)entry->point;
    const struct measurement *useful = point_measurement(point, "useful_core_seconds", NULL);
    const double parallel = profile_figure(entry, "parallel_efficiency");
    const double due =
        profile_figure(entry->base, "useful_core_seconds") * entry_problem_growth(entry);
    if (!useful || !(due > 0) || point_measurement(point, "computation_scaling", NULL) ||
        point_measurement(point, "global_efficiency", NULL))
        return;
    for (guint i = 0; i < useful->samples->len; i++) {
        struct sample sample = g_array_index(useful->samples, struct sample, i);
        sample.value = entry->base->point == point ? 1 : due / sample.value;
        point_add_sample(point, "computation_scaling", NULL, sample);
        sample.value *= parallel;
        point_add_sample(point, "global_efficiency", NULL, sample);
    }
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
