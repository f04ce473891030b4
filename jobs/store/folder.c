/* A results folder that is open for writing. */
#include "jobs/store/folder.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/error.h"
#include "common/files.h"
#include "common/model/groups.h"
#include "common/reading/rules.h"
#include "common/results/results.h"
#include "common/text.h"

static bool check_unused(const char *path, GError **error) {
    static const char *const ours[] = {
        "timings.csv", "summary.csv",    "report.html",   "report.md",
        "charts",      "tables",         "jobs",          "logs",
        "output",      RESULTS_JOURNALS, "evidence",      "readings.csv",
        "kept-inputs", "catalogue.csv",  "manifests.csv", "pins.csv"};
    for (size_t i = 0; i < G_N_ELEMENTS(ours); i++) {
        g_autofree char *entry = g_build_filename(path, ours[i], NULL);
        if (files_exist(entry) && !results_exist(path))
            return bad_input(error,
                             "%s is no results folder, yet holds %s, which Shoal would "
                             "overwrite; choose another with -o",
                             path, ours[i]);
    }
    return true;
}

struct folder *folder_open(const char *path, GError **error) {
    const bool is_new = !results_exist(path);
    if (!(is_new ? check_unused(path, error) && files_make_folder(path, error)
                 : results_check_format(path, error)))
        return NULL;
    g_autoptr(Folder) folder = g_new0(struct folder, 1);
    folder->path = realpath(path, NULL);
    if (!(folder->locks = locks_open(folder->path ? folder->path : path, error)))
        return NULL;
    if (!locks_try_shared(folder->locks, LOCK_IN_USE)) {
        unfinished(error, "another command is setting %s aside; try again", path);
        return NULL;
    }
    return !is_new || results_mark(path, error) ? g_steal_pointer(&folder) : NULL;
}

void folder_close(struct folder *folder) {
    if (!folder)
        return;
    results_destroy(folder->results);
    locks_close(folder->locks);
    free(folder->path);
    g_free(folder);
}

bool folder_check(const struct folder *folder, GError **error) {
    return locks_are_in_place(folder->locks) ||
           unfinished(error,
                      "%s was deleted, moved or replaced during the run, so nothing more can be "
                      "stored there. The same command measures what is missing.",
                      folder->path);
}

bool folder_load(struct folder *folder, GError **error) {
    results_destroy(folder->results);
    return (folder->results = results_load(folder->path, error));
}

static struct point *merge_point(struct results *stored, const struct point *planned) {
    struct point *point = g_hash_table_lookup(stored->by_id, planned->id);
    if (!point) {
        point = point_create(NULL);
        memcpy(point->id, planned->id, sizeof point->id);
        results_add_point(stored, point);
    }
    memcpy(point->problem, planned->problem, sizeof point->problem);
    keys_clear(&point->keys);
    record_destroy(point->request);
    point->keys = keys_copy(&planned->keys);
    point->request = record_copy(planned->request);
    point->is_unchanged = planned->is_unchanged;
    for (const GSList *attempt = planned->accepted; attempt; attempt = attempt->next)
        point_accept(point, GPOINTER_TO_UINT(attempt->data));
    return point;
}

static struct experiment *find_or_add(struct results *stored, const struct experiment *planned) {
    for (guint i = 0; i < stored->experiments->len; i++) {
        struct experiment *experiment = stored->experiments->pdata[i];
        if (g_ascii_strcasecmp(experiment->name, planned->name) == 0 &&
            strcmp(experiment->workload, planned->workload) == 0)
            return experiment;
    }
    struct experiment *experiment = experiment_create(planned->name, planned->workload, NULL);
    g_ptr_array_add(stored->experiments, experiment);
    return experiment;
}

static void merge_experiment(struct results *stored, const struct experiment *planned) {
    struct experiment *experiment = find_or_add(stored, planned);
    for (guint i = 0; i < planned->columns->len; i++) {
        const struct column *given = planned->columns->pdata[i];
        struct column *column =
            experiment_set_column(experiment, given->name, given->role, given->unit);
        column->grows = given->grows;
    }
    for (guint i = 0; i < planned->metrics->len; i++)
        experiment_set_metric(experiment, g_array_index(planned->metrics, struct metric, i));
    g_autoptr(GHashTable) members = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < experiment->points->len; i++)
        g_hash_table_add(members, experiment->points->pdata[i]);
    for (guint i = 0; i < planned->points->len; i++) {
        const struct point *twin = planned->points->pdata[i];
        struct point *point = g_hash_table_lookup(stored->by_id, twin->id);
        if (g_hash_table_add(members, point))
            g_ptr_array_add(experiment->points, point);
    }
}

/* The time and the checksum of one command and label are read in one way, also at the points that
 * this sweep leaves out, or they could not be compared. */
static bool is_shared_rule(const char *key) {
    return rules_include(key, METRIC_TIME) || rules_include(key, "checksum");
}

static void copy_rules(struct point *point, const struct point *model) {
    for (size_t i = record_size(point->request); i-- > 0;) {
        g_autofree char *key = g_strdup(record_name_at(point->request, i));
        if (is_shared_rule(key) && !record_get(model->request, key))
            point_ask(point, key, NULL);
    }
    for (size_t i = 0; i < record_size(model->request); i++)
        if (is_shared_rule(record_name_at(model->request, i)))
            point_ask(point, record_name_at(model->request, i), record_value_at(model->request, i));
}

static bool name_command(GString *name, const void *item, G_GNUC_UNUSED const void *context) {
    const struct point *point = item;
    group_name_add(name, point->experiment->name, point->keys.command);
    group_name_add(name, KEY_NAME(label), point->keys.label);
    return point->keys.command;
}

