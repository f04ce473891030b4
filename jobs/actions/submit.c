/* `shoal submit`: builds what a sweep needs, sends what is missing to SLURM, and may wait for it.
 */
#include "jobs/actions/actions.h"

#include <math.h>
#include <string.h>

#include "common/files.h"
#include "common/number.h"
#include "common/results/timings.h"
#include "common/text.h"
#include "jobs/launch/build.h"
#include "jobs/run/runner.h"
#include "jobs/run/schedule.h"
#include "jobs/slurm/commands.h"
#include "jobs/slurm/queue.h"
#include "jobs/slurm/submission.h"
#include "jobs/status/advice.h"
#include "jobs/store/provenance.h"
#include "jobs/submit/script.h"
#include "jobs/system/guard.h"
#include "jobs/system/spawn.h"

/* What one `shoal submit` adds to the queue. */
struct submission {
    const struct request *request;
    const struct partition *partition;
    struct run run; /* what it asks of SLURM */

    GPtrArray *queue;      /* struct queued: the folder's jobs that are there already */
    GArray *jobs;          /* struct packed_job */
    size_t done, queued;   /* points that need no new job */
    size_t without_a_slot; /* points that need one, when max_jobs allows none */
    GError *hopeless;      /* about the points that get no job, since none could finish a launch */

    char *number;       /* as in submission.h, once its files are written */
    GPtrArray *scripts; /* the paths of the jobs' scripts, and last the report's */
};

static void submission_clear(struct submission *submission) {
    g_clear_pointer(&submission->queue, g_ptr_array_unref);
    g_clear_pointer(&submission->jobs, g_array_unref);
    g_clear_pointer(&submission->scripts, g_ptr_array_unref);
    g_clear_error(&submission->hopeless);
    g_free(submission->number);
}

typedef struct submission Submission;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Submission, submission_clear)

/* ---- The jobs that are needed ---- */

static uint64_t count_queued(const GPtrArray *queue, bool reports) {
    uint64_t count = 0;
    for (guint i = 0; i < queue->len; i++) {
        const struct queued *queued = queue->pdata[i];
        count += queued->is_report == reports && !queued->is_build && !queued->is_ending;
    }
    return count;
}

/* A point for each build that `points` need, but for the builds that queued jobs need too: those
 * may not change under them. `points` need not be among those of `results`. */
static GPtrArray *builds_to_run(const GPtrArray *queue, const struct results *results,
                                const GPtrArray *points) {
    /* With the held points first, each of their builds is named by one of them. */
    g_autoptr(GHashTable) holders = queue_holders(queue, results);
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    for (guint i = 0; i < results->points->len; i++)
        if (g_hash_table_contains(holders, results->points->pdata[i]))
            g_ptr_array_add(all, results->points->pdata[i]);
    g_autoptr(GPtrArray) held = builds_of(all, results->folder);
    g_ptr_array_extend(all, (GPtrArray *)points, NULL, NULL);
    GPtrArray *builds = builds_of(all, results->folder);
    if (held->len) {
        g_ptr_array_remove_range(builds, 0, held->len);
        message("Builds that queued jobs need are not run again.");
    }
    return builds;
}

/* `points` are among those of `results`. */
static bool choose_jobs(struct submission *submission, const struct results *results,
                        const GPtrArray *points, GError **error) {
    const struct partition *partition = submission->partition;
    if (!(submission->queue = queue_read(results, error)))
        return false;
    g_autofree char *cluster = submission_read_cluster(results->folder);
    if (submission->queue->len && g_strcmp0(cluster, partition->settings.clusters)) {
        bad_input(
            error,
            "%s has jobs on %s; let them end or `shoal cancel` them before you change the cluster",
            results->folder, cluster ? cluster : "this cluster");
        return false;
    }
    g_autoptr(GHashTable) holders = queue_holders(submission->queue, results);
    g_autoptr(Schedule) schedule = schedule_create(results->points);
    g_autoptr(GPtrArray) missing = g_ptr_array_new();
    for (guint i = 0; i < points->len; i++) {
        if (!schedule_is_open(schedule, points->pdata[i]))
            submission->done++;
        else if (g_hash_table_contains(holders, points->pdata[i]))
            submission->queued++;
        else
            g_ptr_array_add(missing, points->pdata[i]);
    }
    pack_remove_hopeless(missing, schedule, partition, &submission->hopeless);
    const uint64_t most = partition->settings.max_jobs;
    const uint64_t slots = most - MIN(most, count_queued(submission->queue, false));
    if (slots == 0) {
        submission->without_a_slot = missing->len;
        g_ptr_array_set_size(missing, 0);
    }
    submission->jobs = pack_jobs(missing, schedule, partition, slots);
    g_autoptr(GPtrArray) builds = missing->len && partition->settings.build == BUILD_IN_JOB &&
                                          !submission->request->has_no_build
                                      ? builds_to_run(submission->queue, results, missing)
                                      : NULL;
    if (builds && builds->len)
        pack_add_build(submission->jobs, g_steal_pointer(&builds), partition);
    return true;
}

