/* `shoal submit`: builds what a sweep needs, sends it to SLURM, and may wait for it. */
#include "jobs/submit/submit.h"

#include <string.h>

#include "common/files.h"
#include "common/results/results.h"
#include "common/results/timings.h"
#include "common/text.h"
#include "jobs/actions/request.h"
#include "jobs/launch/build.h"
#include "jobs/run/runner.h"
#include "jobs/slurm/queue.h"
#include "jobs/slurm/submission.h"
#include "jobs/status/status.h"
#include "jobs/store/provenance.h"
#include "jobs/system/guard.h"
#include "jobs/system/spawn.h"

struct submit {
    const struct request *request;
    struct partition partition;
    struct folder *folder;
    bool waits, is_dry, with_report;
};

/* Returns its number. */
static char *write_submission(const struct submit *submit, struct submission *submission,
                              GError **error) {
    struct run run = {.launcher_setting = submit->request->slurm.launcher};
    g_autofree char *number = request_provenance(submit->request, submit->folder, &run, error)
                                  ? submission_create(submit->folder->path, &run, error)
                                  : NULL;
    return number && submit_write(submission, submit->folder->path, number, error)
               ? g_steal_pointer(&number)
               : NULL;
}

static bool keep_dry_plan(const struct submit *submit, const char *number, GError **error) {
    g_autofree char *path = submission_dry_plan_folder(submit->folder->path, number);
    struct results plan = *submit->request->plan->results;
    plan.folder = path;
    return files_make_folder(path, error) && catalogue_write(&plan, error);
}

static bool write_only(const struct submit *submit, GError **error) {
    g_autoptr(GPtrArray) points = NULL;
    g_autoptr(Results) results = request_preview(submit->request, &points, error);
    g_autoptr(Submission) submission =
        results ? submit_prepare(results, points, &submit->partition, error) : NULL;
    g_autofree char *number = submission ? write_submission(submit, submission, error) : NULL;
    if (!number || !keep_dry_plan(submit, number, error))
        return false;
    submit_print(submission);
    message("Nothing was submitted or built. The scripts are %s/jobs/%s-*.sbatch.",
            submit->request->folder, number);
    return true;
}

static bool send_jobs(const struct submit *submit, const GPtrArray *points, GError **error) {
    g_autoptr(Submission) submission =
        submit_prepare(submit->folder->results, points, &submit->partition, error);
    if (!submission)
        return false;
    submit_print(submission);
    fflush(stdout);
    if (submission->without_a_slot)
        return unfinished(error,
                          "%zu points wait for a job, but max_jobs are queued already; submit "
                          "again when some have ended.",
                          submission->without_a_slot);
    if (!submission->jobs->len && !(submit->with_report && submit_lacks_report(submission))) {
        message("Nothing to submit.");
        /* The report's own job may have been refused or cancelled. */
        return submission->queue->len || !submit->with_report ||
               submit->request->arguments->write_report(submit->request->folder, error);
    }
    g_autofree char *number = write_submission(submit, submission, error);
    if (!number || !submit_send(submission, submit->with_report, error))
        return false;
    g_autofree char *status =
        spawn_join_words((const char *const[]){"shoal", "status", submit->request->folder, NULL});
    if (!submit->waits)
        message("Follow it with: %s", status);
    return true;
}

static int wait_for_points(const struct submit *submit, const GPtrArray *points) {
    struct results *results = submit->folder->results;
    message("Waiting for the jobs. Ctrl-C leaves them running.");
    g_autoptr(GPtrArray) queue = queue_wait(results);
    g_autoptr(GError) error = NULL;
    if (!results_read_launches(results, &error) ||
        (!submit->with_report && !timings_save(results, &error)))
        return error_report(error);
    g_autoptr(GArray) entries = status_of_points(results, points, queue);
    status_print_state(entries, STATE_PENDING, stderr);
    status_print_state(entries, STATE_FAILED, stderr);
    g_autofree char *tally = status_tally(entries);
    g_autofree char *report = g_build_filename(submit->request->folder, "report.html", NULL);
    message("%s.", tally);
    if (submit->with_report && g_file_test(report, G_FILE_TEST_EXISTS))
        message("The report is %s", report);
    return (int)status_exit_code(entries);
}

/* An #SBATCH line cannot hold a line break, and a backslash in a log's path turns off the %a that
 * keeps the logs of an array apart. Either shows as a backslash here. */
