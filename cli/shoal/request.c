/* What `run`, `plan` and `submit` share. */
#include "cli/shoal/request.h"

#include "common/error.h"
#include "jobs/run/runner.h"
#include "jobs/slurm/queue.h"
#include "jobs/store/provenance.h"
#include "jobs/system/spawn.h"

struct request *request_parse(struct usage usage, int argc, char **argv, GError **error) {
    g_autoptr(Request) request = g_new0(struct request, 1);
    const GOptionEntry shared[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &request->folder,
         "The results folder; results/NAME unless given", "DIR"},
        {"only", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &request->only,
         "Only this experiment; may be given several times", "SECTION"},
        {"fresh", 0, 0, G_OPTION_ARG_NONE, &request->is_fresh,
         "Set the stored results aside, and start anew", NULL},
        {"no-build", 0, 0, G_OPTION_ARG_NONE, &request->has_no_build, "Use the builds as they are",
         NULL},
        {0},
    };
    usage.operands = "[FILE.ini] [[SECTION.]key=value ...]";
    usage.flags[1] = shared;
    g_autofree const char **operands = flags_parse(&usage, argc, argv, error);
    if (operands && !*operands)
        bad_input(error,
                  "shoal %s: name a sweep file, or give keys such as workload=ocean; see --help",
                  argv[0]);
    if (!operands || !*operands || !(request->sweep = sweep_read(operands, error)) ||
        !slurm_settings_read(request->sweep->ini->slurm, &request->slurm, error))
        return NULL;
    if (request->has_no_build)
        request->slurm.build = BUILD_NOWHERE;
    if (!request->folder)
        request->folder = g_build_filename("results", request->sweep->name, NULL);
    g_autofree char *typed = spawn_join_words((const char *const *)argv);
    request->command = g_strconcat("shoal ", typed, NULL);
    return g_steal_pointer(&request);
}

void request_destroy(struct request *request) {
    if (!request)
        return;
    g_free(request->command);
    g_free(request->folder);
    g_strfreev(request->only);
    sweep_destroy(request->sweep);
    g_free(request);
}

struct plan *request_plan(const struct request *request, const struct capacity *capacity,
                          GError **error) {
    return plan_create(request->sweep, (const char *const *)request->only, capacity,
                       request->folder, error);
}

/* A job that is waiting holds no lock yet, and would find its folder gone. */
static bool check_no_job_waits(const char *folder, GError **error) {
    g_autoptr(Results) results = results_create(folder);
    g_autoptr(GArray) queue = queue_read(results, error);
    for (guint i = 0; queue && i < queue->len; i++)
        if (!g_array_index(queue, struct queued, i).is_ending)
            return bad_input(error,
                             "%s still has jobs in the queue; `shoal cancel` them before --fresh",
                             folder);
    return queue;
}

/* Before anything is built or written, so that a refusal leaves the folder as it is. */
static bool check_clock(const struct request *request, const struct plan *plan, GError **error) {
    g_autoptr(GPtrArray) points = NULL;
    g_autoptr(Results) results = request_preview(request, plan, &points, error);
    return results && runner_check_clock(results, points, error);
}

struct folder *request_open_folder(const struct request *request, const struct plan *plan,
                                   GError **error) {
    if (results_exist(request->folder) && !check_clock(request, plan, error))
        return NULL;
    if (request->is_fresh && g_getenv("SLURM_RESTART_COUNT"))
        message("This job was requeued, so it goes on with its results in spite of --fresh.");
    else if (request->is_fresh && !(check_no_job_waits(request->folder, error) &&
                                    folder_set_aside(request->folder, error)))
        return NULL;
    return folder_open(request->folder, error);
}

bool request_provenance(const struct request *request, const struct folder *folder, struct run *run,
                        GError **error) {
    provenance_of_request(run, request->command, request->sweep->folder);
    return (run->sweep = folder_keep_sweep(folder, request->sweep->ini, error));
}

struct results *request_preview(const struct request *request, const struct plan *plan,
                                GPtrArray **points, GError **error) {
    return folder_preview(request->folder, request->is_fresh, plan->results, request->sweep->ini,
                          points, error);
}
