/* The CSV files of a report. They have a row for every point, so each is flushed as it grows. */
#include "analysis/report/csv_files.h"

#include "analysis/study/axes.h"
#include "analysis/study/breakdown.h"
#include "analysis/study/functions.h"
#include "analysis/study/hosts.h"
#include "analysis/study/predictions.h"
#include "analysis/study/prices.h"
#include "common/table/writers.h"

#include <gsl/gsl_statistics_double.h>

static const char *const leading_keys[] = {
    KEY_NAME(workload), KEY_NAME(variant), KEY_NAME(label), SIZE_KEY,         STEPS_KEY,
    KEY_NAME(nodes),    KEY_NAME(cores),   KEY_NAME(ranks), KEY_NAME(threads)};

static void add_name(GPtrArray *names, GHashTable *seen, const char *name) {
    if (g_hash_table_add(seen, (char *)name))
        g_ptr_array_add(names, (char *)name);
}

static void add_names(GPtrArray *names, GHashTable *seen, const struct record *record) {
    for (size_t i = 0; i < record_size(record); i++)
        add_name(names, seen, g_intern_string(record_name_at(record, i)));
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

static bool has_name(const struct table_column *columns, const char *name) {
    for (; columns->name; columns++)
        if (g_str_equal(columns->name, name) || g_strcmp0(columns->low_name, name) == 0 ||
            g_strcmp0(columns->high_name, name) == 0)
            return true;
    return false;
}

/* A user's column that has the name of a fixed one, or of a key before it, gets a prefix. */
static void add_user_columns(struct table *table, const GPtrArray *names,
                             const struct table_column *fixed, GHashTable *keys,
                             const char *prefix) {
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        const bool clash = has_name(fixed, name) || g_str_equal(name, "experiment") ||
                           (keys && g_hash_table_contains(keys, name));
        g_autofree char *prefixed = g_strconcat(clash ? prefix : "", name, NULL);
        table_add_column(table, prefixed, NULL);
    }
}

/* With the columns that say which point a row is about. */
static struct table *point_table(const GPtrArray *keys, const struct table_column *fixed) {
    struct table *table = table_create(NULL, NULL);
    table_add_column(table, "experiment", NULL);
    add_user_columns(table, keys, fixed, NULL, "param.");
    return table;
}

/* An entry's cells in those columns, for all its rows. */
static GArray *point_cells(const GPtrArray *keys, const struct entry *entry) {
    GArray *cells = g_array_sized_new(false, false, sizeof(struct cell), keys->len + 1);
    struct cell cell = cell_text(entry->section->experiment->name);
    g_array_append_val(cells, cell);
    for (guint i = 0; i < keys->len; i++) {
        const struct column *key = section_key(entry->section, keys->pdata[i]);
        cell = cell_text(key && role_identifies(key->role) ? entry_key(entry, key->name) : NULL);
        g_array_append_val(cells, cell);
    }
    return cells;
}

static void add_cells(struct table *table, const GArray *cells) {
    for (guint i = 0; i < cells->len; i++)
        table_add(table, g_array_index(cells, struct cell, i));
}

static void add_fields(struct table *table, const GPtrArray *names, const struct record *record) {
    for (guint i = 0; i < names->len; i++)
        table_add_text(table, record_get(record, names->pdata[i]));
}

static const struct table_column summary_columns[] = {
    {.name = "samples"},      {.name = "median", .low_name = "ci_low", .high_name = "ci_high"},
    {.name = "mean"},         {.name = "min"},
    {.name = "max"},          {.name = "rate"},
    {.name = "speedup"},      {.name = "efficiency"},
    {.name = "base_cores"},   {.name = "base_seconds"},
    {.name = "status"},       {.name = "speedup_low"},
    {.name = "speedup_high"}, {.name = "serial_fraction"},
    {.name = "base"},         {.name = "work"},
    {.name = "checksum"},     {.name = "caveats"},
    {.name = "adjusted"},     {0}};

static struct cell finite_cell(enum cell_kind kind, double value) {
    return isfinite(value) ? cell_number(kind, value) : EMPTY_CELL;
}

