/* The text of the scripts that sbatch gets. */
#include "jobs/submit/script.h"

#include <string.h>

#include "common/files.h"
#include "common/number.h"
#include "jobs/slurm/commands.h"
#include "jobs/slurm/queue.h"
#include "jobs/system/spawn.h"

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
                             const char *log, double seconds, const struct partition *partition) {
    const struct slurm_settings *settings = &partition->settings;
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
    g_autofree char *partitions = partition_names_for(partition, seconds);
    add_flag(script, "job-name", job_name);
    add_flag(script, "chdir", folder);
    add_flag(script, "output", output->str);
    add_flag(script, "open-mode", "append");
    add_flag(script, "time", time);
    add_flag(script, "clusters", settings->clusters);
    add_flag(script, "partition", partitions);
    add_flag(script, "account", settings->account);
    add_flag(script, "qos", settings->qos);
    add_flag(script, "reservation", settings->reservation);
    add_flag(script, "constraint", settings->constraint);
    return script;
}

static char *end_script(GString *script, const char *options, const char *command,
                        const char *folder, const char *rest) {
    g_string_append(script, "#SBATCH --requeue\n");
    add_options(script, options);
    g_autofree char *shoal = files_beside_program("shoal");
    g_autofree char *line = spawn_join_words((const char *const[]){shoal, command, folder, NULL});
    g_string_append_printf(script, "\nexec %s%s\n", line, rest);
    return g_string_free(script, false);
}

/* A task for each core, with all of its CPUs: clusters differ in whether a bare task gets a core or
 * a hardware thread. If `options` gives one of the two counts, the other makes up the product. */
static void add_cpus(GString *script, const struct packed_job *job,
                     const struct partition *partition) {
    const struct slurm_settings *settings = &partition->settings;
    const uint64_t cpus = job->cores * partition->cpus_per_core;
    if (partition_gives_whole_nodes(partition) && job_is_exclusive(job, partition)) {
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

/* A job that tests hosts outlives a node that dies. It does not wait for the last few of many,
 * which may be drained by then, unless a point needs them all. */
static void add_nodes(GString *script, const struct packed_job *job) {
    enum { SPARED_OF = 50 };
    uint64_t fewest = job->nodes - job->nodes / SPARED_OF;
    bool has_hosts = false;
    for (guint t = 0; t < job->tasks->len && !job->is_build; t++) {
        const GPtrArray *points = job->tasks->pdata[t];
        for (guint i = 0; i < points->len; i++) {
            has_hosts |= point_has_hosts(points->pdata[i]);
            fewest = MAX(fewest, ((const struct point *)points->pdata[i])->keys.nodes);
        }
    }
    g_autofree char *range =
        g_strjoin("-", number_count(fewest).text, number_count(job->nodes).text, NULL);
    add_flag(script, "nodes",
             has_hosts && fewest < job->nodes ? range : number_count(job->nodes).text);
    if (has_hosts)
        g_string_append(script, "#SBATCH --no-kill\n");
}

char *script_for_job(const char *folder, const char *name, const struct packed_job *job,
                     const struct partition *partition) {
    const struct slurm_settings *settings = &partition->settings;
    const bool is_array = job->tasks->len > 1;
    GString *script = start_script(
        job->is_build
            ? "Builds what the points in its .points file need. The other jobs must wait for it."
        : job->is_follow_up
            ? "Goes on with what the job before it has left. It must wait for that one."
            : "Runs, one launch at a time, what is missing of the points in its .points file.",
        folder, name, is_array ? "-%a" : "-0", job->limit, partition);
    if (is_array)
        g_string_append_printf(script, "#SBATCH --array=0-%u\n", job->tasks->len - 1);
    add_nodes(script, job);
    if (!job->is_build || !partition->capacity.gpus)
        add_flag(script, "mem", settings->mem);
    add_cpus(script, job, partition);
    if (job->gpus && !settings->options_ask_for_gpus)
        add_flag(script, "gpus-per-node", number_count(job->gpus).text);
    g_autofree char *task =
        g_strdup_printf(is_array ? " \"%s-$SLURM_ARRAY_TASK_ID\"" : " %s-0", name);
    return end_script(script, job->is_build ? settings->options_without_gpus : settings->options,
                      "work", folder, task);
}

char *script_for_report(const char *folder, const char *name, const struct partition *partition) {
    GString *script = start_script("Builds the report from whatever has been measured.", folder,
                                   name, "", pack_report_seconds(partition), partition);
    add_flag(script, "nodes", number_count(MAX(partition->min_nodes, 1)).text);
    return end_script(script, partition->settings.options_without_gpus, "report", folder, "");
}
