/* `shoal submit`: builds what a sweep needs, sends what is missing to SLURM, and may wait for it.
 */
#include "jobs/actions/actions.h"

#include <inttypes.h>
#include <string.h>

#include "common/files.h"
#include "common/model/groups.h"
#include "common/model/hosts.h"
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
#include "jobs/submit/sbatch.h"
#include "jobs/submit/script.h"
#include "jobs/system/guard.h"
#include "jobs/system/spawn.h"

/* The jobs for one target. */
struct batch {
    const struct target *target;
    const struct partition *partition;
    GPtrArray *points, *missing; /* all that are for it, and those that need a job */
    GArray *jobs;                /* struct packed_job */
    char *number;                /* as in submission.h, once its files are written */
    GPtrArray *scripts;          /* the paths of the jobs' scripts */
};

/* What one `shoal submit` adds to the queue. */
struct submission {
    const struct request *request;
    GPtrArray *queue;      /* struct queued: the folder's jobs that are there already */
    GArray *batches;       /* struct batch */
    guint jobs;            /* of all batches */
    size_t done, queued;   /* points that need no new job */
    size_t without_a_slot; /* points that need one, when max_jobs allows none */
    GError *hopeless;      /* about the points that get no job, since none could finish a launch */
    char *report;          /* the path of its script */
};

static struct batch *batch_at(const struct submission *submission, guint index) {
    return &g_array_index(submission->batches, struct batch, index);
}

static void batch_clear(struct batch *batch) {
    g_ptr_array_unref(batch->points);
    g_ptr_array_unref(batch->missing);
    g_clear_pointer(&batch->jobs, g_array_unref);
    g_clear_pointer(&batch->scripts, g_ptr_array_unref);
    g_free(batch->number);
}