/* `scaled` is the point's entry that has its speed-up. */
static void add_summary(struct table *table, const struct entry *entry,
                        const struct entry *scaled) {
    static const char *const base_kinds[] = {
        [BASE_SERIAL] = "serial", [BASE_FEWEST_CORES] = "fewest_cores", [BASE_CHOSEN] = "baseline"};
    const struct entry *base = scaled->base;
    const struct measurement *measured = point_measurement(entry->point, METRIC_TIME, NULL);
    g_autoptr(GArray) array = measurement_values(measured);
    const double *times = doubles_of(array);
    const size_t count = array->len;
    g_autofree char *caveats = entry_caveats(entry);

    table_add(table,
              cell_count(count ? count : entry_sample_count(entry, point_objective(entry->point))));
    table_add(table, cell_estimate(CELL_QUANTITY, entry_estimate_of(entry, measured), "s"));
    table_add(table, finite_cell(CELL_DURATION, count ? gsl_stats_mean(times, 1, count) : NAN));
    table_add(table, finite_cell(CELL_DURATION, count ? gsl_stats_min(times, 1, count) : NAN));
    table_add(table, finite_cell(CELL_DURATION, count ? gsl_stats_max(times, 1, count) : NAN));
    table_add(table, finite_cell(CELL_PREFIXED, entry_rate(entry).median));
    table_add(table, finite_cell(CELL_REAL, scaled->speedup.median));
    table_add(table, finite_cell(CELL_SHARE, scaled->efficiency.median));
    table_add(table, finite_cell(CELL_WHOLE, base ? entry_cpu_cores(base) : NAN));
    table_add(table,
              finite_cell(CELL_DURATION, base ? entry_estimate(base, METRIC_TIME).median : NAN));
    table_add_text(table, status_name(entry_status(entry)));
    table_add(table, finite_cell(CELL_REAL, scaled->speedup.low));
    table_add(table, finite_cell(CELL_REAL, scaled->speedup.high));
    table_add(table, finite_cell(CELL_SHARE, scaled->serial_fraction));
    table_add_text(table, base_kinds[scaled->base_kind]);
    table_add(table, cell_real(entry_estimate(entry, METRIC_WORK).median));
    table_add_text(table, point_checksum(entry->point));
    table_add_text(table, caveats);
    table_add(table, cell_quantity(entry_adjusted(entry, measured).median, "s"));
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
    if (point_has_hosts(point)) { /* these are of one host only */
        record_unset(measured, HOST_NOTE);
        record_unset(measured, "placement");
    }
    for (size_t i = 0; i < record_size(measured); i++) {
        const double median = entry_note_median(entry, record_name_at(measured, i));
        if (!isnan(median))
            record_set_real(measured, record_name_at(measured, i), median);
    }
    g_autoptr(GPtrArray) measurements = entry_measurements(entry);
    for (guint i = 0; i < measurements->len; i++) {
        const struct measurement *each = measurements->pdata[i];
        if (each->at || g_str_equal(each->metric, METRIC_TIME) ||
            g_str_equal(each->metric, METRIC_WORK))
            continue;
        const bool clash = record_get(measured, each->metric) && point_defines(point, each->metric);
        g_autofree char *name = g_strconcat(clash ? "metric." : "", each->metric, NULL);
        record_set_real(measured, name, measurement_estimate(each).median);
    }
    return measured;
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
    g_autoptr(Table) table = point_table(keys, summary_columns);
    table_add_columns(table, summary_columns);
    add_user_columns(table, names, summary_columns, seen_keys, "metric.");

    GString *out = g_string_new(NULL);
    table_flush_csv(table, out);
    for (guint i = 0; i < study->points->len; i++) {
        const struct entry *entry = study->points->pdata[i];
        const struct entry *with_base = g_hash_table_lookup(scaled, entry->point);
        g_autoptr(GArray) start = point_cells(keys, entry);
        add_cells(table, start);
        add_summary(table, entry, with_base ? with_base : entry);
        add_fields(table, names, measured->pdata[i]);
        table_flush_csv(table, out);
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

static void add_measurement(struct table *table, const struct entry *entry,
                            const struct measurement *measurement) {
    const struct metric *metric =
        experiment_metric(entry->section->experiment, measurement->metric);
    table_add_text(table, metric->name);
    table_add_text(table, metric->unit);
    table_add_text(table, better_name(metric->better));
    table_add(table, cell_count(measurement->samples->len));
    table_add(table,
              cell_estimate(CELL_QUANTITY, entry_estimate_of(entry, measurement), metric->unit));
    table_add(table, cell_quantity(entry_adjusted(entry, measurement).median, metric->unit));
}

/* A row for each point, coordinate and metric. */
static GString *metrics_to_csv(const struct study *study) {
    static const struct table_column fixed[] = {
        {.name = "metric"},
        {.name = "unit"},
        {.name = "better"},
        {.name = "samples"},
        {.name = "median", .low_name = "ci_low", .high_name = "ci_high"},
        {.name = "adjusted"},
        {0}};
    g_autoptr(GHashTable) seen_keys = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) keys = key_names(study, seen_keys), names = coordinate_names(study);
    /* A coordinate called `size` needs no prefix if no point sets that key. */
    for (guint n = 0; n < names->len; n++) {
        bool is_set = false;
        for (guint i = 0; i < study->points->len && !is_set; i++)
            is_set = entry_key(study->points->pdata[i], names->pdata[n]);
        if (!is_set && names_remove(keys, names->pdata[n]))
            g_hash_table_remove(seen_keys, names->pdata[n]);
    }
    g_autoptr(Table) table = point_table(keys, fixed);
    add_user_columns(table, names, fixed, seen_keys, COORDINATE_PREFIX);
    table_add_columns(table, fixed);

    GString *out = g_string_new(NULL);
    table_flush_csv(table, out);
    for (guint i = 0; i < study->points->len; i++) {
        const struct entry *entry = study->points->pdata[i];
        g_autoptr(GArray) start = point_cells(keys, entry);
        g_autoptr(GPtrArray) measurements = entry_measurements(entry);
        for (guint m = 0; m < measurements->len; m++) {
            const struct measurement *each = measurements->pdata[m];
            g_autoptr(Record) coordinates = coordinates_record(each->at);
            add_cells(table, start);
            add_fields(table, names, coordinates);
            add_measurement(table, entry, each);
            table_flush_csv(table, out);
        }
    }
    return out;
}

/* A row for each point and place from which it called MPI or opened a parallel region. */
static GString *calls_to_csv(const struct study *study) {
    static const struct table_column fixed[] = {{.name = "function"}, {.name = "site"},
                                                {.name = "calls"},    {.name = "seconds"},
                                                {.name = "bytes"},    {0}};
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) keys = key_names(study, seen);
    g_autoptr(Table) table = point_table(keys, fixed);
    table_add_columns(table, fixed);
    GString *out = NULL;
    for (guint i = 0; i < study->points->len; i++) {
        const struct entry *entry = study->points->pdata[i];
        if (!entry->point->profiles)
            continue;
        g_autoptr(GArray) sites = profile_sites(entry->point, SITES_OF_MPI),
                          regions = profile_sites(entry->point, SITES_OF_REGIONS),
                          start = point_cells(keys, entry);
        g_array_append_vals(sites, regions->data, regions->len);
        for (guint s = 0; s < sites->len; s++) {
            const struct call_site *site = &g_array_index(sites, struct call_site, s);
            add_cells(table, start);
            table_add_text(table, site->function);
            table_add_text(table, site->site);
            table_add(table, cell_number(CELL_WHOLE, site->calls));
            table_add(table, cell_number(CELL_DURATION, site->seconds));
            table_add(table, cell_number(CELL_BYTES, site->bytes));
        }
        out = out ? out : g_string_new(NULL);
        table_flush_csv(table, out);
    }
    return out;
}

