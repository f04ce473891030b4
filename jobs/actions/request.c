/* What `run`, `plan` and `submit` share. */
#include "jobs/actions/request.h"

#include "jobs/run/runner.h"
#include "jobs/slurm/queue.h"
#include "jobs/store/provenance.h"
#include "jobs/system/spawn.h"

struct request *request_read(const struct sweep_arguments *arguments, GError **error) {
    g_autoptr(Request) request = g_new0(struct request, 1);
    request->arguments = arguments;
    if (!(request->sweep = sweep_read(arguments->operands, error)) ||
        !slurm_settings_read(request->sweep->ini->slurm, &request->slurm, error))
        return NULL;
    if (arguments->has_no_build)
        request->slurm.build = BUILD_NOWHERE;
    request->folder = arguments->folder ? g_strdup(arguments->folder)
                                        : g_build_filename("results", request->sweep->name, NULL);
    return g_steal_pointer(&request);
}

void request_destroy(struct request *request) {
    if (!request)
        return;
    g_free(request->folder);
    g_clear_pointer(&request->plan, plan_destroy);
    sweep_destroy(request->sweep);
    g_free(request);
}

bool request_plan(struct request *request, const struct capacity *capacity, GError **error) {
    request->plan = plan_create(request->sweep, (const char *const *)request->arguments->only,
                                capacity, request->folder, error);
    return request->plan;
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

/* Before anything is built or written, so that a refusal leaves the folder as it is. */
static bool check_clock(const struct request *request, GError **error) {
    g_autoptr(GPtrArray) points = NULL;
    g_autoptr(Results) results = request_preview(request, &points, error);
    return results && runner_check_clock(results, points, error);
}

struct folder *request_open_folder(const struct request *request, GError **error) {
    if (results_exist(request->folder) && !check_clock(request, error))
        return NULL;
    if (request->arguments->is_fresh && allocation_was_requeued())
        message("This job was requeued, so it goes on with its results in spite of --fresh.");
    else if (request->arguments->is_fresh && !(check_no_job_waits(request->folder, error) &&
                                               folder_set_aside(request->folder, error)))
        return NULL;
    return folder_open(request->folder, error);
}

bool request_provenance(const struct request *request, const struct folder *folder, struct run *run,
                        GError **error) {
    g_autofree char *typed = spawn_join_words(request->arguments->typed);
    g_autofree char *command = g_strconcat("shoal ", typed, NULL);
    provenance_of_request(run, command, request->sweep->folder);
    return (run->sweep = folder_keep_sweep(folder, request->sweep->ini, error));
}

struct results *request_preview(const struct request *request, GPtrArray **points, GError **error) {
    return folder_preview(request->folder, request->arguments->is_fresh, request->plan->results,
                          request->sweep->ini, points, error);
}
