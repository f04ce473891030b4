/* A sweep that a user asks for, on its way from the arguments to the points of a results folder. */
#include "jobs/actions/request.h"

#include <stdlib.h>

#include "common/model/derive.h"
#include "common/results/own_charts.h"
#include "common/results/rereading.h"
#include <math.h>

#include "common/number.h"
#include "jobs/run/runner.h"
#include "jobs/slurm/queue.h"
#include "jobs/slurm/submission.h"
#include "jobs/store/provenance.h"
#include "jobs/system/spawn.h"

void request_clear(struct request *request) {
    g_clear_pointer(&request->points, g_ptr_array_unref);
    g_clear_pointer(&request->manifests, manifests_close);
    g_clear_pointer(&request->folder, folder_close);
    g_clear_pointer(&request->preview, results_destroy);
    g_clear_pointer(&request->plan, plan_destroy);
    g_clear_pointer(&request->partitions, g_array_unref);
    g_clear_pointer(&request->targets, targets_destroy);
    g_clear_pointer(&request->sweep, sweep_destroy);
    g_strfreev(request->only);
    g_free(request->path);
}

bool request_read(struct request *request, const char *const *operands, GError **error) {
    if (!(request->sweep = sweep_read(operands, error)))
        return false;
    if (!request->path)
        request->path = g_build_filename("results", request->sweep->name, NULL);
    return true;
}

static bool find_targets(struct request *request, bool takes_default,
                         const struct allocation *allocation, GError **error) {
    const struct target_choice choice = {(const char *const *)request->only, takes_default,
                                         request->is_fresh ? NULL : request->path, allocation};
    return (request->targets = targets_create(request->sweep, &choice, error));
}

bool request_target_here(struct request *request, const struct allocation *allocation,
                         bool takes_default, GError **error) {
    if (!find_targets(request, takes_default, allocation, error))
        return false;
    for (guint i = 0; i < request->targets->all->len; i++) {
        struct target *target = target_at(request->targets, i);
        target->capacity = allocation->capacity;
        target->capacity.gpus = target->slurm.has_gpus ? allocation_gpus(allocation) : 0;
    }
    return true;
}

bool request_target_slurm(struct request *request, bool may_imagine, GError **error) {
    if (!find_targets(request, true, NULL, error))
        return false;
    request->partitions = g_array_new(false, true, sizeof(struct partition));
    g_array_set_clear_func(request->partitions, (GDestroyNotify)partition_clear);
    g_array_set_size(request->partitions, request->targets->all->len);
    for (guint i = 0; i < request->partitions->len; i++) {
        struct target *target = target_at(request->targets, i);
        struct partition *partition = &g_array_index(request->partitions, struct partition, i);
        if (!partition_find(&target->slurm, may_imagine, partition, error))
            return false;
        target->capacity = partition->capacity;
        g_autofree char *name =
            target->machine ? g_strconcat("machine ", target->machine->name, NULL) : NULL;
        if (name)
            target->capacity.name = g_intern_string(name);
    }
    return true;
}

bool request_target_named(struct request *request, GError **error) {
    return find_targets(request, false, NULL, error);
}

/* With --only, a chart may be about experiments that were not planned. */
static bool check_charts(const struct request *request, GError **error) {
    g_autoptr(GPtrArray) planned = g_ptr_array_new();
    g_ptr_array_add(planned, request->plan->results);
    g_autoptr(GPtrArray) charts =
        own_charts_read(request->sweep->ini, request->only ? NULL : planned, error);
    return charts;
}

bool request_plan(struct request *request, size_t drops_shown, GError **error) {
    request->plan = plan_create(request->targets, request->path, error);
    if (request->plan && drops_shown)
        plan_print_drops(request->plan, drops_shown, stderr);
    return request->plan && check_charts(request, error);
}

/* A job that is waiting holds no lock yet, and would find its folder gone. */
static bool check_no_job_waits(const char *folder, GError **error) {
    g_autoptr(Results) results = results_create(folder);
    g_autoptr(GPtrArray) queue = queue_read(results, error);
    for (guint i = 0; queue && i < queue->len; i++)
        if (!((const struct queued *)queue->pdata[i])->is_ending)
            return bad_input(error,
                             "%s still has jobs in the queue; `shoal cancel` them before --fresh",
                             folder);
    return queue;
}