/* Fails with what is hopeless. That comes last, so that the other points get their jobs. */
static bool check_hopeless(struct submission *submission, GError **error) {
    fflush(stdout);
    if (!submission->hopeless)
        return true;
    g_propagate_error(error, g_steal_pointer(&submission->hopeless));
    return false;
}

static void print_jobs(const struct submission *submission) {
    if (submission->done || submission->queued)
        printf("Points that need no new job: %zu done, %zu queued.\n", submission->done,
               submission->queued);
    if (submission->jobs->len)
        pack_print(submission->jobs, submission->partition);
}

bool submit_preview(const struct request *request, const struct partition *partition,
                    const struct results *results, const GPtrArray *points, GError **error) {
    g_auto(Submission) submission = {.request = request, .partition = partition};
    if (!choose_jobs(&submission, results, points, error))
        return false;
    putchar('\n');
    print_jobs(&submission);
    return check_hopeless(&submission, error);
}

/* ---- Their scripts ---- */

/* Takes the text. */
static bool write_script(struct submission *submission, const char *name, char *text,
                         GError **error) {
    char *path = submission_path(submission->request->folder->path, name, ".sbatch");
    g_ptr_array_add(submission->scripts, path);
    const bool written = text_write_file(path, text, strlen(text), error);
    g_free(text);
    return written;
}

/* Starts the folder's next submission, and writes its scripts and lists of points. */
static bool write_files(struct submission *submission, GError **error) {
    const struct partition *partition = submission->partition;
    const char *folder = submission->request->folder->path;
    struct run run = submission->run;
    if (!request_provenance(submission->request, &run, error) ||
        !(submission->number = submission_create(folder, &run, error)))
        return false;
    const char *number = submission->number;
    submission->scripts = g_ptr_array_new_with_free_func(g_free);
    if (!submission_write_cluster(folder, partition->settings.clusters, error))
        return false;
    for (guint i = 0, count = 0; i < submission->jobs->len; i++) {
        const struct packed_job *job = &g_array_index(submission->jobs, struct packed_job, i);
        g_autofree char *name =
            job->is_build ? g_strconcat(number, "-build", NULL)
                          : g_strdup_printf("%s-%u%s", number, ++count,
                                            job->is_follow_up ? SUBMISSION_FOLLOW_UP : "");
        for (guint j = 0; j < job->tasks->len; j++) {
            g_autofree char *task = g_strdup_printf("%s-%u", name, j);
            if (!submission_write_points(folder, task, job->tasks->pdata[j], error))
                return false;
        }
        if (!write_script(submission, name, script_for_job(folder, name, job, partition), error))
            return false;
    }
    g_autofree char *name = g_strconcat(number, "-report", NULL);
    return write_script(submission, name, script_for_report(folder, name, partition), error);
}

/* ---- sbatch ---- */

/* sbatch may time out, or bury the id in notices, although the controller took the job. */
static char *find_in_queue(const char *cluster, const char *folder, const char *script) {
    g_autofree char *prefix = queue_name_prefix(folder);
    g_autofree char *file = g_path_get_basename(script);
    g_autofree char *name = g_strdup_printf("%s%.*s", prefix, (int)strcspn(file, "."), file);
    g_autoptr(GPtrArray) jobs = slurm_list_jobs(cluster, "ijT", NULL);
    for (guint i = 0; jobs && i < jobs->len; i++) {
        char *const *job = jobs->pdata[i];
        if (g_str_equal(job[1], name) && !g_str_equal(job[2], "COMPLETING"))
            return g_strndup(job[0], strcspn(job[0], "_"));
    }
    return NULL;
}

