/* `shoal import`: finds the point of each log, and adds the logs to a results folder. */
#include "jobs/actions/actions.h"

#include <math.h>
#include <string.h>

#include "common/files.h"
#include "common/model/groups.h"
#include "common/number.h"
#include "common/results/timings.h"
#include "common/text.h"
#include "jobs/logs/log_launch.h"
#include "jobs/logs/log_pattern.h"
#include "jobs/store/provenance.h"
#include "jobs/workloads/command.h"

struct import {
    struct request *request;
    const char *pattern;
    struct record *keys;     /* from each placeholder but {round} to its key */
    GArray *logs;            /* struct log_file */
    struct groups *by_point; /* the logs, under the values that their paths give */
};

static void import_clear(struct import *import) {
    g_clear_pointer(&import->keys, record_destroy);
    g_clear_pointer(&import->by_point, groups_destroy);
    g_clear_pointer(&import->logs, g_array_unref);
}

typedef struct import Import;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Import, import_clear)

/* ---- The logs ---- */

/* Logs hold one program's output, so they are of one experiment. */
static const struct sweep_experiment *find_experiment(const struct request *request,
                                                      GError **error) {
    const GArray *all = request->sweep->experiments;
    const struct ini_section *chosen = request->only && !request->only[1]
                                           ? ini_section(request->sweep->ini, request->only[0])
                                           : NULL;
    for (guint i = 0; i < all->len; i++) {
        const struct sweep_experiment *experiment = &g_array_index(all, struct sweep_experiment, i);
        if (all->len > 1 && experiment->section != chosen)
            continue;
        if (experiment->workload == &command_workload && sweep_entry(experiment, "extract.seconds"))
            return experiment;
        bad_input(error, "%s: to read logs, a sweep needs workload = command and extract.seconds",
                  sweep_place(experiment, KEY_NAME(workload)));
        return NULL;
    }
    bad_input(error, "the sweep has several experiments; name that of the logs with --only");
    return NULL;
}

static bool find_logs(struct import *import, const struct sweep_experiment *experiment,
                      GError **error) {
    g_auto(GStrv) names = log_pattern_names(import->pattern);
    g_autoptr(GStrvBuilder) counts = g_strv_builder_new();
    g_strv_builder_add(counts, KEY_NAME(round));
    import->keys = record_create();
    for (char **name = names; *name; name++) {
        g_autofree char *param = family_key(FAMILY_PARAM, *name);
        const char *key = sweep_entry(experiment, param) ? param : *name;
        const struct option_spec *spec = options_find_key(experiment->tables, key);
        if (g_str_equal(*name, KEY_NAME(round)))
            continue;
        if (!spec || !role_identifies(spec->role))
            return bad_input(
                error,
                "{%s} in the pattern is no key of a point; write {param.%s} for a key of "
                "your own, or * for a part that does not matter",
                *name, *name);
        record_set(import->keys, *name, key);
        if (spec->type == OPTION_COUNT)
            g_strv_builder_add(counts, *name);
    }
    g_auto(GStrv) counted = g_strv_builder_end(counts);
    return (import->logs = log_pattern_find(import->pattern, (const char *const *)counted, error));
}

/* ---- Their points ---- */

/* The 04 of a file's name is the 4 of a sweep. */
static void add_value(GString *name, const char *key, const char *value) {
    uint64_t count = 0;
    group_name_add(name, key,
                   value && number_parse_count(value, &count) ? number_count(count).text : value);
}

static bool name_log(GString *name, const void *item, const void *keys) {
    const struct log_file *log = item;
    for (size_t i = 0; i < record_size(keys); i++)
        add_value(name, record_value_at(keys, i), record_get(log->values, record_name_at(keys, i)));
    return true;
}

static bool name_point(GString *name, const void *item, const void *keys) {
    const struct point *point = item;
    for (size_t i = 0; i < record_size(keys); i++) {
        const char *key = record_value_at(keys, i);
        add_value(name, key, keys_get(&point->keys, key));
    }
    return true;
}