static bool check_path(const char *folder, GError **error) {
    g_autofree char *absolute = g_canonicalize_filename(folder, NULL);
    g_autofree char *shown = text_one_line(absolute);
    return !strchr(shown, '\\') || bad_input(error,
                                             "SLURM cannot write to \"%s\", for its backslash or "
                                             "control character; choose another folder with -o",
                                             shown);
}

static bool builds_here(const struct submit *submit) {
    if (submit->is_dry || submit->partition.settings.build != BUILD_HERE)
        return false;
    g_autoptr(GPtrArray) builds =
        builds_of(submit->request->plan->results->points, submit->folder->path);
    return builds->len;
}

static bool build(const struct submit *submit, GError **error) {
    const char *path = submit->folder->path;
    g_autoptr(Results) stored = results_load(path, error);
    g_autoptr(GPtrArray) queue = stored ? queue_read(stored, error) : NULL;
    g_autoptr(GPtrArray) builds =
        queue ? submit_builds(queue, stored, submit->request->plan->results->points) : NULL;
    return builds && builds_run(submit->folder, builds, error);
}

/* Points whose build has just failed are failed here, which starts no program, and not in a job
 * that may wait for hours. Returns the others. */
static GPtrArray *fail_unbuilt(const struct submit *submit, struct manifests *manifests,
                               const GPtrArray *points, GError **error) {
    g_autoptr(GPtrArray) built = g_ptr_array_new();
    g_autoptr(GPtrArray) unbuilt = g_ptr_array_new();
    for (guint i = 0; i < points->len; i++)
        g_ptr_array_add(build_has_failed(points->pdata[i], submit->folder->path) ? unbuilt : built,
                        points->pdata[i]);
    if (unbuilt->len == 0)
        return g_steal_pointer(&built);
    struct run run = {0};
    if (!request_provenance(submit->request, submit->folder, &run, error))
        return NULL;
    const struct allocation here = allocation_of_machine();
    provenance_start_run(&run, &here);
    const struct runner_setup setup = {
        .folder = submit->folder, .manifests = manifests, .allocation = &here, .run = &run};
    return runner_run(&setup, unbuilt, error) ? g_steal_pointer(&built) : NULL;
}

static int send_plan(const struct submit *submit, bool has_built) {
    struct folder *folder = submit->folder;
    g_autoptr(GError) error = NULL;
    g_autoptr(Manifests) manifests = manifests_open(folder, NULL, &error);
    if (!manifests || !manifests_check(manifests, submit->request->plan->results->points, &error))
        return error_report(error);
    if (submit->is_dry)
        return write_only(submit, &error) ? EXIT_FINE : error_report(error);
    g_autoptr(GPtrArray) points = folder_add_plan(folder, submit->request->plan->results,
                                                  submit->request->sweep->ini, &error);
    g_autoptr(GPtrArray) built = !points     ? NULL
                                 : has_built ? fail_unbuilt(submit, manifests, points, &error)
                                             : g_ptr_array_ref(points);
    if (!built || !send_jobs(submit, built, &error))
        return error_report(error);
    locks_release(folder->locks, LOCK_SUBMIT);
    if (submit->waits)
        return wait_for_points(submit, points);
    return built->len < points->len ? EXIT_FAILED : EXIT_FINE;
}

int action_submit(const struct sweep_arguments *arguments, bool is_dry, bool waits) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Request) request = request_read(arguments, &error);
    struct submit submit = {request, .waits = waits, .is_dry = is_dry,
                            .with_report = !arguments->has_no_report};
    if (request && arguments->is_fresh && is_dry)
        bad_input(&error,
                  "a dry run sets nothing aside; `shoal plan --slurm --fresh` shows those jobs");
    if (!request || error || !partition_find(&request->slurm, is_dry, &submit.partition, &error) ||
        !request_plan(request, &submit.partition.capacity, &error))
        return error_report(error);
    plan_print_drops(request->plan, DROPS_SHOWN, stderr);

    g_autoptr(Folder) folder = submit.folder =
        check_path(request->folder, &error) ? request_open_folder(request, &error) : NULL;
    if (!folder || !check_path(folder->path, &error) ||
        !locks_wait(folder->locks, LOCK_SUBMIT, &error))
        return error_report(error);
    const bool will_build = builds_here(&submit);
    int code = EXIT_FINE;
    if (will_build && guard_split(&code))
        return build(&submit, &error) ? EXIT_FINE : error_report(error);
    if (code != EXIT_FINE || guard_stop_is_asked())
        return code == EXIT_FINE ? EXIT_UNFINISHED : code;
    return send_plan(&submit, will_build);
}
