/* The SLURM job that we are running in. */
#include "jobs/slurm/allocation.h"

#include <math.h>

#include "common/error.h"
#include "common/machine.h"
#include "jobs/slurm/nodes.h"
#include "jobs/slurm/tool.h"

/* Infinite without a limit, or if SLURM does not answer. */
static double seconds_left(const char *job) {
    /* The id of an array's last task also stands for the whole array, so each line gives its own.
     */
    const char *const arguments[] = {"squeue", "--noheader", "--format=%A %L", "--jobs", job, NULL};
    g_autoptr(GError) error = NULL;
    g_auto(GStrv) lines = slurm_call(arguments, &error);
    for (char **line = lines; line && *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, " ", 2);
        double seconds = 0;
        if (g_strv_length(fields) == 2 && g_str_equal(fields[0], job) &&
            slurm_parse_time(fields[1], &seconds))
            return seconds;
    }
    message("This job's time limit is unknown, so it may end in mid-launch%s%s", error ? ": " : ".",
            error ? error->message : "");
    return INFINITY;
}

static struct allocation from_environment(void) {
    const char *job = g_getenv("SLURM_JOB_ID"), *cpus = g_getenv("SLURM_JOB_CPUS_PER_NODE");
    const char *nodes = g_getenv("SLURM_JOB_NUM_NODES");
    if (!job || !cpus || !nodes || !*cpus)
        return (struct allocation){.deadline = INFINITY};
    struct allocation allocation = {.job = job,
                                    .nodes = MAX(g_ascii_strtoull(nodes, NULL, 10), 1),
                                    .cpus = UINT64_MAX,
                                    .deadline = (double)g_get_monotonic_time() / G_USEC_PER_SEC +
                                                seconds_left(job),
                                    .is_on_node = g_getenv("SLURMD_NODENAME") != NULL,
                                    .is_in_step = g_getenv("SLURM_STEP_ID") != NULL};
    g_auto(GStrv) groups = g_strsplit(cpus, ",", -1); /* 96(x3),48 */
    for (char **group = groups; *group; group++)
        allocation.cpus = MIN(allocation.cpus, MAX(g_ascii_strtoull(*group, NULL, 10), 1));
    return allocation;
}

bool allocation_with_site(struct allocation *allocation, struct site *site, GError **error) {
    *allocation = from_environment();
    if (!allocation->job) {
        *site = site_of_machine();
        return true;
    }
    g_autofree char *selector = g_strconcat("--nodes=", g_getenv("SLURM_JOB_NODELIST"), NULL);
    struct nodes nodes;
    if (!nodes_survey(selector, NULL, &nodes, error))
        return false;
    if (nodes.count == 0)
        return unfinished(error, "sinfo knows no node of job %s", allocation->job);
    allocation->cpus_per_core = nodes.cpus / nodes.cores;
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

struct allocation allocation_current(void) {
    struct allocation allocation;
    struct site site;
    g_autoptr(GError) error = NULL;
    if (!allocation_with_site(&allocation, &site, &error))
        message("This job's nodes are unknown, so it cannot start ranks: %s", error->message);
    return allocation;
}
