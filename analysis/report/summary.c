/* summary.csv and metrics.csv. */
#include "analysis/report/summary.h"

#include "analysis/study/axes.h"
#include "analysis/study/outcome.h"
#include "analysis/study/profile.h"
#include "common/csv.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

static const char *const leading_keys[] = {"workload", "variant", "label", "size",   "steps",
                                           "nodes",    "cores",   "ranks", "threads"};

static const char *const results[] = {"samples", "median",      "ci_low",       "ci_high",
                                      "mean",    "min",         "max",          "rate",
                                      "speedup", "efficiency",  "base_cores",   "base_seconds",
                                      "status",  "speedup_low", "speedup_high", "serial_fraction",
                                      "base",    "work",        "checksum",     "caveats",
                                      NULL};

static void add_results(GString *out, const struct entry *entry, const struct entry *scaled) {
    static const char *const base_kinds[] = {"", "serial", "fewest_cores", "baseline"};
    const struct entry *base = scaled->base;
    g_autoptr(GArray) times =
        measurement_values(point_measurement(entry->point, METRIC_TIME, NULL));
    const size_t count = times->len;
    const struct estimate time =
        measurement_estimate(point_measurement(entry->point, METRIC_TIME, NULL));
    const double figures[] = {time.median,
                              time.low,
                              time.high,
                              count ? gsl_stats_mean(doubles_of(times), 1, count) : NAN,
                              count ? gsl_stats_min(doubles_of(times), 1, count) : NAN,
                              count ? gsl_stats_max(doubles_of(times), 1, count) : NAN,
                              entry_rate(entry).median,
                              scaled->speedup.median,
                              scaled->efficiency.median,
                              base ? base->cores : NAN,
                              base ? entry_estimate(base, METRIC_TIME).median : NAN};
    const double further[] = {scaled->speedup.low, scaled->speedup.high, scaled->serial_fraction};
    g_autofree char *caveats = entry_caveats(entry);

    csv_add_count(out, count ? count : entry_sample_count(entry, point_objective(entry->point)));
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
        csv_add_real(out, isfinite(figures[i]) ? figures[i] : NAN);
    csv_add(out, status_name(point_status(entry->point)));
    for (size_t i = 0; i < G_N_ELEMENTS(further); i++)
        csv_add_real(out, isfinite(further[i]) ? further[i] : NAN);
    csv_add(out, base_kinds[scaled->base_kind]);
    csv_add_real(out, entry_estimate(entry, METRIC_WORK).median);
    csv_add_guarded(out, entry_checksum(entry));
    csv_add(out, caveats);
}

static void add_name(GPtrArray *names, GHashTable *seen, const char *name) {
    if (g_hash_table_add(seen, (char *)name))
        g_ptr_array_add(names, (char *)name);
}

static GPtrArray *key_names(const struct study *study, GHashTable *seen) {
    GPtrArray *names = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(leading_keys); i++)
        for (guint s = 0; s < study->sections->len; s++)
            if (section_key(study->sections->pdata[s], leading_keys[i]))
                add_name(names, seen, leading_keys[i]);
    for (guint s = 0; s < study->sections->len; s++) {
        const struct section *section = study->sections->pdata[s];
        for (guint k = 0; k < section->experiment->columns->len; k++) {
            const struct column *key = section->experiment->columns->pdata[k];
            if (role_identifies(key->role) && !is_coordinate(key->name))
                add_name(names, seen, key->name);
        }
    }
    return names;
}

