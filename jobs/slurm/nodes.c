/* What SLURM says of nodes. */
#include "jobs/slurm/nodes.h"

#include <math.h>
#include <string.h>

#include "jobs/slurm/tool.h"

enum { NAME, CPUS, SOCKETS, CORES, THREADS, MEMORY, STATE, FEATURES, FIELDS };

/* Counts, brackets and mixtures are left to SLURM, so every node passes them here. */
static bool meets(const char *features, const char *constraint) {
    const bool is_either = constraint && strchr(constraint, '|');
    if (!constraint || strpbrk(constraint, is_either ? "[(*&," : "[(*"))
        return true;
    g_auto(GStrv) has = g_strsplit(features, ",", -1);
    g_auto(GStrv) wanted = g_strsplit_set(constraint, "&,|", -1);
    guint met = 0;
    for (char **feature = wanted; *feature; feature++)
        met += g_strv_contains((const char *const *)has, *feature) != 0;
    return is_either ? met > 0 : met == g_strv_length(wanted);
}

static uint64_t count_in(const char *field) {
    return MAX(g_ascii_strtoull(field, NULL, 10), 1);
}

bool nodes_survey(const char *selector, const char *constraint, struct nodes *nodes,
                  GError **error) {
    /* Nodes may be in hidden partitions, but sinfo refuses --all beside a partition's name. */
    const char *const arguments[] = {"sinfo",
                                     "--noheader",
                                     "--Node",
                                     selector,
                                     "--format=%N|%c|%X|%Y|%Z|%m|%t|%f",
                                     g_str_has_prefix(selector, "--nodes") ? "--all" : NULL,
                                     NULL};
    g_auto(GStrv) lines = slurm_call(arguments, error);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    *nodes = (struct nodes){
        .cpus = UINT64_MAX, .cores = UINT64_MAX, .threads = UINT64_MAX, .memory = INFINITY};
    for (char **line = lines; line && *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, "|", FIELDS);
        if (g_strv_length(fields) != FIELDS || !meets(fields[FEATURES], constraint) ||
            !g_hash_table_add(seen, g_strdup(fields[NAME])))
            continue;
        const uint64_t cpus = count_in(fields[CPUS]);
        const uint64_t cores = MIN(count_in(fields[SOCKETS]) * count_in(fields[CORES]), cpus);
        nodes->count++;
        nodes->out_of_service +=
            g_regex_match_simple("^(down|dra?in|drng|fail|maint|inval)", fields[STATE], 0, 0) != 0;
        nodes->most_cores = MAX(nodes->most_cores, cores);
        nodes->cpus = MIN(nodes->cpus, cpus);
        nodes->cores = MIN(nodes->cores, cores);
        nodes->threads = MIN(nodes->threads, cores * count_in(fields[THREADS]));
        /* A site that does not track memory reports 1 MB. */
        const uint64_t megabytes = count_in(fields[MEMORY]);
        nodes->memory = fmin(nodes->memory, megabytes > 1 ? (double)megabytes * 0x1p20 : INFINITY);
    }
    return lines;
}
