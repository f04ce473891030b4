/* The SLURM job that we are running in. */
#include "jobs/slurm/allocation.h"

#include <math.h>

#include "common/error.h"
#include "common/machine.h"

#include "jobs/slurm/tool.h"

struct allocation allocation_current(void) {
    const char *job = g_getenv("SLURM_JOB_ID"), *cpus = g_getenv("SLURM_JOB_CPUS_PER_NODE");
    const char *nodes = g_getenv("SLURM_JOB_NUM_NODES");
    if (!job || !cpus || !nodes || !*cpus)
        return (struct allocation){0};
    struct allocation allocation = {job, MAX(g_ascii_strtoull(nodes, NULL, 10), 1), UINT64_MAX,
                                    g_getenv("SLURMD_NODENAME") != NULL,
                                    g_getenv("SLURM_STEP_ID") != NULL};
    g_auto(GStrv) groups = g_strsplit(cpus, ",", -1); /* 96(x3),48 */
    for (char **group = groups; *group; group++)
        allocation.cpus = MIN(allocation.cpus, MAX(g_ascii_strtoull(*group, NULL, 10), 1));
    return allocation;
}

bool allocation_nodes(const struct allocation *allocation, struct nodes *nodes, GError **error) {
    g_autofree char *selector = g_strconcat("--nodes=", g_getenv("SLURM_JOB_NODELIST"), NULL);
    return nodes_survey(selector, NULL, nodes, error) &&
           (nodes->count || unfinished(error, "sinfo knows no node of job %s", allocation->job));
}

bool allocation_site(const struct allocation *allocation, struct site *site, GError **error) {
    if (!allocation->job) {
        *site = site_of_machine();
        return true;
    }
    struct nodes nodes;
    if (!allocation_nodes(allocation, &nodes, error))
        return false;
    const uint64_t cpus = MIN(allocation->cpus, nodes.cpus);
    *site = (struct site){.name = "the allocation",
                          .nodes = allocation->nodes,
                          .cores = MAX(nodes.cores * cpus / nodes.cpus, 1),
                          .threads = MAX(nodes.threads * cpus / nodes.cpus, 1),
                          .memory = allocation->is_on_node ? fmin(nodes.memory, machine_memory())
                                                           : nodes.memory,
                          .is_here = allocation->is_on_node};
    return true;
}

double allocation_time_left(const struct allocation *allocation) {
    if (!allocation->job)
        return INFINITY;
    /* The id of an array's last task also stands for the whole array, so each line gives its own.
     */
    const char *const arguments[] = {"squeue", "--noheader",    "--format=%A %L",
                                     "--jobs", allocation->job, NULL};
    g_autoptr(GError) error = NULL;
    g_auto(GStrv) lines = slurm_call(arguments, &error);
    for (char **line = lines; line && *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, " ", 2);
        double seconds = 0;
        if (g_strv_length(fields) == 2 && g_str_equal(fields[0], allocation->job) &&
            slurm_parse_time(fields[1], &seconds))
            return seconds;
    }
    message("This job's time limit is unknown, so it may end in mid-launch%s%s", error ? ": " : ".",
            error ? error->message : "");
    return INFINITY;
}
