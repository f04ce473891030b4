/* Views and their entries. */
#include "analysis/study/entry.h"

#include "common/model/metric.h"
#include "common/number.h"

#include <math.h>

static void entry_destroy(struct entry *entry) {
    record_destroy(entry->coordinates);
    g_free(entry);
}

struct view *view_create(const struct section *section, const struct metric *metric) {
    struct view *view = g_new(struct view, 1);
    *view = (struct view){.section = section,
                          .metric = metric,
                          .entries = g_ptr_array_new_with_free_func((GDestroyNotify)entry_destroy),
                          .swept = g_ptr_array_new(),
                          .measured = g_ptr_array_new()};
    return view;
}

void view_destroy(struct view *view) {
    g_ptr_array_unref(view->entries);
    g_ptr_array_unref(view->swept);
    g_ptr_array_unref(view->measured);
    g_free(view);
}

struct entry *view_add_entry(struct view *view, const struct results *results,
                             const struct point *point, const char *at) {
    struct entry *entry = g_new(struct entry, 1);
    *entry = (struct entry){.section = view->section,
                            .view = view,
                            .results = results,
                            .point = point,
                            .at = at,
                            .coordinates = at ? coordinates_record(at) : NULL,
                            .parallel = point->keys.parallel,
                            .speedup = {NAN, NAN, NAN},
                            .efficiency = {NAN, NAN, NAN},
                            .serial_fraction = NAN};
    view->is_table |= at != NULL;
    g_ptr_array_add(view->entries, entry);
    return entry;
}

const char *entry_key(const struct entry *entry, const char *name) {
    const char *value = entry->at && is_coordinate(name)
                            ? record_get(entry->coordinates, key_short_name(name))
                            : keys_get(&entry->point->keys, name);
    return value && *value ? value : NULL;
}

double entry_number(const struct entry *entry, const char *name) {
    const char *text = entry_key(entry, name);
    double value = NAN;
    return text && number_parse_real(text, &value) ? value : NAN;
}

struct estimate entry_estimate(const struct entry *entry, const char *metric) {
    return measurement_estimate(point_measurement(entry->point, metric, entry->at));
}

size_t entry_sample_count(const struct entry *entry, const char *metric) {
    const struct measurement *measurement = point_measurement(entry->point, metric, entry->at);
    return measurement ? measurement->samples->len : 0;
}

struct estimate entry_rate(const struct entry *entry) {
    const double work = entry_estimate(entry, METRIC_WORK).median;
    const struct estimate time = entry_estimate(entry, METRIC_TIME);
    return (struct estimate){work / time.median, work / time.high, work / time.low};
}

double entry_cost(const struct entry *entry) {
    const double value = entry->value.median > 0 ? entry->value.median : NAN;
    return entry->view->metric->better == BETTER_HIGHER ? 1 / value : value;
}

bool entry_beats(const struct entry *entry, const struct entry *other) {
    return entry->view->metric->better == BETTER_HIGHER ? entry->value.median > other->value.median
                                                        : entry->value.median < other->value.median;
}

struct ratio entry_cost_ratio(const struct entry *entry, const struct entry *other,
                              size_t comparisons) {
    const struct metric *metric = entry->view->metric;
    const struct measurement *own = point_measurement(entry->point, metric->name, entry->at);
    const struct measurement *others = point_measurement(other->point, metric->name, other->at);
    if (!own || !others)
        return (struct ratio){.value = {NAN, NAN, NAN}};
    struct ratio ratio = ratio_of(others, own, comparisons);
    if (metric->better == BETTER_HIGHER)
        ratio.value = ratio_inverse(ratio.value);
    return ratio;
}

const char *key_short_name(const char *name) {
    static const char *const families[] = {"param.", "env.", "counter.", COORDINATE_PREFIX};
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
        if (g_str_has_prefix(name, families[i]))
            return name + strlen(families[i]);
    return name;
}

const char *metric_title(const struct metric *metric) {
    return *metric->label ? metric->label : key_short_name(metric->name);
}

const char *metric_help(const struct metric *metric) {
    const struct option_spec *standard = options_find(standard_metrics, metric->name);
    return standard ? standard->help : "";
}

bool point_has_table(const struct point *point, const char *metric) {
    for (guint i = 0; i < point->measurements->len; i++) {
        const struct measurement *each = point->measurements->pdata[i];
        if (each->at && each->metric == metric)
            return true;
    }
    return false;
}