static void add_functions(struct table *table, const GPtrArray *keys, const GPtrArray *series,
                          GString *out) {
    for (guint i = 0; i < series->len; i++) {
        g_autoptr(Functions) functions = entry_functions(series->pdata[i], series);
        g_autoptr(GArray) start = point_cells(keys, series->pdata[i]);
        for (guint row = 0; row < functions->costs->len; row++) {
            const struct function_cost *cost = function_at(functions, row);
            add_cells(table, start);
            table_add_text(table, cost->function);
            table_add_text(table, cost->file);
            table_add(table, cell_real(cost->seconds));
            table_add(table, cell_share(function_share(functions, cost)));
            table_add(table, cell_real(cost->lost));
        }
        table_flush_csv(table, out);
    }
}

/* A row for each profiled point and function. A point has rows in each of its experiments, since
 * its base may differ among them. */
static GString *functions_to_csv(const struct study *study) {
    static const struct table_column fixed[] = {{.name = "function"},          {.name = "file"},
                                                {.name = "core_seconds"},      {.name = "share"},
                                                {.name = "lost_core_seconds"}, {0}};
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) keys = key_names(study, seen);
    g_autoptr(Table) table = point_table(keys, fixed);
    table_add_columns(table, fixed);
    GString *out = NULL;
    for (guint s = 0; s < study->sections->len; s++) {
        g_autoptr(GPtrArray) all = section_function_series(study->sections->pdata[s]);
        for (guint i = 0; i < all->len; i++) {
            out = out ? out : g_string_new(NULL);
            add_functions(table, keys, all->pdata[i], out);
        }
    }
    return out;
}