static void submission_clear(struct submission *submission) {
    g_clear_pointer(&submission->queue, g_ptr_array_unref);
    g_clear_pointer(&submission->batches, g_array_unref);
    g_clear_error(&submission->hopeless);
    g_free(submission->report);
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

/* The report waits for all jobs, which SLURM can arrange only within a cluster. */
static bool check_one_cluster(const struct submission *submission, const char *folder,
                              GError **error) {
    const GArray *partitions = submission->request->partitions;
    const char *wanted = g_array_index(partitions, struct partition, 0).settings.clusters;
    for (guint i = 1; i < partitions->len; i++)
        if (g_array_index(partitions, struct partition, i).settings.clusters != wanted)
            return bad_input(error, "The sweep's machines are in several clusters. Submit for one "
                                    "machine, and when its jobs have ended, for the next.");
    g_autofree char *cluster = submission_read_cluster(folder);
    return !submission->queue->len || g_strcmp0(cluster, wanted) == 0 ||
           bad_input(error,
                     "%s has jobs on %s; let them end or `shoal cancel` them before you change the "
                     "cluster",
                     folder, cluster ? cluster : "this cluster");
}

static void find_missing(struct submission *submission, struct batch *batch,
                         const struct schedule *schedule, GHashTable *holders) {
    bool leaves_hosts = false;
    for (guint i = 0; i < batch->points->len; i++) {
        struct point *point = batch->points->pdata[i];
        const struct partition *partition = batch->partition;
        point->has_new_hosts =
            point_has_hosts(point) && point_count_nodes(point) < partition->in_service;
        leaves_hosts |= point_has_hosts(point) && partition->in_service < partition->all_in_service;
        if (!schedule_is_open(schedule, point))
            submission->done++;
        else if (g_hash_table_contains(holders, point))
            submission->queued++;
        else
            g_ptr_array_add(batch->missing, point);
    }
    if (leaves_hosts)
        message("A job may have %" PRIu64 " of the %" PRIu64
                " nodes in service, by max_nodes or the "
                "partition's limit. So `hosts` leaves the others untested.",
                batch->partition->in_service, batch->partition->all_in_service);
    g_autoptr(GError) hopeless = NULL;
    if (pack_remove_hopeless(batch->missing, schedule, batch->partition, &hopeless))
        return;
    if (submission->hopeless)
        g_prefix_error(&submission->hopeless, "%s\n", hopeless->message);
    else
        submission->hopeless = g_steal_pointer(&hopeless);
}

/* The batches that need jobs share what max_jobs leaves. */
static void pack_batches(struct submission *submission, const struct results *results,
                         const struct schedule *schedule) {
    uint64_t used = count_queued(submission->queue, false), needy = 0;
    for (guint i = 0; i < submission->batches->len; i++)
        needy += batch_at(submission, i)->missing->len > 0;
    for (guint i = 0; i < submission->batches->len; i++) {
        struct batch *batch = batch_at(submission, i);
        const struct slurm_settings *settings = &batch->partition->settings;
        const uint64_t left = settings->max_jobs - MIN(settings->max_jobs, used);
        const uint64_t slots = batch->missing->len ? (left + needy - 1) / needy : 0;
        needy -= batch->missing->len > 0;
        if (slots == 0) {
            submission->without_a_slot += batch->missing->len;
            g_ptr_array_set_size(batch->missing, 0);
        }
        batch->jobs = pack_jobs(batch->missing, schedule, batch->partition, slots);
        for (guint j = 0; j < batch->jobs->len; j++)
            used += g_array_index(batch->jobs, struct packed_job, j).tasks->len;
        g_autoptr(GPtrArray) builds =
            batch->missing->len && settings->build == BUILD_IN_JOB &&
                    !submission->request->has_no_build
                ? builds_to_run(submission->queue, results, batch->missing)
                : NULL;
        if (builds && builds->len)
            pack_add_build(batch->jobs, g_steal_pointer(&builds), batch->partition);
        submission->jobs += batch->jobs->len;
    }
}

/* `points` are among those of `results`. */
static bool choose_jobs(struct submission *submission, const struct results *results,
                        const GPtrArray *points, GError **error) {
    const struct request *request = submission->request;
    if (!(submission->queue = queue_read(results, error)) ||
        !check_one_cluster(submission, results->folder, error))
        return false;
    g_autoptr(GHashTable) holders = queue_holders(submission->queue, results);
    g_autoptr(Schedule) schedule = schedule_create(results->points);
    submission->batches = g_array_new(false, false, sizeof(struct batch));
    g_array_set_clear_func(submission->batches, (GDestroyNotify)batch_clear);
    for (guint i = 0; i < request->partitions->len; i++) {
        const struct target *target = target_at(request->targets, i);
        struct batch batch = {target, &g_array_index(request->partitions, struct partition, i),
                              target_points(target, points), .missing = g_ptr_array_new()};
        find_missing(submission, &batch, schedule, holders);
        g_array_append_val(submission->batches, batch);
    }
    pack_batches(submission, results, schedule);
    return true;
}

/* The report runs on the first machine without GPUs, if there is one. */
static struct batch *batch_of_report(const struct submission *submission) {
    for (guint i = 0; i < submission->batches->len; i++)
        if (!batch_at(submission, i)->partition->capacity.gpus)
            return batch_at(submission, i);
    return batch_at(submission, 0);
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
    struct bill bill = {0};
    for (guint i = 0; i < submission->batches->len; i++) {
        const struct batch *batch = batch_at(submission, i);
        if (batch->jobs->len && batch->target->machine)
            printf("On %s:\n", batch->target->capacity.name);
        if (batch->jobs->len)
            pack_print(batch->jobs, batch->partition, &bill);
    }
    if (bill.jobs)
        pack_print_total(&bill, batch_of_report(submission)->partition);
    if (bill.jobs && submission->without_a_slot)
        printf("Points that max_jobs leaves no job for: %zu.\n", submission->without_a_slot);
}

bool submit_preview(const struct request *request, const struct results *results,
                    const GPtrArray *points, GError **error) {
    g_auto(Submission) submission = {.request = request};
    if (!choose_jobs(&submission, results, points, error))
        return false;
    putchar('\n');
    print_jobs(&submission);
    return check_hopeless(&submission, error);
}

/* ---- Their scripts ---- */

/* Takes the text, and returns the script's path. */
static char *write_script(const char *folder, const char *name, char *text, GError **error) {
    g_autofree char *path = submission_path(folder, name, ".sbatch"), *taken = text;
    return text_write_file(path, taken, strlen(taken), error) ? g_steal_pointer(&path) : NULL;
}

/* Gives a batch the folder's next number, and writes its scripts and lists of points. */
static bool write_batch(const struct request *request, struct batch *batch, GError **error) {
    const char *folder = request->folder->path;
    struct run run = request_of_partition(batch->partition);
    if (!request_provenance(request, &run, error) ||
        !(batch->number = submission_create(folder, &run, error)))
        return false;
    batch->scripts = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0, count = 0; i < batch->jobs->len; i++) {
        const struct packed_job *job = &g_array_index(batch->jobs, struct packed_job, i);
        g_autofree char *name =
            job->is_build ? g_strconcat(batch->number, "-build", NULL)
                          : g_strdup_printf("%s-%u%s", batch->number, ++count,
                                            job->is_follow_up ? SUBMISSION_FOLLOW_UP : "");
        for (guint j = 0; j < job->tasks->len; j++) {
            g_autofree char *task = g_strdup_printf("%s-%u", name, j);
            if (!submission_write_points(folder, task, job->tasks->pdata[j], error))
                return false;
        }
        g_ptr_array_add(
            batch->scripts,
            write_script(folder, name, script_for_job(folder, name, job, batch->partition), error));
        if (!batch->scripts->pdata[i])
            return false;
    }
    return true;
}