/* key="a","b", with each value once. */
static char *list_of(const struct import *import, size_t index) {
    GString *list = g_string_new(record_value_at(import->keys, index));
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < import->logs->len; i++) {
        const char *value = record_get(g_array_index(import->logs, struct log_file, i).values,
                                       record_name_at(import->keys, index));
        const char quote = strchr(value, '"') ? '\'' : '"';
        if (g_hash_table_add(seen, (char *)value))
            g_string_append_printf(list, "%c%c%s%c", i ? ',' : '=', quote, value, quote);
    }
    return g_string_free(list, false);
}

static bool has_key(const struct import *import, const struct sweep_experiment *experiment,
                    const char *key) {
    return record_get(import->keys, key) || sweep_entry(experiment, key);
}

/* The keys that make the sweep's points those of the logs. Lists that `zip` pairs stay as they are.
 * A sweep that serves only to read logs need not say how their program is started. Returns whether
 * only their nodes are counted. */
static bool add_settings(GStrvBuilder *operands, const struct import *import,
                         const struct sweep_experiment *experiment) {
    const struct ini_entry *zip = sweep_entry(experiment, KEY_NAME(zip));
    g_auto(GStrv) zipped = g_strsplit_set(zip ? zip->text : "", ", \t", -1);
    for (size_t i = 0; import->logs->len && i < record_size(import->keys); i++) {
        g_autofree char *list = list_of(import, i);
        if (!g_strv_contains((const char *const *)zipped, record_value_at(import->keys, i)))
            g_strv_builder_add(operands, list);
    }
    g_strv_builder_add(operands, "imported=yes");
    if (!sweep_entry(experiment, KEY_NAME(command)))
        g_strv_builder_add(operands, "command=unknown");
    const bool has_nodes = has_key(import, experiment, KEY_NAME(nodes));
    const bool has_ranks = has_key(import, experiment, KEY_NAME(ranks)) ||
                           has_key(import, experiment, KEY_NAME(cores)) ||
                           has_key(import, experiment, KEY_NAME(gpus)) ||
                           has_key(import, experiment, KEY_NAME(ranks_per_node));
    const bool has_threads = has_key(import, experiment, KEY_NAME(threads));
    if (!has_key(import, experiment, KEY_NAME(parallel)) && (has_nodes || has_ranks || has_threads))
        g_strv_builder_add(operands, !has_threads             ? "parallel=mpi"
                                     : has_nodes || has_ranks ? "parallel=hybrid"
                                                              : "parallel=openmp");
    return has_nodes && !has_ranks;
}

static bool check_gpus_are_known(const struct targets *targets, GError **error) {
    for (guint i = 0; i < targets->experiments->len; i++) {
        const struct sweep_experiment *each =
            &g_array_index(targets->experiments, struct sweep_experiment, i);
        const struct ini_entry *gpus = sweep_entry(each, KEY_NAME(gpus));
        if (gpus && strcasestr(gpus->text, "max") && !each->target->slurm.gpus_per_node)
            return bad_input(error,
                             "%s: logs do not say how many GPUs max stands for; set "
                             "slurm.gpus_per_node",
                             gpus->place);
    }
    return true;
}

/* The logs may come from any machine. */
static bool plan_points(const struct import *import, const char *const *operands,
                        const struct sweep_experiment *experiment, GError **error) {
    enum { ANY = 4096 };
    struct request *request = import->request;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)operands);
    const bool has_only_nodes = add_settings(builder, import, experiment);
    g_auto(GStrv) all = g_strv_builder_end(builder);
    g_clear_pointer(&request->sweep, sweep_destroy);
    if (!request_read(request, (const char *const *)all, error) ||
        !request_target_named(request, error))
        return false;
    for (guint i = 0; i < request->targets->all->len; i++) {
        struct target *target = target_at(request->targets, i);
        const uint64_t cores = target->slurm.cores_per_node ? target->slurm.cores_per_node : ANY;
        const uint64_t gpus = target->slurm.gpus_per_node ? target->slurm.gpus_per_node : ANY;
        target->capacity = (struct capacity){"a machine as [slurm] describes it",
                                             16 * ANY,
                                             cores,
                                             8 * cores,
                                             gpus,
                                             .memory = INFINITY};
        target->capacity.hides_cores =
            has_only_nodes && !target->slurm.cores_per_node && !target->slurm.has_gpus;
        if (target->capacity.hides_cores)
            message("Nothing says how many ranks a node%s%s had, so each counts as one. To change "
                    "that, set ranks_per_node, and import with --fresh.",
                    target->machine ? " of " : "", target->machine ? target->machine->name : "");
    }
    return check_gpus_are_known(request->targets, error) && request_plan(request, 0, error);
}

