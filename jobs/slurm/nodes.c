/* What SLURM says of nodes. */
#include "jobs/slurm/nodes.h"

#include <math.h>
#include <string.h>

#include "common/error.h"
#include "common/text.h"
#include "jobs/slurm/tool.h"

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

/* By the kind alone: gpu:a100:2 asks for a node with some gpu. */
static bool offers(const char *gres, const char *wanted) {
    if (!wanted || g_str_equal(wanted, "none"))
        return true;
    g_autofree char *kind = g_strndup(wanted, strcspn(wanted, ":,"));
    return gres && strstr(gres, kind);
}

/* Leaves `names` NULL for no list. */
static bool expand(const char *list, char ***names, GError **error) {
    enum { LARGEST_FILE = 1 << 24 };
    if (!list || !*list)
        return true;
    g_autofree char *text =
        strchr(list, '/') ? text_read_file(list, LARGEST_FILE, error) : g_strdup(list);
    if (!text)
        return false;
    const char *const arguments[] = {"scontrol", "show", "hostnames",
                                     g_strdelimit(g_strstrip(text), "\r\n", ','), NULL};
    *names = slurm_call(NULL, arguments, error);
    return *names && (**names || bad_input(error, "\"%s\" is no list of nodes", list));
}

static bool lists(char *const *names, const struct record *node) {
    return g_strv_contains((const char *const *)names, record_get(node, "NodeName"));
}

static uint64_t at_most(uint64_t count, uint64_t limit) {
    return limit ? MIN(count, limit) : count;
}

static void add_node(struct nodes *nodes, const struct record *node,
                     const struct node_request *request) {
    const uint64_t cpus = MAX(record_count(node, "CPUTot"), 1);
    const uint64_t all_cores =
        CLAMP(record_count(node, "Sockets") * record_count(node, "CoresPerSocket"), 1, cpus);
    const uint64_t per_core = cpus / all_cores;
    /* CPUEfctv, since 22.05, also leaves out a CpuSpecList. */
    uint64_t reserved = record_get(node, "CPUEfctv")
                            ? all_cores - MIN(record_count(node, "CPUEfctv") / per_core, all_cores)
                            : record_count(node, "CoreSpecCount");
    if (request->reserved_cores)
        reserved = g_ascii_strtoull(request->reserved_cores, NULL, 10);
    const uint64_t for_jobs = all_cores - MIN(reserved, all_cores - 1);
    const uint64_t cores = at_most(for_jobs, request->most_cpus / per_core);
    const uint64_t threads = MAX(record_count(node, "ThreadsPerCore"), 1);

    nodes->count++;
    nodes->out_of_service += g_regex_match_simple("(^|\\+)(DOWN|DRAIN|FAIL|MAINT|INVAL)",
                                                  record_get(node, "State"), 0, 0) != 0;
    nodes->is_capped |= cores < for_jobs;
    nodes->most_cores = MAX(nodes->most_cores, cores);
    nodes->cores = MIN(nodes->cores, cores);
    /* A job that uses fewer threads of each core also counts fewer CPUs for it. */
    nodes->threads_per_core =
        MIN(nodes->threads_per_core, at_most(threads, request->threads_per_core));
    nodes->cpus_per_core = MIN(nodes->cpus_per_core, at_most(per_core, request->threads_per_core));
    /* A site that does not track memory reports 1 MB. */
    const uint64_t megabytes = record_count(node, "RealMemory");
    if (megabytes > 1)
        nodes->memory =
            fmin(nodes->memory, (double)(megabytes - record_count(node, "MemSpecLimit")) * 0x1p20);
}

/* sinfo would be shorter, but counts the cores and memory that are kept for the system. */
bool nodes_survey(const struct node_request *request, struct nodes *nodes, GError **error) {
    static const char *const needed[] = {"NodeName",
                                         "CPUTot",
                                         "Sockets",
                                         "CoresPerSocket",
                                         "ThreadsPerCore",
                                         "RealMemory",
                                         "State",
                                         "AvailableFeatures",
                                         NULL};
    g_auto(GStrv) only = NULL;
    g_auto(GStrv) except = NULL;
    g_autoptr(GPtrArray) shown =
        expand(request->only, &only, error) && expand(request->except, &except, error)
            ? slurm_show(request->cluster, "node", request->among, needed, error)
            : NULL;
    *nodes = (struct nodes){.cores = UINT64_MAX,
                            .threads_per_core = UINT64_MAX,
                            .cpus_per_core = UINT64_MAX,
                            .memory = INFINITY};
    for (guint i = 0; shown && i < shown->len; i++) {
        const struct record *node = shown->pdata[i];
        if ((!only || lists(only, node)) && !(except && lists(except, node)) &&
            meets(record_get(node, "AvailableFeatures"), request->constraint) &&
            offers(record_get(node, "Gres"), request->gres) &&
            record_count(node, "CPUTot") >= request->least_cpus)
            add_node(nodes, node, request);
    }
    return shown;
}
