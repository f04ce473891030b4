/* `shoal submit`: sends a sweep to SLURM. */
#include "cli/shoal/commands.h"

#include <string.h>

#include "analysis/report/report.h"
#include "cli/shoal/listing.h"
#include "cli/shoal/request.h"
#include "common/files.h"
#include "common/results/results.h"
#include "common/results/timings.h"
#include "common/text.h"
#include "jobs/launch/build.h"
#include "jobs/run/runner.h"
#include "jobs/slurm/queue.h"
#include "jobs/slurm/submission.h"
#include "jobs/store/provenance.h"
#include "jobs/submit/campaign.h"
#include "jobs/system/guard.h"
#include "jobs/system/spawn.h"

struct submit {
    const struct request *request;
    const struct partition *partition;
    struct plan *plan;
    struct folder *folder;
    gboolean waits, is_dry, has_no_report;
};

static char *start_submission(const struct submit *submit, GError **error) {
    struct run run = {.launcher_setting = g_intern_string(submit->request->slurm.launcher)};
    return request_provenance(submit->request, submit->folder, &run, error)
               ? submission_create(submit->folder->path, &run, error)
               : NULL;
}

static bool keep_dry_plan(const struct submit *submit, const char *submission, GError **error) {
    struct results *plan = submit->plan->results;
    g_free(plan->folder);
    plan->folder = submission_dry_plan_folder(submit->folder->path, submission);
    return files_make_folder(plan->folder, error) && catalogue_write(plan, error);
}

static bool write_only(const struct submit *submit, GError **error) {
    g_autofree char *submission = start_submission(submit, error);
    g_autoptr(GPtrArray) points = NULL;
    g_autoptr(Results) results =
        submission && keep_dry_plan(submit, submission, error)
            ? request_preview(submit->request, submit->plan, &points, error)
            : NULL;
    g_autoptr(Campaign) campaign =
        results ? campaign_plan(results, points, submit->partition, error) : NULL;
    g_autoptr(GPtrArray) scripts =
        campaign
            ? campaign_write(campaign, submit->partition, submit->folder->path, submission, error)
            : NULL;
    if (!scripts)
        return false;
    campaign_print(campaign, submit->partition);
    message("Nothing was submitted or built. The scripts are %s/jobs/%s-*.sbatch.",
            submit->request->folder, submission);
    return true;
}

static bool send_jobs(const struct submit *submit, const GPtrArray *points, GError **error) {
    g_autoptr(Campaign) campaign =
        campaign_plan(submit->folder->results, points, submit->partition, error);
    if (!campaign)
        return false;
    campaign_print(campaign, submit->partition);
    fflush(stdout);
    if (campaign->without_a_slot)
        return unfinished(error,
                          "%zu points wait for a job, but max_jobs are queued already; submit "
                          "again when some have ended.",
                          campaign->without_a_slot);
    if (!campaign->jobs->len && (submit->has_no_report || !campaign_lacks_report(campaign))) {
        message("Nothing to submit.");
        /* The report's own job may have been refused or cancelled. */
        return campaign->queue->len || submit->has_no_report ||
               report_folder(submit->request->folder, error);
    }
    g_autofree char *submission = start_submission(submit, error);
    g_autoptr(GPtrArray) scripts =
        submission
            ? campaign_write(campaign, submit->partition, submit->folder->path, submission, error)
            : NULL;
    if (!scripts || !campaign_submit(campaign, submit->partition, submit->folder->path, scripts,
                                     !submit->has_no_report, error))
        return false;
    g_autofree char *status =
        spawn_join_words((const char *const[]){"shoal", "status", submit->request->folder, NULL});
    if (!submit->waits)
        message("Follow it with: %s", status);
    return true;
}

/* A controller that does not answer is waited for like the jobs, since they go on without it. */
static void wait_for_queue(const struct results *results) {
    bool was_answering = true;
    for (gulong pause = G_USEC_PER_SEC / 4;; pause = MIN(pause + pause / 5, 30 * G_USEC_PER_SEC)) {
        g_autoptr(GError) error = NULL;
        g_autoptr(GArray) queue = queue_read(results, &error);
        if (queue && queue->len == 0)
            return;
        if (error && was_answering)
            message("Still waiting, though %s", error->message);
        was_answering = queue;
        g_usleep(pause);
    }
}