static void add_outliers(struct table *table, const GPtrArray *keys, const GPtrArray *coordinates,
                         const struct view *view) {
    g_autoptr(GArray) values = view_host_values(view);
    for (guint i = 0; i < values->len; i++) {
        const struct host_value *value = &g_array_index(values, struct host_value, i);
        if (!value->stands_out)
            continue;
        g_autoptr(GArray) start = point_cells(keys, value->entry);
        g_autoptr(Record) row = coordinates_record(value->entry->at);
        add_cells(table, start);
        add_fields(table, coordinates, row);
        table_add_text(table, value->host);
        table_add_text(table, view->metric->name);
        table_add(table, cell_real(value->entry->value.median));
        table_add(table, cell_real(value->typical));
        table_add(table, cell_real(value->ratio));
    }
}

/* A row for each host or pair that stands out, in each metric. */
static GString *outliers_to_csv(const struct study *study) {
    static const struct table_column fixed[] = {{.name = "host"},   {.name = "metric"},
                                                {.name = "median"}, {.name = "typical"},
                                                {.name = "ratio"},  {0}};
    g_autoptr(GPtrArray) views = g_ptr_array_new();
    for (guint s = 0; s < study->sections->len; s++) {
        const GPtrArray *own = ((const struct section *)study->sections->pdata[s])->views;
        for (guint v = 0; v < own->len; v++)
            if (view_host_key(own->pdata[v]))
                g_ptr_array_add(views, own->pdata[v]);
    }
    if (!views->len)
        return NULL;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) keys = key_names(study, seen), coordinates = coordinate_names(study);
    for (guint v = 0; v < views->len; v++) {
        const char *key = view_host_key(views->pdata[v]);
        names_remove(is_coordinate(key) ? coordinates : keys,
                     is_coordinate(key) ? key_short_name(key) : key);
    }
    g_autoptr(Table) table = point_table(keys, fixed);
    add_user_columns(table, coordinates, fixed, seen, COORDINATE_PREFIX);
    table_add_columns(table, fixed);
    for (guint v = 0; v < views->len; v++)
        add_outliers(table, keys, coordinates, views->pdata[v]);
    GString *out = g_string_new(NULL);
    table_flush_csv(table, out);
    return out;
}

/* Sets in `names` each key that any prediction has. A coordinate goes without its prefix if no
 * other column has that name. */
static struct table *forecast_columns(const struct study *study, struct record *names) {
    static const struct table_column fixed[] = {
        {.name = "metric"},
        {.name = "median", .low_name = "low", .high_name = "high"},
        {.name = "model"},
        {.name = "note"},
        {0}};
    for (guint s = 0; s < study->sections->len; s++) {
        const GPtrArray *all = ((const struct section *)study->sections->pdata[s])->predictions;
        for (guint i = 0; i < all->len; i++)
            record_merge(names, ((const struct prediction *)all->pdata[i])->keys);
    }
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    for (size_t k = 0; k < record_size(names); k++) {
        const char *name = record_name_at(names, k), *plain = key_short_name(name);
        const bool is_free =
            is_coordinate(name) && !has_name(fixed, plain) && !record_get(names, plain);
        g_ptr_array_add(keys, (char *)(is_free ? plain : name));
    }
    struct table *table = point_table(keys, fixed);
    table_add_columns(table, fixed);
    return table;
}