static bool refuse_ambiguous(const struct log_file *log, const GPtrArray *points, GError **error) {
    g_autofree char *first = point_title(points->pdata[0]), *second = point_title(points->pdata[1]);
    return bad_input(
        error,
        "%s may be a log of \"%s\" or of \"%s\".\nPut the key that tells them apart into "
        "the pattern, as in 'n{nodes}-*.out', or give it one value, as in nodes=4.",
        log->path, first, second);
}

static bool check_one_point_each(const struct import *import, GError **error) {
    g_autoptr(Groups) points =
        groups_create(import->request->plan->results->points, name_point, import->keys);
    g_autoptr(GString) name = g_string_new(NULL);
    for (guint i = 0; i < import->logs->len; i++) {
        const struct log_file *log = &g_array_index(import->logs, struct log_file, i);
        name_log(g_string_truncate(name, 0), log, import->keys);
        const GPtrArray *fitting = groups_named(points, name);
        if (!fitting)
            return bad_input(
                error,
                "%s is a log of no point of the sweep; see whether `parallel`, `zip` and "
                "`exclude` allow the keys in its name",
                log->path);
        if (fitting->len > 1)
            return refuse_ambiguous(log, fitting, error);
    }
    return true;
}

/* NULL if it has none. */
static const GPtrArray *logs_of(const struct import *import, const struct point *point) {
    g_autoptr(GString) name = g_string_new(NULL);
    name_point(name, point, import->keys);
    return groups_named(import->by_point, name);
}

/* From the path of each log that is stored under this experiment and label, to its point. */
static GHashTable *stored_logs(const struct results *stored, const struct point *like) {
    GHashTable *owners = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < stored->points->len; i++) {
        struct point *point = stored->points->pdata[i];
        if (point->keys.label != like->keys.label ||
            !g_str_equal(point->experiment->name, like->experiment->name))
            continue;
        for (guint j = 0; point->keys.imported && j < point->launches->len; j++)
            g_hash_table_insert(
                owners, (char *)((struct launch *)point->launches->pdata[j])->source, point);
    }
    return owners;
}

static bool check_log(const struct log_file *log, const struct point *point, GHashTable *owners,
                      const char *results, GError **error) {
    if (files_start_with(log->path, "\\x1f\\x8b|\\xfd7zXZ|BZh\\d1AY|\\(\\xb5/\\xfd"))
        return bad_input(error, "%s is compressed; unpack it, or leave it out of the pattern",
                         log->path);
    g_autofree char *path = g_canonicalize_filename(log->path, NULL);
    const struct point *owner = g_hash_table_lookup(owners, path);
    if (!owner || g_str_equal(owner->id, point->id) || !logs_hold(owner, path))
        return true;
    g_autofree char *then = point_title(owner), *now = point_title(point);
    return bad_input(
        error,
        "%s was imported as a log of \"%s\", and would now count again for \"%s\"%s.\nTake "
        "the old point out first, with `shoal drop %s CONDITION`, or import with --fresh.",
        log->path, then, now,
        owner->keys.command == point->keys.command ? "" : ", which has another command", results);
}

static bool check_logs(const struct import *import, const struct results *stored, GError **error) {
    const GPtrArray *points = import->request->plan->results->points;
    g_autoptr(GHashTable) owners = stored_logs(stored, points->pdata[0]);
    for (guint i = 0; i < points->len; i++) {
        const GPtrArray *logs = logs_of(import, points->pdata[i]);
        for (guint j = 0; logs && j < logs->len; j++)
            if (!check_log(logs->pdata[j], points->pdata[i], owners, stored->folder, error))
                return false;
    }
    return true;
}