static int wait_for_points(const struct submit *submit, const GPtrArray *points) {
    struct results *results = submit->folder->results;
    message("Waiting for the jobs. Ctrl-C leaves them running.");
    wait_for_queue(results);
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) queue = g_array_new(false, false, sizeof(struct queued));
    if (!results_read_launches(results, &error) ||
        (submit->has_no_report && !timings_save(results, &error)))
        return error_report(error);
    g_autoptr(GArray) entries = status_of_points(results, points, queue);
    listing_print(entries, STATE_PENDING, stderr);
    listing_print(entries, STATE_FAILED, stderr);
    g_autofree char *tally = status_tally(entries);
    g_autofree char *report = g_build_filename(submit->request->folder, "report.html", NULL);
    message("%s.", tally);
    if (!submit->has_no_report && g_file_test(report, G_FILE_TEST_EXISTS))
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
    if (submit->is_dry || submit->partition->settings.build != BUILD_HERE)
        return false;
    g_autoptr(GPtrArray) builds = builds_of(submit->plan->results->points, submit->folder->path);
    return builds->len;
}

static bool build(const struct submit *submit, GError **error) {
    const char *path = submit->folder->path;
    g_autoptr(Results) stored = results_load(path, error);
    g_autoptr(GArray) queue = stored ? queue_read(stored, error) : NULL;
    g_autoptr(GPtrArray) builds =
        queue ? campaign_builds(queue, stored, submit->plan->results->points) : NULL;
    return builds && builds_run(submit->folder, builds, error);
}

/* Points whose build has just failed are failed here, which starts no program, and not in a job
 * that may wait for hours. Returns the others. */
static GPtrArray *fail_unbuilt(const struct submit *submit, struct fingerprints *fingerprints,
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
    provenance_start_run(&run);
    const struct allocation here = allocation_of_machine();
    const struct runner_setup setup = {
        .folder = submit->folder, .fingerprints = fingerprints, .allocation = &here, .run = &run};
    return runner_run(&setup, unbuilt, error) ? g_steal_pointer(&built) : NULL;
}

static int send_plan(const struct submit *submit, bool has_built) {
    struct folder *folder = submit->folder;
    g_autoptr(GError) error = NULL;
    g_autoptr(Fingerprints) fingerprints = fingerprints_open(folder, NULL, &error);
    if (!fingerprints ||
        !fingerprints_check_all(fingerprints, submit->plan->results->points, &error))
        return error_report(error);
    if (submit->is_dry)
        return write_only(submit, &error) ? EXIT_FINE : error_report(error);
    g_autoptr(GPtrArray) points =
        folder_add_plan(folder, submit->plan->results, submit->request->sweep->ini, &error);
    g_autoptr(GPtrArray) built = !points     ? NULL
                                 : has_built ? fail_unbuilt(submit, fingerprints, points, &error)
                                             : g_ptr_array_ref(points);
    if (!built || !send_jobs(submit, built, &error))
        return error_report(error);
    locks_release(folder->locks, LOCK_SUBMIT);
    if (submit->waits)
        return wait_for_points(submit, points);
    return built->len < points->len ? EXIT_FAILED : EXIT_FINE;
}

static int submit_plan(struct submit submit) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Folder) folder = submit.folder =
        check_path(submit.request->folder, &error)
            ? request_open_folder(submit.request, submit.plan, &error)
            : NULL;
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

int command_submit(int argc, char **argv) {
    enum { DROPS_SHOWN = 8 };
    struct submit submit = {0};
    const GOptionEntry flags[] = {
        {"wait", 0, 0, G_OPTION_ARG_NONE, &submit.waits, "Return when the jobs have ended", NULL},
        {"dry-run", 0, 0, G_OPTION_ARG_NONE, &submit.is_dry,
         "Show the jobs and write their scripts, but submit none", NULL},
        {"no-report", 0, 0, G_OPTION_ARG_NONE, &submit.has_no_report, "Queue no job for the report",
         NULL},
        {0},
    };
    g_autoptr(GError) error = NULL;
    g_autoptr(Request) request =
        request_parse((struct usage){.summary = "Sends what is missing of a sweep to SLURM in a "
                                                "few jobs, and a last one for\nthe report.",
                                     .flags = {flags},
                                     .example = "shoal submit sweep.ini slurm.max_nodes=4 --wait"},
                      argc, argv, &error);
    if (request && request->is_fresh && submit.is_dry)
        bad_input(&error,
                  "a dry run sets nothing aside; `shoal plan --slurm --fresh` shows those jobs");
    struct partition partition;
    g_autoptr(Plan) plan =
        request && !error && partition_find(&request->slurm, submit.is_dry, &partition, &error)
            ? request_plan(request, &partition.capacity, &error)
            : NULL;
    if (!plan)
        return error_report(error);
    plan_print_drops(plan, DROPS_SHOWN, stderr);
    submit.request = request;
    submit.partition = &partition;
    submit.plan = plan;
    return submit_plan(submit);
}
