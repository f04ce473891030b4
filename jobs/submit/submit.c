/* Sends what is missing of a sweep to SLURM: the jobs that it needs, their scripts, and sbatch. */
#include "jobs/submit/submit.h"

#include <string.h>

#include "common/error.h"
#include "common/files.h"
#include "common/number.h"
#include "common/text.h"
#include "jobs/launch/build.h"
#include "jobs/run/schedule.h"
#include "jobs/slurm/commands.h"
#include "jobs/slurm/queue.h"
#include "jobs/slurm/submission.h"
#include "jobs/submit/pack.h"
#include "jobs/system/spawn.h"

/* ---- The jobs that are needed ---- */

static uint64_t count_queued(const GPtrArray *queue, bool reports) {
    uint64_t count = 0;
    for (guint i = 0; i < queue->len; i++) {
        const struct queued *queued = queue->pdata[i];
        count += queued->is_report == reports && !queued->is_build && !queued->is_ending;
    }
    return count;
}

GPtrArray *submit_builds(const GPtrArray *queue, const struct results *results,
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

struct submission *submit_prepare(const struct results *results, const GPtrArray *points,
                                  const struct partition *partition, GError **error) {
    g_autoptr(Submission) submission = g_new0(struct submission, 1);
    submission->partition = partition;
    submission->scripts = g_ptr_array_new_with_free_func(g_free);
    if (!(submission->queue = queue_read(results, error)))
        return NULL;
    g_autofree char *cluster = submission_read_cluster(results->folder);
    if (submission->queue->len && g_strcmp0(cluster, partition->settings.clusters)) {
        bad_input(
            error,
            "%s has jobs on %s; let them end or `shoal cancel` them before you change the cluster",
            results->folder, cluster ? cluster : "this cluster");
        return NULL;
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
    const uint64_t most = partition->settings.max_jobs;
    const uint64_t slots = most - MIN(most, count_queued(submission->queue, false));
    if (slots == 0) {
        submission->without_a_slot = missing->len;
        g_ptr_array_set_size(missing, 0);
    }
    submission->jobs = pack_jobs(missing, partition, slots);
    g_autoptr(GPtrArray) builds = missing->len && partition->settings.build == BUILD_IN_JOB
                                      ? submit_builds(submission->queue, results, missing)
                                      : NULL;
    if (builds && builds->len)
        pack_add_build(submission->jobs, g_steal_pointer(&builds), partition);
    return g_steal_pointer(&submission);
}

void submission_destroy(struct submission *submission) {
    if (!submission)
        return;
    g_clear_pointer(&submission->queue, g_ptr_array_unref);
    g_ptr_array_unref(submission->scripts);
    g_clear_pointer(&submission->jobs, g_array_unref);
    g_free(submission);
}

void submit_print(const struct submission *submission) {
    if (submission->done || submission->queued)
        printf("Points that need no new job: %zu done, %zu queued.\n", submission->done,
               submission->queued);
    if (submission->jobs->len)
        pack_print(submission->jobs, submission->partition);
}

bool submit_lacks_report(const struct submission *submission) {
    return count_queued(submission->queue, false) && !count_queued(submission->queue, true);
}

/* ---- Their scripts ---- */

/* sbatch has a quoting of its own. No text gets here with a line break in it. */
static void add_quoted(GString *script, const char *text) {
    if (*text && !strpbrk(text, " \t\"'\\#")) {
        g_string_append(script, text);
        return;
    }
    g_string_append_c(script, '"');
    for (const char *at = text; *at; at++)
        g_string_append_printf(script, strchr("\"\\", *at) ? "\\%c" : "%c", *at);
    g_string_append_c(script, '"');
}

/* Nothing for a NULL value. */
static void add_flag(GString *script, const char *flag, const char *value) {
    if (!value)
        return;
    g_string_append_printf(script, "#SBATCH --%s=", flag);
    add_quoted(script, value);
    g_string_append_c(script, '\n');
}

static void add_options(GString *script, const char *options) {
    g_auto(GStrv) words = options ? spawn_split_words(options, NULL) : NULL;
    for (char **word = words; word && *word; word++) {
        g_string_append(script, word == words ? "#SBATCH " : **word == '-' ? "\n#SBATCH " : " ");
        add_quoted(script, *word);
    }
    if (words)
        g_string_append_c(script, '\n');
}

static GString *start_script(const char *purpose, const char *folder, const char *name,
                             const char *log, double seconds,
                             const struct slurm_settings *settings) {
    GString *script = g_string_new(NULL);
    g_string_printf(
        script, "#!/bin/sh\n# %s\n# Written by `shoal submit`, and fit to submit again by hand.\n",
        purpose);
    g_autofree char *prefix = queue_name_prefix(folder);
    g_autofree char *job_name = g_strconcat(prefix, name, NULL);
    /* SLURM expands % in a log's whole path, even in the part that it takes from --chdir. */
    g_autoptr(GString) output = g_string_new(folder);
    g_string_replace(output, "%", "%%", 0);
    g_string_append_printf(output, "/logs/job-%s%s.log", name, log);
    g_autofree char *time = slurm_format_time(seconds);
    add_flag(script, "job-name", job_name);
    add_flag(script, "chdir", folder);
    add_flag(script, "output", output->str);
    add_flag(script, "open-mode", "append");
    add_flag(script, "time", time);
    add_flag(script, "clusters", settings->clusters);
    add_flag(script, "partition", settings->partition);
    add_flag(script, "account", settings->account);
    add_flag(script, "qos", settings->qos);
    add_flag(script, "reservation", settings->reservation);
    add_flag(script, "constraint", settings->constraint);
    return script;
}

static char *end_script(GString *script, const struct slurm_settings *settings, const char *command,
                        const char *folder, const char *rest) {
    g_string_append(script, "#SBATCH --requeue\n");
    add_options(script, settings->options);
    g_autofree char *shoal = files_beside_program("shoal");
    g_autofree char *line = spawn_join_words((const char *const[]){shoal, command, folder, NULL});
    g_string_append_printf(script, "\nexec %s%s\n", line, rest);
    return g_string_free(script, false);
}

/* A task for each core, with all of its CPUs: clusters differ in whether a bare task gets a core or
 * a hardware thread. If `options` gives one of the two counts, the other makes up the product. */
static void add_cpus(GString *script, const struct job *job, const struct partition *partition) {
    const struct slurm_settings *settings = &partition->settings;
    const uint64_t cpus = job->cores * partition->cpus_per_core;
    if (partition_gives_whole_nodes(partition)) {
        g_string_append(script, "#SBATCH --exclusive\n");
        if (settings->cores_per_node)
            add_flag(script, "mincpus", number_count(cpus).text);
        return;
    }
    const uint64_t per_node = settings->ntasks_per_node;
    const uint64_t tasks = per_node ? per_node : settings->ntasks / job->nodes;
    const uint64_t given = settings->cpus_per_task;
    const uint64_t each = given   ? given
                          : tasks ? (cpus + tasks - 1) / tasks
                                  : partition->cpus_per_core;
    if (!tasks)
        add_flag(script, "ntasks-per-node", number_count((cpus + each - 1) / each).text);
    if (!given && each > 1)
        add_flag(script, "cpus-per-task", number_count(each).text);
}

/* `name` is the script's, as in submission.h. */
static char *script_for_job(const char *folder, const char *name, const struct job *job,
                            const struct partition *partition) {
    const struct slurm_settings *settings = &partition->settings;
    const bool is_array = job->tasks->len > 1;
    GString *script = start_script(
        job->is_build
            ? "Builds what the points in its .points file need. The other jobs must wait for it."
            : "Runs, one launch at a time, what is missing of the points in its .points file.",
        folder, name, is_array ? "-%a" : "-0", settings->seconds, settings);
    if (is_array)
        g_string_append_printf(script, "#SBATCH --array=0-%u\n", job->tasks->len - 1);
    add_flag(script, "nodes", number_count(job->nodes).text);
    add_flag(script, "mem", settings->mem);
    add_cpus(script, job, partition);
    g_autofree char *task =
        g_strdup_printf(is_array ? " \"%s-$SLURM_ARRAY_TASK_ID\"" : " %s-0", name);
    return end_script(script, settings, "work", folder, task);
}

static char *script_for_report(const char *folder, const char *name,
                               const struct partition *partition) {
    GString *script = start_script("Builds the report from whatever has been measured.", folder,
                                   name, "", pack_report_seconds(partition), &partition->settings);
    add_flag(script, "nodes", number_count(MAX(partition->min_nodes, 1)).text);
    return end_script(script, &partition->settings, "report", folder, "");
}

/* Takes the text. */
static bool write_script(struct submission *submission, const char *name, char *text,
                         GError **error) {
    char *path = submission_path(submission->folder, name, ".sbatch");
    g_ptr_array_add(submission->scripts, path);
    const bool written = text_write_file(path, text, strlen(text), error);
    g_free(text);
    return written;
}

bool submit_write(struct submission *submission, const char *folder, const char *number,
                  GError **error) {
    const struct partition *partition = submission->partition;
    submission->folder = folder;
    if (!submission_write_cluster(folder, partition->settings.clusters, error))
        return false;
    for (guint i = 0, count = 0; i < submission->jobs->len; i++) {
        const struct job *job = &g_array_index(submission->jobs, struct job, i);
        g_autofree char *name = job->is_build ? g_strconcat(number, "-build", NULL)
                                              : g_strdup_printf("%s-%u", number, ++count);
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

bool submit_send(const struct submission *submission, bool with_report, GError **error) {
    const char *folder = submission->folder;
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
    for (guint i = 0; i < submission->jobs->len && !refusal; i++) {
        g_autofree char *after = after_builds(builds, submission->partition);
        g_autofree char *id = submit_script(folder, scripts->pdata[i], after, &refusal);
        if (id)
            g_string_append_printf(jobs, ":%s", id);
        if (id && g_array_index(submission->jobs, struct job, i).is_build)
            g_string_append_printf(builds, ":%s", id);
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