/* Its notes and what it measured without coordinates: medians of numbers, the newest of texts. */
static struct record *measured_of(const struct entry *entry) {
    const struct point *point = entry->point;
    struct record *measured = record_create();
    for (guint i = 0; i < point->launches->len; i++) {
        const struct launch *launch = point->launches->pdata[i];
        if (launch->status == STATUS_OK)
            record_merge(measured, launch->notes);
    }
    for (size_t i = 0; i < record_size(measured); i++) {
        const double median = entry_note_median(entry, record_name_at(measured, i));
        if (!isnan(median))
            record_set_real(measured, record_name_at(measured, i), median);
    }
    for (guint i = 0; i < point->measurements->len; i++) {
        const struct measurement *each = point->measurements->pdata[i];
        if (each->at || g_str_equal(each->metric, METRIC_TIME) ||
            g_str_equal(each->metric, METRIC_WORK))
            continue;
        const bool clash = record_get(measured, each->metric) && point_defines(point, each->metric);
        g_autofree char *name = g_strconcat(clash ? "metric." : "", each->metric, NULL);
        record_set_real(measured, name, measurement_estimate(each).median);
    }
    return measured;
}

static void add_names(GPtrArray *names, GHashTable *seen, const struct record *record) {
    for (size_t i = 0; i < record_size(record); i++)
        add_name(names, seen, g_intern_string(record_name_at(record, i)));
}

/* A user's column that has the name of a fixed one, or of a key before it, gets a prefix. */
static void add_headers(GString *out, const GPtrArray *names, const char *const *fixed,
                        GHashTable *keys, const char *prefix) {
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        bool clash = g_strv_contains(fixed, name) || g_str_equal(name, "experiment") ||
                     (keys && g_hash_table_contains(keys, name));
        g_autofree char *header = g_strconcat(clash ? prefix : "", name, NULL);
        csv_add_guarded(out, header);
    }
}

static void add_fixed_headers(GString *out, const char *const *names) {
    while (*names)
        csv_add(out, *names++);
}

static void add_fields(GString *out, const GPtrArray *names, const struct record *record) {
    for (guint i = 0; i < names->len; i++)
        csv_add_guarded(out, record_get(record, names->pdata[i]));
}

static void add_keys(GString *out, const GPtrArray *keys, const struct entry *entry) {
    csv_add_guarded(out, entry->section->experiment->name);
    for (guint i = 0; i < keys->len; i++) {
        const struct column *key = section_key(entry->section, keys->pdata[i]);
        csv_add_guarded(out,
                        key && role_identifies(key->role) ? entry_key(entry, key->name) : NULL);
    }
}

/* From a point to the entry with its speed-up. That is in its first experiment, unless it is its
 * own base there and has a real one in a later. A table has a speed-up in each row, and none here.
 */
static GHashTable *find_scaled(const struct study *study) {
    GHashTable *scaled = g_hash_table_new(NULL, NULL);
    for (guint s = 0; s < study->sections->len; s++) {
        const struct view *view = ((const struct section *)study->sections->pdata[s])->objective;
        for (guint i = 0; i < view->measured->len; i++) {
            struct entry *entry = view->measured->pdata[i];
            const struct entry *known = g_hash_table_lookup(scaled, entry->point);
            if (!entry->at && (!known || (known->base_kind == BASE_FEWEST_CORES &&
                                          known->base == known && entry->base != entry)))
                g_hash_table_insert(scaled, (struct point *)entry->point, entry);
        }
    }
    return scaled;
}

GString *summary_to_csv(const struct study *study) {
    g_autoptr(GHashTable) seen_keys = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL), scaled = find_scaled(study);
    g_autoptr(GPtrArray) keys = key_names(study, seen_keys), names = g_ptr_array_new();
    g_autoptr(GPtrArray) measured = g_ptr_array_new_with_free_func((GDestroyNotify)record_destroy);
    for (guint i = 0; i < study->points->len; i++) {
        g_ptr_array_add(measured, measured_of(study->points->pdata[i]));
        add_names(names, seen, measured->pdata[i]);
    }
    GString *out = g_string_new("experiment,");
    add_headers(out, keys, results, NULL, "param.");
    add_fixed_headers(out, results);
    add_headers(out, names, results, seen_keys, "metric.");
    csv_end_row(out);

    for (guint i = 0; i < study->points->len; i++) {
        const struct entry *entry = study->points->pdata[i];
        const struct entry *with_base = g_hash_table_lookup(scaled, entry->point);
        add_keys(out, keys, entry);
        add_results(out, entry, with_base ? with_base : entry);
        add_fields(out, names, measured->pdata[i]);
        csv_end_row(out);
    }
    return out;
}