/* `after` is a dependency, or NULL. A job whose dependency has failed would wait for ever. */
static char *submit_script(const char *folder, const char *script, const char *after,
                           GError **error) {
    const char *const plain[] = {"sbatch", "--parsable", script, NULL};
    const char *const waiting[] = {
        "sbatch", "--parsable", "--kill-on-invalid-dep=yes", "--dependency", after, script, NULL};
    g_autofree char *cluster = submission_read_cluster(folder);
    g_autoptr(GError) refusal = NULL;
    g_auto(GStrv) lines = slurm_call(cluster, after ? waiting : plain, &refusal);
    char *id = lines ? slurm_find_job_id(lines) : NULL;
    if (id || (id = find_in_queue(cluster, folder, script)))
        message("Submitted job %s: jobs%s", id, strrchr(script, '/'));
    else if (lines)
        slurm_unclear("sbatch", lines, error);
    else
        g_propagate_error(error, g_steal_pointer(&refusal));
    return id;
}

/* NULL for no builds. It takes the place of a dependency in `options`, so it includes that. */
static char *after_builds(const GString *ids, const struct partition *partition) {
    const char *own = partition->settings.dependency;
    return ids->len
               ? g_strconcat("afterok", ids->str, own && !strchr(own, '?') ? "," : NULL, own, NULL)
               : NULL;
}

/* If sbatch refuses a job, those before it stay queued and still get their report. */
static bool submit_scripts(const struct submission *submission, GError **error) {
    const char *folder = submission->request->folder->path;
    const bool with_report = !submission->request->has_no_report;
    const GPtrArray *scripts = submission->scripts;
    g_autoptr(GString) jobs = g_string_new(NULL);
    g_autoptr(GString) builds = g_string_new(NULL);
    for (guint i = 0; i < submission->queue->len; i++) {
        const struct queued *queued = submission->queue->pdata[i];
        if (!queued->is_report)
            g_string_append_printf(jobs, ":%s", queued->id);
        if (queued->is_build && !queued->is_ending)
            g_string_append_printf(builds, ":%s", queued->id);
    }
    /* A report that is waiting would come too early now, and it takes up the user's quota. */
    if (with_report && !queue_cancel(submission->queue, folder, true, error))
        return false;
    g_autoptr(GError) refusal = NULL;
    /* As soon as one job of a chain finishes the work, SLURM cancels all that follow it. */
    g_autoptr(GString) chain = g_string_new(NULL);
    for (guint i = 0; i < submission->jobs->len; i++) {
        const struct packed_job *job = &g_array_index(submission->jobs, struct packed_job, i);
        if (!job->is_follow_up)
            g_string_truncate(chain, 0);
        g_autofree char *built = after_builds(builds, submission->partition);
        g_autofree char *after =
            chain->len ? g_strconcat("afternotok", chain->str, built ? "," : NULL, built, NULL)
                       : g_strdup(built);
        g_autofree char *id = submit_script(folder, scripts->pdata[i], after, &refusal);
        if (!id)
            break;
        g_string_append_printf(jobs, ":%s", id);
        g_string_append_printf(job->is_build ? builds : chain, ":%s", id);
    }
    g_autofree char *after = jobs->len ? g_strconcat("afterany", jobs->str, NULL) : NULL;
    if (with_report && after)
        g_free(submit_script(folder, scripts->pdata[scripts->len - 1], after,
                             refusal ? NULL : &refusal));
    return !refusal || unfinished(error, "%s\n%s The same command submits what is still missing.",
                                  refusal->message,
                                  after ? "The jobs before that are queued."
                                        : "No job was queued, as far as SLURM says.");
}

/* ---- The command ---- */

static bool keep_dry_plan(const struct submission *submission, GError **error) {
    const struct request *request = submission->request;
    g_autofree char *path = submission_file(request->folder->path, submission->number, "");
    struct results plan = *request->plan->results;
    plan.folder = path;
    return files_make_folder(path, error) && catalogue_write(&plan, error);
}

static bool write_only(struct submission *submission, GError **error) {
    g_autoptr(GPtrArray) points = NULL;
    g_autoptr(Results) results = request_preview(submission->request, &points, error);
    if (!results || !choose_jobs(submission, results, points, error) ||
        (submission->jobs->len == 0 && !check_hopeless(submission, error)) ||
        !write_files(submission, error) || !keep_dry_plan(submission, error))
        return false;
    print_jobs(submission);
    fflush(stdout);
    message("Nothing was submitted or built. The scripts are %s/jobs/%s-*.sbatch.",
            submission->request->path, submission->number);
    return check_hopeless(submission, error);
}