/* To go on would lose their samples, or measure them all again. */
static bool check_times_kept(const struct results *results, const GPtrArray *points,
                             GError **error) {
    for (guint i = 0; i < points->len; i++) {
        const struct point *point = points->pdata[i];
        const struct extraction *fatal =
            point->missed ? derive_first_fault(point->missed, &point->keys) : NULL;
        g_autofree char *title = fatal ? point_title(point) : NULL;
        if (fatal && fatal->result == EXTRACTION_UNKEPT)
            return bad_input(
                error,
                "The rule for the time has changed since %s was measured in %s, and %s.\n"
                "Undo that, add label=NAME to measure beside the old points, or --fresh "
                "to set them aside.",
                title, results->folder, fatal->fault);
    }
    return true;
}

/* Before anything is built or written, so that a refusal leaves the folder as it is. */
static bool check_stored(struct request *request, GError **error) {
    g_autoptr(GPtrArray) points = NULL;
    request->preview = folder_preview(request->path, request->is_fresh, request->plan->results,
                                      request->sweep->ini, &points, error);
    return request->preview && runner_check_clock(request->preview, points, error) &&
           check_times_kept(request->preview, request->preview->points, error);
}

bool request_open_folder(struct request *request, GError **error) {
    if (results_exist(request->path) && !check_stored(request, error))
        return false;
    if (request->is_fresh && allocation_was_requeued())
        message("This job was requeued, so it goes on with its results in spite of --fresh.");
    else if (request->is_fresh &&
             !(check_no_job_waits(request->path, error) && folder_set_aside(request->path, error)))
        return false;
    return (request->folder = folder_open(request->path, error));
}

static bool has_sample_without_manifest(const struct point *point) {
    for (guint i = 0; i < point->launches->len; i++) {
        const struct launch *launch = point->launches->pdata[i];
        if (launch_is_sample(launch) && !launch->manifest)
            return true;
    }
    return false;
}

/* Formats 1 and 2 have the partition only in the scripts. The last that a point was in counts. */
static void recall_partitions(struct manifests *manifests, const struct results *stored) {
    g_autoptr(GPtrArray) tasks = submission_list_tasks(stored->folder);
    for (guint i = tasks->len; i-- > 0;) {
        g_autofree char *log = submission_find_log(stored->folder, tasks->pdata[i]);
        const char *partition =
            log ? submission_read_partition(stored->folder, tasks->pdata[i]) : NULL;
        g_autoptr(GPtrArray) points =
            partition ? submission_read_points(stored, tasks->pdata[i], NULL) : NULL;
        for (guint j = 0; points && j < points->len; j++)
            if (has_sample_without_manifest(points->pdata[j]))
                manifests_assume_partition(manifests, points->pdata[j], partition);
    }
}

struct run request_of_partition(const struct partition *partition) {
    const struct slurm_settings *settings = &partition->settings;
    const double allowed = fmin(partition_time_allowed(partition, 1), 1e9);
    return (struct run){.launcher_setting = settings->launcher,
                        .partition_setting = settings->partition,
                        .constraint = settings->constraint ? settings->constraint : "",
                        .build_setting = settings->build == BUILD_IN_JOB ? "job" : NULL,
                        .time_setting = settings->time
                                            ? g_intern_string(number_real(settings->seconds).text)
                                            : NULL,
                        .time_allowed = g_intern_string(number_real(allowed).text)};
}

bool request_check_builds(struct request *request, const struct run *run, GError **error) {
    const GPtrArray *points = request->plan->results->points;
    for (guint i = 0; i < points->len; i++)
        if (((const struct point *)points->pdata[i])->keys.imported)
            return bad_input(error, "imported = yes marks the points that `shoal import` makes of "
                                    "logs; take it out of the sweep");
    if (!(request->manifests =
              manifests_open(request->folder, run ? run : &(struct run){0}, NULL, error)))
        return false;
    for (guint i = 0; !run && i < request->partitions->len; i++) {
        const struct machine *machine = target_at(request->targets, i)->machine;
        const struct run asked =
            request_of_partition(&g_array_index(request->partitions, struct partition, i));
        manifests_add_machine(request->manifests, machine ? machine->name : NULL, &asked);
    }
    if (request->preview)
        recall_partitions(request->manifests, request->preview);
    return manifests_check(request->manifests, points, error);
}

