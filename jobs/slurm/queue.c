/* A results folder's jobs in SLURM's queue. */
#include "jobs/slurm/queue.h"

#include <stdlib.h>
#include <string.h>

#include "common/error.h"
#include "jobs/slurm/commands.h"
#include "jobs/slurm/submission.h"

/* The columns that we ask squeue for. Its two listings start with the same four. */
enum { ID, STATE, REASON, NAME };
enum { OWN_ID = NAME + 1, INDEX };
enum { DIRECTORY = NAME + 1, COMMAND };

/* ---- The jobs that the folder knows ---- */

char *queue_name_prefix(const char *folder) {
    g_autofree char *real = realpath(folder, NULL);
    g_autofree char *name = g_path_get_basename(real ? real : folder);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_MD5, real ? real : folder, -1);
    g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-.", '_');
    return g_strdup_printf("shoal-%.24s-%.8s-", name, hash);
}

/* The jobs in which `shoal run` has worked on this very folder, and not on the one that it was
 * copied from. */
static GHashTable *jobs_of_runs(const struct results *results, const char *prefix) {
    GHashTable *jobs = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < results->runs->len; i++) {
        const struct run *run = results->runs->pdata[i];
        if (run->job && g_strcmp0(run->batch_of, prefix) == 0)
            g_hash_table_add(jobs, (char *)run->job);
    }
    return jobs;
}

static void queued_destroy(struct queued *queued) {
    g_free(queued->id);
    g_free(queued->task);
    g_free(queued->state);
    g_free(queued->reason);
    g_free(queued);
}

static struct queued *add_queued(GPtrArray *queue, char *const *fields) {
    struct queued *queued = g_new(struct queued, 1);
    *queued = (struct queued){.id = g_strdup(fields[ID]),
                              .state = g_strdup(fields[STATE]),
                              .reason = g_strdup(fields[REASON]),
                              .is_ending = g_str_equal(fields[STATE], "COMPLETING")};
    g_ptr_array_add(queue, queued);
    return queued;
}

GPtrArray *queue_read(const struct results *results, GError **error) {
    g_autoptr(GPtrArray) queue = g_ptr_array_new_with_free_func((GDestroyNotify)queued_destroy);
    g_autofree char *prefix = queue_name_prefix(results->folder);
    g_autoptr(GHashTable) runs = jobs_of_runs(results, prefix);
    if (!(submission_exists(results->folder) || g_hash_table_size(runs)) || !slurm_is_installed())
        return g_steal_pointer(&queue);

    g_autofree char *cluster = submission_read_cluster(results->folder);
    g_autoptr(GPtrArray) jobs = slurm_list_jobs(cluster, "iTrjAK", error);
    for (guint i = 0; jobs && i < jobs->len; i++) {
        char *const *fields = jobs->pdata[i];
        const char *script =
            g_str_has_prefix(fields[NAME], prefix) ? fields[NAME] + strlen(prefix) : NULL;
        if (!script && !g_hash_table_contains(runs, fields[OWN_ID]))
            continue;
        struct queued *queued = add_queued(queue, fields);
        queued->is_build = script && g_str_has_suffix(script, "build");
        queued->is_report = script && g_str_has_suffix(script, "report");
        if (script && !queued->is_build && !queued->is_report)
            queued->task = g_strconcat(script, "-",
                                       g_ascii_isdigit(*fields[INDEX]) ? fields[INDEX] : "0", NULL);
    }
    return jobs ? g_steal_pointer(&queue) : NULL;
}

GHashTable *queue_holders(const GPtrArray *queue, const struct results *results) {
    GHashTable *holders = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < queue->len; i++) {
        struct queued *queued = queue->pdata[i];
        g_autoptr(GPtrArray) points = queued->task && !queued->is_ending
                                          ? submission_read_points(results, queued->task, NULL)
                                          : NULL;
        for (guint j = 0; points && j < points->len; j++)
            if (!submission_task_follows(queued->task) || g_str_equal(queued->state, "RUNNING") ||
                !g_hash_table_contains(holders, points->pdata[j]))
                g_hash_table_insert(holders, points->pdata[j], queued);
    }
    return holders;
}