/* Points of these labels that wait in the queue must not end up beside something else. */
static bool check_queued(const struct submission *submission, const GPtrArray *points,
                         GError **error) {
    const struct results *results = submission->request->folder->results;
    g_autoptr(GHashTable) labels = g_hash_table_new(NULL, NULL); /* which are interned */
    for (guint i = 0; i < points->len; i++)
        g_hash_table_add(labels, (char *)((const struct point *)points->pdata[i])->keys.label);
    g_autoptr(GHashTable) holders = queue_holders(submission->queue, results);
    g_autoptr(GHashTable) submissions =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)submitted_destroy);
    for (guint i = 0; i < results->points->len; i++) {
        const struct point *point = results->points->pdata[i];
        struct queued *job = g_hash_table_lookup(holders, point);
        if (!job || !job->task || !g_hash_table_contains(labels, point->keys.label))
            continue;
        if (!g_hash_table_contains(submissions, job))
            g_hash_table_insert(submissions, job,
                                submitted_read(results->folder, job->task, false, error));
        const struct submitted *submitted = g_hash_table_lookup(submissions, job);
        if (!submitted ||
            !manifests_check_queued(submission->request->manifests, point, submitted, error))
            return false;
    }
    return true;
}

static bool send_jobs(struct submission *submission, const GPtrArray *points, bool waits,
                      GError **error) {
    const struct request *request = submission->request;
    if (!choose_jobs(submission, request->folder->results, points, error) ||
        !check_queued(submission, points, error))
        return false;
    print_jobs(submission);
    fflush(stdout);
    if (submission->without_a_slot)
        return unfinished(error,
                          "%zu points wait for a job, but max_jobs are queued already; submit "
                          "again when some have ended.",
                          submission->without_a_slot);
    const bool lacks_report = !request->has_no_report && count_queued(submission->queue, false) &&
                              !count_queued(submission->queue, true);
    if (!submission->jobs->len && !check_hopeless(submission, error))
        return false;
    if (!submission->jobs->len && !lacks_report) {
        message("Nothing to submit.");
        /* The report's own job may have been refused or cancelled. */
        return submission->queue->len || request->has_no_report ||
               request->write_report(request->path, error);
    }
    if (!write_files(submission, error) ||
        !manifests_submit(request->manifests, submission->number, points, error) ||
        !submit_scripts(submission, error))
        return false;
    g_autofree char *status =
        spawn_join_words((const char *const[]){"shoal", "status", request->path, NULL});
    if (!waits)
        message("Follow it with: %s", status);
    return true;
}

