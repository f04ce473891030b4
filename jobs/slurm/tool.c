/* Calls to SLURM's commands, and the forms in which they write. */
#include "jobs/slurm/tool.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#include "common/error.h"
#include "common/number.h"
#include "common/text.h"
#include "jobs/system/process.h"
#include "jobs/system/spawn.h"

bool slurm_is_installed(void) {
    g_autofree char *sbatch = spawn_find_program("sbatch", NULL, NULL);
    return sbatch;
}

static bool has_any_prefix(const char *text, const char *const *prefixes) {
    while (*prefixes && !g_str_has_prefix(text, *prefixes))
        prefixes++;
    return *prefixes;
}

/* A job's own variables would leak into the jobs that it submits, SBATCH_ ones outrank a script's
 * lines, and the rest filter what is listed or cancelled. */
static char **clean_environment(const char *cluster) {
    static const char *const harmful[] = {"SLURM_", "SRUN_",    "SBATCH_", "SQUEUE_",
                                          "SINFO_", "SCANCEL_", NULL};
    static const char *const needed[] = {"SLURM_CONF",
                                         "SLURM_CLUSTERS=", "SLURM_JWT=", "SLURM_MPI_TYPE=", NULL};
    GPtrArray *kept = g_ptr_array_new();
    g_auto(GStrv) all = g_get_environ();
    for (char **variable = all; *variable; variable++)
        if (!has_any_prefix(*variable, harmful) || has_any_prefix(*variable, needed))
            g_ptr_array_add(kept, g_strdup(*variable));
    g_ptr_array_add(kept, NULL);
    char **environment = (char **)g_ptr_array_free(kept, false);
    return cluster ? g_environ_setenv(environment, "SLURM_CLUSTERS", cluster, true) : environment;
}

char **slurm_call(const char *cluster, const char *const *arguments, GError **error) {
    enum { PATIENCE = 90 };
    g_auto(GStrv) environment = clean_environment(cluster);
    g_autoptr(Process) process =
        process_run(&(struct process_request){.arguments = arguments,
                                              .environment = (const char *const *)environment,
                                              .timeout = PATIENCE,
                                              .keeps_all = true});
    if (process_succeeded(process))
        return g_strsplit(g_strchomp(process->out->str), "\n", -1);
    /* SLURM gives its reason on one line and the consequence on the next, and some on stdout. */
    char *said = g_strstrip(process->err->len ? process->err->str : process->out->str);
    g_autofree char *cause = process->ending == ENDING_EXIT && *said
                                 ? text_one_line(g_strdelimit(said, "\n", ' '))
                                 : process_cause(process);
    unfinished(error, "%s failed: %s", arguments[0], cause);
    return NULL;
}

bool slurm_unclear(const char *command, char *const *lines, GError **error) {
    if (!*lines)
        return unfinished(error, "%s gave no clear answer: it printed nothing", command);
    g_autofree char *said = text_one_line(*lines);
    g_autofree char *start = g_utf8_make_valid(said, (gssize)MIN(strlen(said), 80));
    return unfinished(error, "%s gave no clear answer: it printed \"%s\"", command, start);
}

/* A node's Reason or Comment may look like fields, but comes after those that count. */
static struct record *read_fields(const char *line) {
    struct record *fields = record_create();
    g_auto(GStrv) words = g_strsplit(line, " ", -1);
    for (char **word = words; *word; word++) {
        g_auto(GStrv) pair = g_strsplit(*word, "=", 2);
        if (g_strv_length(pair) == 2 && !record_get(fields, pair[0]))
            record_set(fields, pair[0], pair[1]);
    }
    return fields;
}

