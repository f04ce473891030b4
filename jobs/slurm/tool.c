/* Calls to SLURM's commands, and the forms in which they write. */
#include "jobs/slurm/tool.h"

#include <math.h>
#include <string.h>

#include "common/error.h"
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
static char **clean_environment(void) {
    static const char *const harmful[] = {"SLURM_", "SRUN_",    "SBATCH_", "SQUEUE_",
                                          "SINFO_", "SCANCEL_", NULL};
    static const char *const needed[] = {
        "SLURM_CONF",      "SLURM_CLUSTERS=", "SLURM_JWT=",          "SLURM_MPI_TYPE=",
        "SBATCH_ACCOUNT=", "SBATCH_QOS=",     "SBATCH_RESERVATION=", NULL};
    GPtrArray *kept = g_ptr_array_new();
    g_auto(GStrv) all = g_get_environ();
    for (char **variable = all; *variable; variable++)
        if (!has_any_prefix(*variable, harmful) || has_any_prefix(*variable, needed))
            g_ptr_array_add(kept, g_strdup(*variable));
    g_ptr_array_add(kept, NULL);
    return (char **)g_ptr_array_free(kept, false);
}

char **slurm_call(const char *const *arguments, GError **error) {
    enum { PATIENCE = 90 };
    g_auto(GStrv) environment = clean_environment();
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
    char *id = NULL;
    for (; *lines; lines++) {
        g_autoptr(GMatchInfo) match = NULL;
        if (g_regex_match(form, *lines, 0, &match)) {
            g_free(id);
            id = g_match_info_fetch(match, 1);
        }
    }
    return id;
}