static bool write_files(struct submission *submission, GError **error) {
    const char *folder = submission->request->folder->path;
    const struct batch *of_report = batch_of_report(submission);
    for (guint i = 0; i < submission->batches->len; i++) {
        struct batch *batch = batch_at(submission, i);
        if ((batch->jobs->len || batch == of_report) &&
            !write_batch(submission->request, batch, error))
            return false;
    }
    g_autofree char *name = g_strconcat(of_report->number, "-report", NULL);
    return submission_write_cluster(folder, of_report->partition->settings.clusters, error) &&
           (submission->report = write_script(
                folder, name, script_for_report(folder, name, of_report->partition), error));
}

/* ---- sbatch ---- */

/* NULL for no builds. It takes the place of a dependency in `options`, so it includes that. */
static char *after_builds(const GString *ids, const struct partition *partition) {
    const char *own = partition->settings.dependency;
    return ids->len
               ? g_strconcat("afterok", ids->str, own && !strchr(own, '?') ? "," : NULL, own, NULL)
               : NULL;
}

/* Adds the ids to `jobs`. `queued_builds` holds those of earlier submissions' builds. */
static bool submit_batch(const struct batch *batch, const char *folder, const char *queued_builds,
                         GString *jobs, GError **error) {
    g_autoptr(GString) builds = g_string_new(queued_builds);
    /* As soon as one job of a chain finishes the work, SLURM cancels all that follow it. */
    g_autoptr(GString) chain = g_string_new(NULL);
    for (guint i = 0; i < batch->jobs->len; i++) {
        const struct packed_job *job = &g_array_index(batch->jobs, struct packed_job, i);
        if (!job->is_follow_up)
            g_string_truncate(chain, 0);
        g_autofree char *built = after_builds(builds, batch->partition);
        g_autofree char *after =
            chain->len ? g_strconcat("afternotok", chain->str, built ? "," : NULL, built, NULL)
                       : g_strdup(built);
        g_autofree char *id = sbatch_submit(folder, batch->scripts->pdata[i], after, error);
        if (!id)
            return false;
        g_string_append_printf(jobs, ":%s", id);
        g_string_append_printf(job->is_build ? builds : chain, ":%s", id);
    }
    return true;
}

/* If sbatch refuses a job, those before it stay queued and still get their report. */
static bool submit_scripts(const struct submission *submission, GError **error) {
    const char *folder = submission->request->folder->path;
    const bool with_report = !submission->request->has_no_report;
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
    for (guint i = 0; i < submission->batches->len && !refusal; i++)
        submit_batch(batch_at(submission, i), folder, builds->str, jobs, &refusal);
    g_autofree char *after = jobs->len ? g_strconcat("afterany", jobs->str, NULL) : NULL;
    if (with_report && after)
        g_free(sbatch_submit(folder, submission->report, after, refusal ? NULL : &refusal));
    return !refusal || unfinished(error, "%s\n%s The same command submits what is still missing.",
                                  refusal->message,
                                  after ? "The jobs before that are queued."
                                        : "No job was queued, as far as SLURM says.");
}

/* ---- The command ---- */

static bool keep_dry_plan(const struct request *request, const char *number, GError **error) {
    g_autofree char *path = submission_file(request->folder->path, number, "");
    struct results plan = *request->plan->results;
    plan.folder = path;
    return files_make_folder(path, error) && catalogue_write(&plan, error);
}