static bool accept_corrected(struct manifests *manifests, const GPtrArray *points,
                             const struct results *stored, GError **error) {
    for (guint i = 0; i < points->len; i++) {
        struct point *point = points->pdata[i];
        if (!manifests_accept(manifests, point, g_hash_table_lookup(stored->by_id, point->id),
                              error))
            return false;
    }
    return true;
}

/* Says what the stored launches lack, and with `has_read` how many were read again. */
static void tell_rereading(const GPtrArray *points, bool has_read) {
    g_autoptr(Record) lacking = record_create();
    guint count = 0;
    for (guint i = 0; i < points->len; i++) {
        const GPtrArray *launches = ((const struct point *)points->pdata[i])->launches;
        for (guint j = 0; j < launches->len; j++) {
            const struct launch *launch = launches->pdata[j];
            const struct extraction *unkept = has_read ? launch_first_unkept(launch) : NULL;
            const char *note =
                has_read && launch_was_cut(launch) && launch->status == STATUS_PENDING
                    ? "there are too few steps for the sweep as it is now"
                : unkept ? unkept->fault
                         : record_get(launch->notes, EXTRACT_NOTE);
            count += launch->is_reread;
            if (note)
                record_set_count(lacking, note, record_count(lacking, note) + 1);
        }
    }
    if (has_read && count)
        message("Read the stored output of %u launch%s again.", count, count == 1 ? "" : "es");
    for (size_t i = 0; i < MIN(record_size(lacking), DROPS_SHOWN); i++)
        message("In %s of the stored launches, %s.", record_value_at(lacking, i),
                record_name_at(lacking, i));
}

bool request_store_points(struct request *request, GError **error) {
    g_autoptr(Results) preview = g_steal_pointer(&request->preview);
    if (preview &&
        !(accept_corrected(request->manifests, request->plan->results->points, preview, error) &&
          rereading_save(request->folder->path, preview->unsaved_readings, error)))
        return false;
    const struct sweep *sweep = request->sweep;
    if (sweep->path && !own_charts_save(request->folder->path, sweep->name, sweep->ini, error))
        return false;
    request->points =
        folder_add_plan(request->folder, request->plan->results, request->sweep->ini, error);
    if (request->points)
        tell_rereading(request->points, preview && preview->unsaved_readings);
    return request->points;
}

bool request_provenance(const struct request *request, struct run *run, GError **error) {
    g_autofree char *typed = spawn_join_words(request->typed);
    g_autofree char *command = g_strconcat("shoal ", typed, NULL);
    provenance_of_request(run, command, request->sweep->folder);
    g_autofree char *text = targets_sweep_text(request->targets);
    return (run->sweep = folder_keep_sweep(request->folder, text, error));
}

static bool has_rejected(const GPtrArray *points) {
    for (guint i = 0; i < points->len; i++) {
        const GPtrArray *launches = ((const struct point *)points->pdata[i])->launches;
        for (guint j = 0; j < launches->len; j++)
            if (((const struct launch *)launches->pdata[j])->was_rejected)
                return true;
    }
    return false;
}

/* A run would accept the launches that it can, so this does too. */
struct results *request_preview(const struct request *request, GPtrArray **points, GError **error) {
    g_autoptr(Results) results =
        folder_preview(request->path, request->is_fresh, request->plan->results,
                       request->sweep->ini, points, error);
    if (!results || !has_rejected(*points))
        return g_steal_pointer(&results);
    g_autofree char *path = realpath(request->path, NULL);
    const struct folder folder = {.path = path};
    g_autoptr(Manifests) manifests = manifests_open(&folder, NULL, NULL, error);
    return manifests && accept_corrected(manifests, *points, results, error) &&
                   results_read_launches(results, error)
               ? g_steal_pointer(&results)
               : NULL;
}