/* A controller that does not answer is waited for like the jobs, since they go on without it. */
GPtrArray *queue_wait(const struct results *results) {
    bool was_answering = true;
    for (gulong pause = G_USEC_PER_SEC / 4;; pause = MIN(pause + pause / 5, 30 * G_USEC_PER_SEC)) {
        g_autoptr(GError) error = NULL;
        g_autoptr(GPtrArray) queue = queue_read(results, &error);
        if (queue && queue->len == 0)
            return g_steal_pointer(&queue);
        if (error && was_answering)
            message("Still waiting, though %s", error->message);
        was_answering = queue;
        g_usleep(pause);
    }
}

/* scancel exits with 0 even for a job that it was not allowed to end. */
static bool check_ended(const char *cluster, const char *const *ids, GError **error) {
    enum { LOOKS = 5 };
    for (int look = 1;; look++) {
        g_autoptr(GPtrArray) jobs = slurm_list_jobs(cluster, "iT", error);
        char *const *left = NULL;
        for (guint i = 0; jobs && i < jobs->len && !left; i++) {
            char *const *job = jobs->pdata[i];
            if (g_strv_contains(ids, job[0]) && !g_str_equal(job[1], "COMPLETING"))
                left = job;
        }
        if (!left)
            return jobs;
        if (look == LOOKS)
            return unfinished(error, "job %s is still %s after scancel; try again", left[0],
                              left[1]);
        g_usleep(G_USEC_PER_SEC / 2);
    }
}

/* Reports first, or the end of the others would start them. */
bool queue_cancel(const GPtrArray *queue, const char *folder, bool only_reports, GError **error) {
    g_autoptr(GPtrArray) arguments = g_ptr_array_new();
    for (guint i = 0; i < queue->len; i++) {
        const struct queued *queued = queue->pdata[i];
        if (queued->is_report || !only_reports)
            g_ptr_array_insert(arguments, queued->is_report ? 0 : -1, queued->id);
    }
    if (arguments->len == 0)
        return true;
    g_ptr_array_insert(arguments, 0, (char *)"--quiet");
    g_ptr_array_insert(arguments, 0, (char *)"scancel");
    g_ptr_array_add(arguments, NULL);
    g_autofree char *cluster = submission_read_cluster(folder);
    g_auto(GStrv) lines = slurm_call(cluster, (const char *const *)arguments->pdata, error);
    return lines && check_ended(cluster, (const char *const *)arguments->pdata, error);
}

/* ---- Jobs of jobs/sweep.sbatch that have left no trace in their folder yet ---- */

/* With the links followed in as much of it as exists. */
static char *resolved(const char *path, const char *from) {
    g_autofree char *absolute = g_canonicalize_filename(path, from);
    g_autofree char *real = realpath(absolute, NULL);
    if (real)
        return g_steal_pointer(&real);
    g_autofree char *parent = g_path_get_dirname(absolute);
    g_autofree char *real_parent = resolved(parent, NULL);
    return g_build_filename(real_parent, strrchr(absolute, '/'), NULL);
}

static char *first_match(const char *pattern, const char *text) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

static bool is_file(const char *path, const char *from) {
    g_autofree char *absolute = g_canonicalize_filename(path, from);
    return g_file_test(absolute, G_FILE_TEST_IS_REGULAR);
}

/* SLURM joins the arguments with spaces, so a path may be several words. This is how many of them
 * name a file, if any do. */
static size_t words_of_file(char *const *words, const char *from) {
    g_autoptr(GString) path = g_string_new(NULL);
    for (size_t count = 0; words[count]; count++)
        if (is_file(g_string_append(g_string_append(path, count ? " " : ""), words[count])->str,
                    from))
            return count + 1;
    return 0;
}

static char *joined(char *const *words, size_t count) {
    g_autofree char **some = g_new0(char *, count + 1);
    memcpy(some, words, count * sizeof *words);
    return g_strjoinv(" ", some);
}

