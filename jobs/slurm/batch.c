/* Jobs of jobs/sweep.sbatch that have left no trace in their results folder yet. */
#include "jobs/slurm/batch.h"

#include <stdlib.h>
#include <string.h>

#include "common/error.h"
#include "jobs/slurm/commands.h"
#include "jobs/slurm/submission.h"

enum { ID, STATE, REASON, NAME, DIRECTORY, COMMAND };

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

static bool is_known(const GArray *queue, const char *id) {
    for (guint i = 0; i < queue->len; i++)
        if (g_str_equal(g_array_index(queue, struct queued, i).id, id))
            return true;
    return g_strcmp0(id, g_getenv("SLURM_JOB_ID")) == 0;
}

bool batch_add_jobs(GArray *queue, const char *folder, GError **error) {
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
            const struct queued queued = {.id = g_strdup(job[ID]),
                                          .state = g_strdup(job[STATE]),
                                          .reason = g_strdup(job[REASON])};
            g_array_append_val(queue, queued);
        } else if (!theirs && g_str_equal(job[STATE], "PENDING")) {
            message("Job %s waits to run a sweep, but SLURM does not show which. It is left alone; "
                    "`scancel %s` ends it.",
                    job[ID], job[ID]);
        }
    }
    return jobs;
}