/* One that was imported before stays, so that it follows edited rules even if its logs are gone. */
static bool keep_points_with_logs(const struct import *import, GError **error) {
    const struct request *request = import->request;
    struct results *plan = request->plan->results;
    g_autoptr(Results) stored = request->is_fresh || !results_exist(request->path)
                                    ? results_create(request->path)
                                    : results_load(request->path, error);
    if (!stored || !check_logs(import, stored, error))
        return false;
    for (guint i = plan->points->len; i-- > 0;) {
        struct point *point = plan->points->pdata[i];
        if (logs_of(import, point) || g_hash_table_contains(stored->by_id, point->id))
            continue;
        g_hash_table_remove(plan->by_id, point->id);
        g_ptr_array_remove(point->experiment->points, point);
        g_ptr_array_remove_index(plan->points, i);
    }
    if (plan->points->len && !import->logs->len)
        message("No file matches %s, so only the stored logs are read.", import->pattern);
    return plan->points->len || bad_input(error, "no file matches %s", import->pattern);
}

static bool match_logs(struct import *import, const char *const *operands, GError **error) {
    const struct sweep_experiment *experiment = find_experiment(import->request, error);
    if (!experiment || !find_logs(import, experiment, error) ||
        !plan_points(import, operands, experiment, error))
        return false;
    g_autoptr(GPtrArray) logs = g_ptr_array_new();
    for (guint i = 0; i < import->logs->len; i++)
        g_ptr_array_add(logs, &g_array_index(import->logs, struct log_file, i));
    import->by_point = groups_create(logs, name_log, import->keys);
    return check_one_point_each(import, error) && keep_points_with_logs(import, error);
}

/* ---- Storing them ---- */

static bool store_logs(const struct import *import, struct log_tally *tally, GError **error) {
    struct request *request = import->request;
    struct run run = {0};
    if (!request_open_folder(request, error) ||
        !locks_wait(request->folder->locks, LOCK_SUBMIT, error) ||
        !(request->manifests = manifests_open(request->folder, NULL, NULL, error)) ||
        !request_store_points(request, error) || !request_provenance(request, &run, error))
        return false;
    provenance_start_run(&run, &(struct allocation){0});
    g_autoptr(Recorder) recorder = recorder_create(request->folder, &run);
    for (guint i = 0; i < request->points->len; i++) {
        const GPtrArray *logs = logs_of(import, request->points->pdata[i]);
        if (logs && !logs_add(recorder, request->points->pdata[i], logs, tally, error))
            return false;
    }
    return recorder_flush(recorder, error) &&
           results_read_launches(request->folder->results, error);
}

/* Returns whether all is well. A log that failed, and that the pattern now leaves out, is settled.
 */
static bool tell_faults(const struct import *import) {
    const GPtrArray *points = import->request->points;
    g_autoptr(GHashTable) named = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < import->logs->len; i++)
        g_hash_table_add(named, g_canonicalize_filename(
                                    g_array_index(import->logs, struct log_file, i).path, NULL));
    guint faults = 0;
    for (guint i = 0; i < points->len; i++) {
        const struct point *point = points->pdata[i];
        g_autofree char *title = point_title(point);
        if (point->mismatch && faults++ < DROPS_SHOWN)
            message("mismatch  %s: its checksum differs from another's", title);
        for (guint j = 0; j < point->launches->len; j++) {
            const struct launch *launch = point->launches->pdata[j];
            g_autofree char *line =
                launch->cause && (!point->rounds || g_hash_table_contains(named, launch->source))
                    ? g_strconcat(launch->source, ": ", launch->cause, NULL)
                    : NULL;
            g_autofree char *shown = line && faults++ < DROPS_SHOWN ? text_one_line(line) : NULL;
            if (shown)
                message("failed  %s", shown);
        }
    }
    if (faults > DROPS_SHOWN)
        message("failed  %u more, which timings.csv lists", faults - DROPS_SHOWN);
    return faults == 0;
}

int action_import(struct request *request, const char *const *operands, const char *pattern) {
    g_auto(Import) import = {request, .pattern = pattern};
    g_autoptr(GError) error = NULL;
    struct log_tally tally = {0};
    if (!match_logs(&import, operands, &error) || !store_logs(&import, &tally, &error))
        return error_report(error);
    const bool is_fine = tell_faults(&import);
    message("%u log%s of %u point%s: %u new, %u imported before.", import.logs->len,
            text_plural(import.logs->len), request->points->len, text_plural(request->points->len),
            tally.added, tally.known);
    if (!(request->has_no_report ? timings_save(request->folder->results, &error)
                                 : request->write_report(request->path, &error)))
        return error_report(error);
    return is_fine ? EXIT_FINE : EXIT_FAILED;
}