static GPtrArray *coordinate_names(const struct study *study) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    GPtrArray *names = g_ptr_array_new();
    for (guint i = 0; i < study->points->len; i++) {
        const struct point *point = ((const struct entry *)study->points->pdata[i])->point;
        for (guint m = 0; m < point->measurements->len; m++) {
            const char *at = ((const struct measurement *)point->measurements->pdata[m])->at;
            g_autoptr(Record) coordinates = at ? coordinates_record(at) : NULL;
            if (coordinates)
                add_names(names, seen, coordinates);
        }
    }
    return names;
}

static void add_measurement(GString *out, const struct section *section,
                            const struct measurement *measurement) {
    const struct metric *metric = experiment_metric(section->experiment, measurement->metric);
    const struct estimate estimate = measurement_estimate(measurement);
    csv_add_guarded(out, metric->name);
    csv_add_guarded(out, metric->unit);
    csv_add(out, better_name(metric->better));
    csv_add_count(out, measurement->samples->len);
    csv_add_real(out, estimate.median);
    csv_add_real(out, estimate.low);
    csv_add_real(out, estimate.high);
}

GString *metrics_to_csv(const struct study *study) {
    static const char *const fixed[] = {"metric", "unit",   "better",  "samples",
                                        "median", "ci_low", "ci_high", NULL};
    g_autoptr(GHashTable) seen_keys = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) keys = key_names(study, seen_keys), names = coordinate_names(study);
    /* A coordinate called `size` needs no prefix if no point sets that key. */
    for (guint n = 0; n < names->len; n++) {
        bool is_set = false;
        for (guint i = 0; i < study->points->len && !is_set; i++)
            is_set = entry_key(study->points->pdata[i], names->pdata[n]);
        if (!is_set && keys_remove(keys, names->pdata[n]))
            g_hash_table_remove(seen_keys, names->pdata[n]);
    }
    GString *out = g_string_new("experiment,");
    add_headers(out, keys, fixed, NULL, "param.");
    add_headers(out, names, fixed, seen_keys, COORDINATE_PREFIX);
    add_fixed_headers(out, fixed);
    csv_end_row(out);

    for (guint i = 0; i < study->points->len; i++) {
        const struct entry *entry = study->points->pdata[i];
        g_autoptr(GString) start = g_string_new(NULL);
        add_keys(start, keys, entry);
        for (guint m = 0; m < entry->point->measurements->len; m++) {
            const struct measurement *each = entry->point->measurements->pdata[m];
            g_autoptr(Record) coordinates = coordinates_record(each->at);
            g_string_append(out, start->str);
            add_fields(out, names, coordinates);
            add_measurement(out, entry->section, each);
            csv_end_row(out);
        }
    }
    return out;
}

GString *calls_to_csv(const struct study *study) {
    static const char *const fixed[] = {"function", "site", "calls", "seconds", "bytes", NULL};
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) keys = key_names(study, seen);
    GString *out = g_string_new("experiment,");
    add_headers(out, keys, fixed, NULL, "param.");
    add_fixed_headers(out, fixed);
    csv_end_row(out);
    for (guint i = 0; i < study->points->len; i++) {
        const struct entry *entry = study->points->pdata[i];
        g_autoptr(GArray) sites = profile_sites(entry->point);
        for (guint s = 0; s < sites->len; s++) {
            const struct call_site *site = &g_array_index(sites, struct call_site, s);
            add_keys(out, keys, entry);
            csv_add_guarded(out, site->function);
            csv_add_guarded(out, site->site);
            csv_add_real(out, site->calls);
            csv_add_real(out, site->seconds);
            csv_add_real(out, site->bytes);
            csv_end_row(out);
        }
    }
    return out;
}