/* A row for each answer to --forecast. */
static GString *forecast_to_csv(const struct study *study) {
    g_autoptr(Record) names = record_create();
    g_autoptr(Table) table = forecast_columns(study, names);
    GString *out = NULL;
    for (guint s = 0; s < study->sections->len; s++) {
        const struct section *section = study->sections->pdata[s];
        const struct metric *metric = section->objective->metric;
        for (guint i = 0; i < section->predictions->len; i++) {
            const struct prediction *prediction = section->predictions->pdata[i];
            table_add_text(table, section->experiment->name);
            for (size_t k = 0; k < record_size(names); k++)
                table_add_text(table, record_get(prediction->keys, record_name_at(names, k)));
            table_add_text(table, metric->name);
            table_add(table, cell_estimate(CELL_QUANTITY, prediction->value, metric->unit));
            table_add_text(table, prediction->model);
            table_add_text(table, prediction->note);
            out = out ? out : g_string_new(NULL);
            table_flush_csv(table, out);
        }
    }
    return out;
}

static void add_prices(struct table *table, const GPtrArray *keys, const struct section *section,
                       const struct production *production, bool has_gpus) {
    g_autoptr(GHashTable) chosen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) all = view_series(section->objective, section->processors);
    for (guint i = 0; i < all->len; i++)
        g_hash_table_add(chosen, (struct entry *)series_choice(all->pdata[i], production));
    for (guint i = 0; i < section->objective->entries->len; i++) {
        const struct entry *entry = section->objective->entries->pdata[i];
        const struct price price = price_of(entry, production);
        g_autoptr(GArray) start = point_cells(keys, entry);
        add_cells(table, start);
        table_add(table, finite_cell(CELL_SHARE, price.efficiency));
        table_add(table, cell_real(price.hours.median));
        table_add(table, cell_estimate(CELL_REAL, price_in(&price, UNIT_NODES), NULL));
        table_add(table, cell_flag(g_hash_table_contains(chosen, entry)));
        if (has_gpus)
            table_add(table, cell_real(price_in(&price, UNIT_GPUS).median));
    }
}

/* A row for each point of the sections that --production can price. */
static GString *proposal_to_csv(const struct study *study) {
    if (study->production.factor == 0)
        return NULL;
    bool has_gpus = false;
    for (guint i = 0; i < study->points->len; i++)
        has_gpus |= price_of(study->points->pdata[i], &study->production).counts[UNIT_GPUS] > 0;
    const struct table_column fixed[] = {
        {.name = "efficiency"},
        {.name = "hours"},
        {.name = "node_hours", .low_name = "node_hours_low", .high_name = "node_hours_high"},
        {.name = "chosen"},
        {.name = has_gpus ? "gpu_hours" : NULL},
        {0}};
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) keys = key_names(study, seen);
    g_autoptr(Table) table = point_table(keys, fixed);
    table_add_columns(table, fixed);
    GString *out = g_string_new(NULL);
    for (guint s = 0; s < study->sections->len; s++)
        if (!price_obstacle(study->sections->pdata[s]))
            add_prices(table, keys, study->sections->pdata[s], &study->production, has_gpus);
    table_flush_csv(table, out);
    return out;
}

const struct csv_file csv_files[] = {
    {"proposal.csv", proposal_to_csv, "experiment,.*,node_hours_low,node_hours_high,chosen\\b",
     true},
    {"calls.csv", calls_to_csv, "experiment,.*,function,site,calls,seconds,bytes\\n", true},
    {"functions.csv", functions_to_csv, "experiment,.*,core_seconds,share,lost_core_seconds\\n",
     true},
    {"outliers.csv", outliers_to_csv, "experiment,(.*,)?host,metric,median,typical,ratio\\n", true},
    {"forecast.csv", forecast_to_csv, "experiment,.*,metric,median,low,high,model,note\\n", true},
    {"summary.csv", summary_to_csv, "(?s)experiment,.*?,rate,speedup,efficiency,base_cores,",
     false},
    {"metrics.csv", metrics_to_csv,
     "(?s)experiment,.*?,better,samples,median,ci_low,ci_high(,adjusted)?\\n", false},
    {0},
};