static void share_rules(struct results *stored, const struct results *plan) {
    g_autoptr(Groups) models = groups_create(plan->points, name_command, NULL);
    g_autoptr(GString) name = g_string_new(NULL);
    for (guint i = 0; i < stored->points->len; i++) {
        struct point *point = stored->points->pdata[i];
        const GPtrArray *alike = name_command(g_string_truncate(name, 0), point, NULL)
                                     ? groups_named(models, name)
                                     : NULL;
        if (alike)
            copy_rules(point, alike->pdata[0]);
    }
}

/* The sweep no longer has this section, but still has all its points. */
static bool was_renamed(const struct experiment *experiment, const struct results *plan,
                        const struct ini *sweep) {
    if (!sweep || ini_section(sweep, experiment->name))
        return false;
    for (guint i = 0; i < experiment->points->len; i++) {
        const struct point *point = experiment->points->pdata[i];
        if (!g_hash_table_contains(plan->by_id, point->id))
            return false;
    }
    return true;
}

/* Returns the plan's points as they now stand in `stored`. No stored point is removed or
 * renumbered; one that is planned again takes the new measuring keys. */
static GPtrArray *merge_plan(struct results *stored, const struct results *plan,
                             const struct ini *sweep) {
    GPtrArray *points = g_ptr_array_sized_new(plan->points->len);
    share_rules(stored, plan);
    for (guint i = 0; i < plan->points->len; i++)
        g_ptr_array_add(points, merge_point(stored, plan->points->pdata[i]));
    for (guint i = 0; i < plan->experiments->len; i++)
        merge_experiment(stored, plan->experiments->pdata[i]);

    /* Backwards, so that each point is left with the first experiment that holds it. */
    for (guint i = stored->experiments->len; i-- > 0;) {
        struct experiment *experiment = stored->experiments->pdata[i];
        if (was_renamed(experiment, plan, sweep)) {
            g_ptr_array_remove_index(stored->experiments, i);
            continue;
        }
        for (guint j = 0; j < experiment->points->len; j++) {
            struct point *point = experiment->points->pdata[j];
            point->experiment = experiment;
        }
    }
    return points;
}

/* An older folder keeps its format while nothing is added, for the sake of its queued jobs. */
static GPtrArray *store_plan(struct results *stored, const struct results *plan,
                             const struct ini *sweep, GError **error) {
    if (!catalogue_read(stored, error))
        return NULL;
    const bool is_older = results_exist(stored->folder) && !results_is_marked(stored->folder);
    g_autoptr(GString) before = is_older ? catalogue_text(stored) : NULL;
    g_autoptr(GPtrArray) points = merge_plan(stored, plan, sweep);
    g_autoptr(GString) after = is_older ? catalogue_text(stored) : NULL;
    const bool is_same = is_older && g_string_equal(before, after);
    return is_same || (results_mark(stored->folder, error) && catalogue_write(stored, error))
               ? g_steal_pointer(&points)
               : NULL;
}

GPtrArray *folder_add_plan(struct folder *folder, const struct results *plan,
                           const struct ini *sweep, GError **error) {
    if (!locks_wait(folder->locks, LOCK_CATALOGUE, error))
        return NULL;
    results_destroy(folder->results);
    folder->results = results_create(folder->path);
    g_autoptr(GPtrArray) points = store_plan(folder->results, plan, sweep, error);
    locks_release(folder->locks, LOCK_CATALOGUE);
    return points && results_read_launches(folder->results, error) ? g_steal_pointer(&points)
                                                                   : NULL;
}

struct results *folder_preview(const char *path, bool is_fresh, const struct results *plan,
                               const struct ini *sweep, GPtrArray **points, GError **error) {
    const bool has_stored = results_exist(path) && !is_fresh;
    g_autoptr(Results) results = results_create(path);
    if (has_stored && !(results_check_format(path, error) && catalogue_read(results, error)))
        return NULL;
    *points = merge_plan(results, plan, sweep);
    return !has_stored || results_read_launches(results, error) ? g_steal_pointer(&results) : NULL;
}

/* Named by its content, so that running a sweep again adds no file. */
const char *folder_keep_sweep(const struct folder *folder, const char *text, GError **error) {
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_MD5, text, -1);
    g_autofree char *name = g_strdup_printf("sweeps/%.8s.ini", hash);
    g_autofree char *path = g_build_filename(folder->path, name, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    return g_file_test(path, G_FILE_TEST_EXISTS) ||
                   (files_make_folder(parent, error) &&
                    text_write_file(path, text, strlen(text), error))
               ? g_intern_string(name)
               : NULL;
}

bool folder_set_aside(const char *path, GError **error) {
    if (!results_exist(path))
        return true;
    g_autoptr(Locks) locks = locks_open(path, error);
    if (!locks)
        return false;
    if (!locks_try(locks, LOCK_IN_USE))
        return bad_input(error, "%s is in use by another command or job; end that before --fresh",
                         path);
    g_autofree char *real = realpath(path, NULL);
    g_autofree char *here = realpath(".", NULL);
    if (here && g_str_has_prefix(here, real) && (!here[strlen(real)] || here[strlen(real)] == '/'))
        return bad_input(error, "--fresh would move the current folder; run from outside %s", real);

    g_autofree char *aside = NULL;
    for (unsigned number = 1; !aside || g_file_test(aside, G_FILE_TEST_EXISTS); number++) {
        g_free(aside);
        aside = g_strdup_printf("%s" SET_ASIDE_MARK "%u", real, number);
    }
    if (rename(real, aside) != 0)
        return bad_input(error, "cannot set %s aside as %s: %s", path, aside, g_strerror(errno));
    message("The old results are now in %s.", aside);
    return files_make_folder(real, error);
}