/* The folder that `shoal run` would take from these arguments, or NULL if they do not tell. */
static char *folder_of(const char *arguments, const char *from) {
    g_auto(GStrv) words = g_strsplit(arguments, " ", -1);
    g_autofree char *file = NULL;
    bool follows_key = false; /* whose value may end in the name of some other file */
    for (char **word = words; *word; word++) {
        const bool has_value = g_str_has_prefix(*word, "--output=");
        if (has_value ||
            (word[1] && (g_str_equal(*word, "-o") || g_str_equal(*word, "--output")))) {
            char **value = has_value ? word : word + 1;
            size_t count = 1;
            while (value[count] && *value[count] != '-' && !strchr(value[count], '=') &&
                   !words_of_file(value + count, from))
                count++;
            g_autofree char *text = joined(value, count);
            return g_strdup(has_value ? strchr(text, '=') + 1 : text);
        }
        const size_t count = file ? 0 : words_of_file(word, from);
        if (count && (!follows_key || g_str_has_suffix(word[count - 1], ".ini")))
            file = joined(word, count);
        follows_key |= strchr(*word, '=') != NULL;
    }
    g_autofree char *name = file ? first_match("([^/]+?)(?:\\.[^./]*)?$", file)
                                 : first_match("(?:^| )workload=(\\w+)(?: |$)", arguments);
    return name ? g_build_filename("results", name, NULL) : NULL;
}

/* What follows the script's name in one of the lines. */
static char *after_script(char *const *lines, const char *script) {
    g_autofree char *name = g_path_get_basename(script);
    g_autofree char *quoted = g_regex_escape_string(name, -1);
    g_autofree char *pattern =
        g_strdup_printf("(?:SubmitLine=|^sbatch |^\\S*/sbatch )(?:.*?[ /])?%s (.+)", quoted);
    char *arguments = NULL;
    for (; lines && *lines && !arguments; lines++)
        arguments = first_match(pattern, *lines);
    return arguments;
}

/* squeue shows them up to SLURM 22.05, and scontrol from 25.11. In between, only accounting does.
 */
static char *arguments_of(const char *cluster, char *const *job) {
    g_auto(GStrv) words = g_strsplit(job[COMMAND], " ", -1);
    const size_t script = words_of_file(words, job[DIRECTORY]);
    if (script && words[script])
        return g_strjoinv(" ", words + script);
    const char *const questions[][8] = {{"scontrol", "show", "job", job[ID]},
                                        {"sacct", "--noheader", "--parsable2", "--allocations",
                                         "--format=SubmitLine", "--jobs", job[ID]}};
    char *arguments = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(questions) && !arguments; i++) {
        g_auto(GStrv) lines = slurm_call(cluster, questions[i], NULL);
        arguments = after_script(lines, job[COMMAND]);
    }
    return arguments;
}

static bool is_known(const GPtrArray *queue, const char *id) {
    for (guint i = 0; i < queue->len; i++)
        if (g_str_equal(((const struct queued *)queue->pdata[i])->id, id))
            return true;
    return g_strcmp0(id, g_getenv("SLURM_JOB_ID")) == 0;
}

bool queue_add_waiting_sweeps(GPtrArray *queue, const char *folder, GError **error) {
    if (!slurm_is_installed())
        return true;
    g_autofree char *cluster = submission_read_cluster(folder);
    g_autofree char *ours = resolved(folder, NULL);
    g_autoptr(GPtrArray) jobs = slurm_list_jobs(cluster, "iTrjZo", error);
    for (guint i = 0; jobs && i < jobs->len; i++) {
        char *const *job = jobs->pdata[i];
        /* A copy of the script keeps the job's name, and `sbatch -J` keeps the script's. */
        if (is_known(queue, job[ID]) ||
            !(g_str_equal(job[NAME], "shoal") || strstr(job[COMMAND], "/sweep.sbatch")))
            continue;
        g_autofree char *arguments = arguments_of(cluster, job);
        g_autofree char *named = arguments ? folder_of(arguments, job[DIRECTORY]) : NULL;
        g_autofree char *theirs = named ? resolved(named, job[DIRECTORY]) : NULL;
        if (g_strcmp0(theirs, ours) == 0) {
            add_queued(queue, job);
        } else if (!theirs && g_str_equal(job[STATE], "PENDING")) {
            message("Job %s waits to run a sweep, but SLURM does not show which. It is left alone; "
                    "`scancel %s` ends it.",
                    job[ID], job[ID]);
        }
    }
    return jobs;
}