GPtrArray *slurm_show(const char *cluster, const char *kind, const char *name,
                      const char *const *needed, GError **error) {
    const char *const arguments[] = {"scontrol", "--all", "--oneliner", "show", kind, name, NULL};
    g_auto(GStrv) lines = slurm_call(cluster, arguments, error);
    if (!lines)
        return NULL;
    g_autofree char *command = g_strconcat("scontrol show ", kind, NULL);
    g_autoptr(GPtrArray) shown = g_ptr_array_new_with_free_func((GDestroyNotify)record_destroy);
    for (char **line = lines; *line; line++) {
        if (!g_str_has_prefix(*line, needed[0]))
            continue; /* a notice of the site's */
        struct record *fields = read_fields(*line);
        g_ptr_array_add(shown, fields);
        for (const char *const *field = needed; *field; field++)
            if (!record_get(fields, *field)) {
                slurm_unclear(command, line, error);
                return NULL;
            }
    }
    return shown->len || slurm_unclear(command, lines, error) ? g_steal_pointer(&shown) : NULL;
}

/* The heading tells an empty queue from no answer, and the last mark a whole line from a cut one.
 */
GPtrArray *slurm_list_jobs(const char *cluster, const char *fields, GError **error) {
    g_autoptr(GString) format = g_string_new("--format=");
    for (const char *field = fields; *field; field++)
        g_string_append_printf(format, "%%%c\t", *field);
    g_string_append_c(format, '$');
    const struct number_text user = number_count(getuid());
    const char *const arguments[] = {"squeue",  "--all",     "--array", "--user",
                                     user.text, format->str, NULL};
    g_auto(GStrv) lines = slurm_call(cluster, arguments, error);
    if (!lines)
        return NULL;
    g_autoptr(GPtrArray) jobs = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    char **line = lines;
    while (*line && !g_str_has_prefix(*line, "JOBID\t"))
        line++;
    if (!*line) {
        slurm_unclear("squeue", lines, error);
        return NULL;
    }
    for (; *line; line++) {
        if (!g_regex_match_simple("^[0-9][0-9_+]*(\t|$)", *line, G_REGEX_RAW, 0))
            continue; /* a notice of the site's */
        char **job = g_strsplit(*line, "\t", -1);
        g_ptr_array_add(jobs, job);
        if (g_strv_length(job) < strlen(fields) || (!line[1] && !g_str_has_suffix(*line, "\t$"))) {
            slurm_unclear("squeue", line, error);
            return NULL;
        }
    }
    return g_steal_pointer(&jobs);
}

bool slurm_parse_time(const char *text, double *seconds) {
    *seconds = INFINITY;
    if (g_ascii_strcasecmp(text, "UNLIMITED") == 0 || g_ascii_strcasecmp(text, "INFINITE") == 0)
        return true;
    if (!g_regex_match_simple("^([0-9]{1,9}-)?[0-9]{1,9}(:[0-9]{1,9}){0,2}$", text, 0, 0))
        return false;
    static const double units[] = {86400, 3600, 60, 1};
    g_auto(GStrv) parts = g_strsplit_set(text, "-:", -1);
    const size_t first = strchr(text, '-') ? 0 : g_strv_length(parts) == 3 ? 1 : 2;
    *seconds = 0;
    for (size_t i = 0; parts[i] && first + i < G_N_ELEMENTS(units); i++)
        *seconds += g_ascii_strtod(parts[i], NULL) * units[first + i];
    return true;
}

char *slurm_format_time(double seconds) {
    const unsigned long minutes = (unsigned long)ceil(seconds / 60), hours = minutes / 60;
    return hours >= 24 ? g_strdup_printf("%lu-%02lu:%02lu:00", hours / 24, hours % 24, minutes % 60)
                       : g_strdup_printf("%02lu:%02lu:00", hours, minutes % 60);
}

char *slurm_find_job_id(char *const *lines) {
    g_autoptr(GRegex) form =
        g_regex_new("^\\s*(?:Submitted batch job )?([0-9]+)(?:;\\S+| on cluster \\S+)?\\s*$",
                    G_REGEX_RAW, 0, NULL);
    g_autofree char *id = NULL;
    for (; *lines; lines++) {
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match(form, *lines, 0, &match))
            continue;
        if (id)
            return NULL;
        id = g_match_info_fetch(match, 1);
    }
    return g_steal_pointer(&id);
}