static int wait_for_points(const struct request *request) {
    struct results *results = request->folder->results;
    message("Waiting for the jobs. Ctrl-C leaves them running.");
    g_autoptr(GPtrArray) queue = queue_wait(results);
    g_autoptr(GError) error = NULL;
    if (!results_read_launches(results, &error) ||
        (request->has_no_report && !timings_save(results, &error)))
        return error_report(error);
    g_autoptr(GArray) entries = status_of_points(results, request->points, queue);
    status_print_state(entries, STATE_PENDING, stderr);
    status_print_state(entries, STATE_FAILED, stderr);
    g_autofree char *tally = status_tally(entries);
    g_autofree char *report = g_build_filename(request->path, "report.html", NULL);
    message("%s.", tally);
    advice_print(results, entries, stderr);
    if (!request->has_no_report && g_file_test(report, G_FILE_TEST_EXISTS))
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

static bool builds_here(const struct request *request) {
    if (request->has_no_build || request->slurm.build != BUILD_HERE)
        return false;
    g_autoptr(GPtrArray) builds = builds_of(request->plan->results->points, request->folder->path);
    return builds->len;
}

static bool build(const struct request *request, GError **error) {
    g_autoptr(Results) stored = results_load(request->folder->path, error);
    g_autoptr(GPtrArray) queue = stored ? queue_read(stored, error) : NULL;
    g_autoptr(GPtrArray) builds =
        queue ? builds_to_run(queue, stored, request->plan->results->points) : NULL;
    return builds && builds_run(request->folder, builds, error);
}

/* Points whose build has just failed are failed here, which starts no program, and not in a job
 * that may wait for hours. Returns the others. */
static GPtrArray *fail_unbuilt(const struct request *request, GError **error) {
    const GPtrArray *points = request->points;
    g_autoptr(GPtrArray) built = g_ptr_array_new();
    g_autoptr(GPtrArray) unbuilt = g_ptr_array_new();
    for (guint i = 0; i < points->len; i++)
        g_ptr_array_add(build_has_failed(points->pdata[i], request->folder->path) ? unbuilt : built,
                        points->pdata[i]);
    if (unbuilt->len == 0)
        return g_steal_pointer(&built);
    struct run run = {0};
    if (!request_provenance(request, &run, error))
        return NULL;
    const struct allocation here = allocation_of_machine();
    provenance_start_run(&run, &here);
    const struct runner_setup setup = {.folder = request->folder,
                                       .manifests = request->manifests,
                                       .allocation = &here,
                                       .run = &run};
    return runner_run(&setup, unbuilt, error) ? g_steal_pointer(&built) : NULL;
}

/* Every time limit rests on the time of a launch. */
static void tell_guesses(const struct request *request) {
    const struct results *results = request->preview ? request->preview : request->plan->results;
    const GPtrArray *planned = request->plan->results->points;
    g_autoptr(Schedule) schedule = schedule_create(results->points);
    size_t guessed = 0;
    for (guint i = 0; i < planned->len; i++) {
        const struct point *point =
            g_hash_table_lookup(results->by_id, ((const struct point *)planned->pdata[i])->id);
        const struct cost cost = schedule_cost(schedule, point);
        guessed += cost.source == COST_GUESS && schedule_is_open(schedule, point);
    }
    if (guessed)
        printf("Launch times are a guess for %zu point%s. If they are long, set `estimate`.\n",
               guessed, text_plural(guessed));
    fflush(stdout);
}

/* The notices about the partition and the plan are held back, so that a guess is told first. */
static bool plan_and_open(struct request *request, bool is_dry, struct partition *partition,
                          GError **error) {
    static char notices[1 << 16];
    setvbuf(stderr, notices, _IOFBF, sizeof notices);
    const bool is_open = partition_find(&request->slurm, is_dry, partition, error) &&
                         request_plan(request, &partition->capacity, DROPS_SHOWN, error) &&
                         check_path(request->path, error) && request_open_folder(request, error) &&
                         check_path(request->folder->path, error);
    if (is_open)
        tell_guesses(request);
    fflush(stderr);
    setvbuf(stderr, NULL, _IONBF, 0);
    return is_open;
}

static struct run request_of(const struct partition *partition) {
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

int action_submit(struct request *request, bool is_dry, bool waits) {
    g_autoptr(GError) error = NULL;
    g_auto(Partition) partition = {0};
    if (request->is_fresh && is_dry)
        bad_input(&error,
                  "a dry run sets nothing aside; `shoal plan --slurm --fresh` shows those jobs");
    if (error || !plan_and_open(request, is_dry, &partition, &error) ||
        !locks_wait(request->folder->locks, LOCK_SUBMIT, &error))
        return error_report(error);

    const bool builds = !is_dry && builds_here(request);
    int code = EXIT_FINE;
    if (builds && guard_split(&code))
        return build(request, &error) ? EXIT_FINE : error_report(error);
    if (code != EXIT_FINE || guard_stop_is_asked())
        return code == EXIT_FINE ? EXIT_UNFINISHED : code;

    g_auto(Submission) submission = {request, &partition, .run = request_of(&partition)};
    if (!request_check_builds(request, &submission.run, &error))
        return error_report(error);
    if (is_dry)
        return write_only(&submission, &error) ? EXIT_FINE : error_report(error);
    if (!request_store_points(request, &error))
        return error_report(error);
    g_autoptr(GPtrArray) built =
        builds ? fail_unbuilt(request, &error) : g_ptr_array_ref(request->points);
    if (!built || !send_jobs(&submission, built, waits, &error))
        return error_report(error);
    locks_release(request->folder->locks, LOCK_SUBMIT);
    const int refused = check_hopeless(&submission, &error) ? EXIT_FINE : error_report(error);
    code = waits                               ? wait_for_points(request)
           : built->len < request->points->len ? EXIT_FAILED
                                               : EXIT_FINE;
    return refused == EXIT_FINE ? code : refused;
}
