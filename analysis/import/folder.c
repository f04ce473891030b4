/* A results folder's points as a study's entries. */
#include "analysis/import/import.h"
#include "common/error.h"
#include "common/number.h"

#include <math.h>

static void add_keys(struct section *section, const struct experiment *experiment,
                     const char *source) {
    for (guint i = 0; i < experiment->columns->len; i++) {
        const struct column *column = experiment->columns->pdata[i];
        struct key *key = section_add_key(section, column->name, column->role, column->unit);
        key->grows |= column->grows;
    }
    for (guint i = 2; i < experiment->metrics->len; i++) {
        const struct metric *metric = &g_array_index(experiment->metrics, struct metric, i);
        section_add_key(section, metric->name, ROLE_METRIC, metric->unit)->charted |=
            metric->charted;
    }
    const char *work_unit = experiment_metric(experiment, METRIC_WORK)->unit;
    if (source)
        section_add_key(section, "source", ROLE_METHOD, NULL)->requested = true;
    if (!section->work_unit && *work_unit)
        section->work_unit = g_strdup(work_unit);
}

static void set_values(struct entry *entry, const struct point *point, const char *source) {
    struct section *section = entry->section;
    for (guint k = 0; k < section->keys->len; k++) {
        struct key *key = section->keys->pdata[k];
        const char *value =
            role_identifies(key->role) ? record_get(point->values, key->name) : NULL;
        if (value && *value)
            record_set(entry->values, key->name, value);
        key->requested |= value && record_get(point->request, key->name);
    }
    if (source)
        record_set(entry->values, "source", source);
}

static void set_facts(struct entry *entry, const struct point *point) {
    for (guint i = 0; i < point->launches->len; i++) {
        const struct launch *launch = point->launches->pdata[i];
        if (launch->status == STATUS_OK)
            record_merge(entry->facts, launch->notes);
    }
    for (guint i = 0; i < point->measurements->len; i++) {
        const struct measurement *each = point->measurements->pdata[i];
        g_autoptr(GArray) all = measurement_values(each);
        if (!each->at && !g_str_equal(each->metric, METRIC_TIME) &&
            !g_str_equal(each->metric, METRIC_WORK))
            record_set_real(entry->facts, each->metric, sampling_median(doubles_of(all), all->len));
    }
}

static void set_outcome(struct entry *entry, const struct point *point, const char *folder) {
    g_autoptr(GArray) work = measurement_values(point_measurement(point, METRIC_WORK, NULL));
    for (guint i = 0; i < point->launches->len; i++) {
        const struct launch *launch = point->launches->pdata[i];
        entry->failed_launches +=
            launch->status == STATUS_FAILED || launch->status == STATUS_TIMEOUT;
        if (launch->status == STATUS_OK && launch->checksum && !entry->checksum)
            entry->checksum = g_strdup(launch->checksum);
    }
    entry->work = sampling_median(doubles_of(work), work->len);

    const struct launch *last = point_last_launch(point);
    entry->status = point_status(point);
    entry->unfinished =
        entry->status == STATUS_OK && last->status != STATUS_SKIPPED && !point_is_finished(point);
    if (last && entry->status != STATUS_OK) {
        entry->cause = g_strdup(last->cause);
        entry->log = last->log ? g_build_filename(folder, last->log, NULL) : NULL;
    }
}

static void fill(struct entry *entry, const struct point *point, const struct results *results,
                 const char *source) {
    const char *parallel = record_get(point->values, "parallel");
    if (parallel)
        parallel_from_name(parallel, &entry->parallel);
    g_array_unref(entry->samples);
    entry->samples = measurement_values(point_measurement(point, METRIC_TIME, NULL));
    entry->problem = g_strdup(point->problem);
    entry->output = results_output_folder(results, point);
    entry->baseline = g_strdup(record_get(point->values, "baseline"));
    entry->precision = record_real(point->values, "precision");
    entry->exact = !record_get(point->values, "tolerance");
    set_values(entry, point, source);
    set_facts(entry, point);
    set_outcome(entry, point, source ? results->folder : "");
}

void import_results(struct study *study, const struct results *results, const char *source) {
    g_autoptr(GHashTable) originals = g_hash_table_new(NULL, NULL);
    g_ptr_array_add(study->sources, g_strdup(results->folder));
    for (guint e = 0; e < results->experiments->len; e++) {
        const struct experiment *experiment = results->experiments->pdata[e];
        struct section *sections[2] = {NULL, NULL};
        for (guint i = 0; i < experiment->points->len; i++) {
            struct point *point = experiment->points->pdata[i];
            bool weak = record_is(point->values, "scaling", "weak");
            if (!sections[weak]) {
                sections[weak] = study_section(study, experiment->name, experiment->workload, weak);
                add_keys(sections[weak], experiment, source);
            }
            struct entry *original = g_hash_table_lookup(originals, point);
            struct entry *entry = study_add_entry(study, sections[weak], original);
            if (!original)
                g_hash_table_insert(originals, point, entry);
            fill(entry, point, results, source);
        }
    }
    for (guint i = 0; i < results->runs->len; i++) {
        struct record *run = record_copy(results->runs->pdata[i]);
        record_set(run, "folder", results->folder);
        g_ptr_array_add(study->runs, run);
    }
}

static char *last_part(const char *path) {
    if (g_str_equal(path, "-"))
        return g_strdup("stdin");
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    char *name = g_path_get_basename(whole);
    if (g_str_has_suffix(name, ".csv"))
        name[strlen(name) - strlen(".csv")] = '\0';
    return name;
}

char *import_source_name(const char *const *paths, size_t index) {
    g_autofree char *name = last_part(paths[index]);
    for (size_t i = 0; paths[i]; i++) {
        g_autofree char *other = last_part(paths[i]);
        if (i != index && g_str_equal(name, other))
            return g_utf8_make_valid(paths[index], -1);
    }
    return g_utf8_make_valid(name, -1);
}

bool import_csv(struct study *study, const char *path, char *text, const char *source,
                const struct import_options *options, GError **error) {
    g_autoptr(Results) results = import_text(path, text, options, study->notes, error);
    if (results)
        import_results(study, results, source);
    return results != NULL;
}

bool import_paths(struct study *study, const char *const *paths,
                  const struct import_options *options, GError **error) {
    for (size_t i = 0; paths[i]; i++) {
        for (size_t earlier = 0; earlier < i; earlier++)
            if (g_str_equal(paths[earlier], paths[i]))
                return bad_input(error, "%s is named twice", paths[i]);
        g_autofree char *source = paths[1] ? import_source_name(paths, i) : NULL;
        g_autoptr(Results) results = import_path(paths[i], options, study->notes, error);
        if (!results)
            return false;
        import_results(study, results, source);
    }
    return true;
}