static bool write_only(struct submission *submission, GError **error) {
    g_autoptr(GPtrArray) points = NULL;
    g_autoptr(Results) results = request_preview(submission->request, &points, error);
    if (!results || !choose_jobs(submission, results, points, error) ||
        (!submission->jobs && !check_hopeless(submission, error)) ||
        !write_files(submission, error))
        return false;
    g_autoptr(GPtrArray) scripts = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < submission->batches->len; i++) {
        const char *number = batch_at(submission, i)->number;
        if (number && !keep_dry_plan(submission->request, number, error))
            return false;
        if (number)
            text_note(scripts, "%s/jobs/%s-*.sbatch", submission->request->path, number);
    }
    print_jobs(submission);
    fflush(stdout);
    g_autofree char *list = text_list(scripts, scripts->len);
    message("Nothing was submitted or built. The scripts are %s.", list);
    return check_hopeless(submission, error);
}

static bool name_binding(GString *name, const void *item, G_GNUC_UNUSED const void *context) {
    const struct point *point = item;
    group_name_add(name, KEY_NAME(label), point->keys.label);
    group_name_add(name, KEY_NAME(machine), point_machine(point));
    return true;
}

/* Points of these labels and machines that wait in the queue must not end up beside something else.
 */
static bool check_queued(const struct submission *submission, const GPtrArray *points,
                         GError **error) {
    const struct results *results = submission->request->folder->results;
    g_autoptr(Groups) bindings = groups_create(points, name_binding, NULL);
    g_autoptr(GString) name = g_string_new(NULL);
    g_autoptr(GHashTable) holders = queue_holders(submission->queue, results);
    g_autoptr(GHashTable) submissions =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)submitted_destroy);
    for (guint i = 0; i < results->points->len; i++) {
        const struct point *point = results->points->pdata[i];
        struct queued *job = g_hash_table_lookup(holders, point);
        name_binding(g_string_truncate(name, 0), point, NULL);
        if (!job || !job->task || !groups_named(bindings, name))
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

static bool check_slots(const struct submission *submission, GError **error) {
    return !submission->without_a_slot ||
           unfinished(error,
                      "%zu point%s for a job, but max_jobs are queued already; submit "
                      "again when some have ended.",
                      submission->without_a_slot,
                      submission->without_a_slot == 1 ? " waits" : "s wait");
}

static bool note_inputs(const struct submission *submission, GError **error) {
    for (guint i = 0; i < submission->batches->len; i++) {
        const struct batch *batch = batch_at(submission, i);
        if (batch->number &&
            !manifests_submit(submission->request->manifests, batch->number, batch->points, error))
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
    if (!submission->jobs && !check_slots(submission, error))
        return false;
    const bool lacks_report = !request->has_no_report && count_queued(submission->queue, false) &&
                              !count_queued(submission->queue, true);
    if (!submission->jobs && !check_hopeless(submission, error))
        return false;
    if (!submission->jobs && !lacks_report) {
        message("Nothing to submit.");
        /* The report's own job may have been refused or cancelled. */
        return submission->queue->len || request->has_no_report ||
               request->write_report(request->path, error);
    }
    if (!write_files(submission, error) || !note_inputs(submission, error) ||
        !submit_scripts(submission, error))
        return false;
    g_autofree char *status =
        spawn_join_words((const char *const[]){"shoal", "status", request->path, NULL});
    if (!waits)
        message("Follow it with: %s", status);
    return true;
}

/* `path` is the folder as the user named it. */
static int wait_for_points(struct results *results, const GPtrArray *points, const char *path,
                           bool has_no_report) {
    message("Waiting for the jobs. Ctrl-C leaves them running.");
    g_autoptr(GPtrArray) queue = queue_wait(results);
    for (guint i = 0; i < points->len; i++)
        ((struct point *)points->pdata[i])->has_new_hosts = false;
    g_autoptr(GError) error = NULL;
    if (!results_read_launches(results, &error) ||
        (has_no_report && !timings_save(results, &error)))
        return error_report(error);
    g_autoptr(GArray) entries = status_of_points(results, points, queue);
    for (enum state state = STATE_DONE; state < STATES; state++)
        status_print_state(entries, state, stderr);
    g_autofree char *tally = status_tally(entries);
    g_autofree char *report = g_build_filename(path, "report.html", NULL);
    message("%s.", tally);
    advice_print(results, entries, stderr);
    if (!has_no_report && g_file_test(report, G_FILE_TEST_EXISTS))
        message("The report is %s", report);
    return (int)status_exit_code(entries);
}

int action_await(const char *folder, bool has_no_report) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Results) results = results_load(folder, &error);
    return results ? wait_for_points(results, results->points, folder, has_no_report)
                   : error_report(error);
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

/* The planned points that have a build, and whose machine has it done where `submit` runs. */
static GPtrArray *built_here(const struct request *request) {
    GPtrArray *points = g_ptr_array_new();
    for (guint i = 0; i < request->targets->all->len && !request->has_no_build; i++) {
        const struct target *target = target_at(request->targets, i);
        g_autoptr(GPtrArray) own = target_points(target, request->plan->results->points);
        for (guint j = 0; j < own->len && target->slurm.build == BUILD_HERE; j++)
            if (((const struct point *)own->pdata[j])->keys.build)
                g_ptr_array_add(points, own->pdata[j]);
    }
    return points;
}

static bool build(const struct request *request, const GPtrArray *points, GError **error) {
    g_autoptr(Results) stored = results_load(request->folder->path, error);
    g_autoptr(GPtrArray) queue = stored ? queue_read(stored, error) : NULL;
    g_autoptr(GPtrArray) builds = queue ? builds_to_run(queue, stored, points) : NULL;
    return builds && builds_run(request->folder, builds, error);
}

/* Points whose build has just failed are failed here, which starts no program, and not in a job
 * that may wait for hours. Returns the others. */
static GPtrArray *fail_unbuilt(const struct request *request, const GPtrArray *tried,
                               GError **error) {
    g_autoptr(GHashTable) failed = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < tried->len; i++)
        if (build_has_failed(tried->pdata[i], request->folder->path))
            g_hash_table_add(failed, ((struct point *)tried->pdata[i])->id);
    g_autoptr(GPtrArray) built = g_ptr_array_new(), unbuilt = g_ptr_array_new();
    for (guint i = 0; i < request->points->len; i++) {
        struct point *point = request->points->pdata[i];
        g_ptr_array_add(g_hash_table_contains(failed, point->id) ? unbuilt : built, point);
    }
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
static bool plan_and_open(struct request *request, bool is_dry, GError **error) {
    static char notices[1 << 16];
    setvbuf(stderr, notices, _IOFBF, sizeof notices);
    const bool is_open = request_target_slurm(request, is_dry, error) &&
                         request_plan(request, DROPS_SHOWN, error) &&
                         check_path(request->path, error) && request_open_folder(request, error) &&
                         check_path(request->folder->path, error);
    if (is_open) {
        tell_guesses(request);
        targets_print(request->targets, stderr);
    }
    fflush(stderr);
    setvbuf(stderr, NULL, _IONBF, 0);
    return is_open;
}

int action_submit(struct request *request, bool is_dry, bool waits) {
    g_autoptr(GError) error = NULL;
    if (request->is_fresh && is_dry)
        bad_input(&error,
                  "a dry run sets nothing aside; `shoal plan --slurm --fresh` shows those jobs");
    if (error || !plan_and_open(request, is_dry, &error) ||
        !locks_wait(request->folder->locks, LOCK_SUBMIT, &error))
        return error_report(error);

    g_autoptr(GPtrArray) builds = is_dry ? g_ptr_array_new() : built_here(request);
    int code = EXIT_FINE;
    if (builds->len && guard_split(&code))
        return build(request, builds, &error) ? EXIT_FINE : error_report(error);
    if (code != EXIT_FINE || guard_stop_is_asked())
        return code == EXIT_FINE ? EXIT_UNFINISHED : code;

    g_auto(Submission) submission = {.request = request};
    if (!request_check_builds(request, NULL, &error))
        return error_report(error);
    if (is_dry)
        return write_only(&submission, &error) ? EXIT_FINE : error_report(error);
    if (!request_store_points(request, &error))
        return error_report(error);
    g_autoptr(GPtrArray) built = fail_unbuilt(request, builds, &error);
    if (!built || !send_jobs(&submission, built, waits, &error))
        return error_report(error);
    locks_release(request->folder->locks, LOCK_SUBMIT);
    const int refused = check_hopeless(&submission, &error) && check_slots(&submission, &error)
                            ? EXIT_FINE
                            : error_report(error);
    code = waits ? wait_for_points(request->folder->results, request->points, request->path,
                                   request->has_no_report)
           : built->len < request->points->len ? EXIT_FAILED
                                               : EXIT_FINE;
    return refused == EXIT_FINE ? code : refused;
}
