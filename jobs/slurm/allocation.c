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
    g_auto(GStrv) lines = slurm_call(NULL, arguments, &error);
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
    const char *threads = g_getenv("SLURM_THREADS_PER_CORE"); /* also set by --hint=nomultithread */
    const struct node_request request = {
        .among = g_getenv("SLURM_JOB_NODELIST"),
        .reserved_cores = "0", /* the job's count of CPUs leaves them out already */
        .threads_per_core = threads ? g_ascii_strtoull(threads, NULL, 10) : 0};
    struct nodes nodes;
    if (!nodes_survey(&request, &nodes, error))
        return false;
    allocation->cpus_per_core = nodes.cpus_per_core;
    const uint64_t cpus = MIN(allocation->cpus, nodes.cores * nodes.cpus_per_core);
    *site = (struct site){.name = "the allocation",
                          .nodes = allocation->nodes,
                          .cores = MAX(cpus / nodes.cpus_per_core, 1),
                          .threads = MAX(cpus * nodes.threads_per_core / nodes.cpus_per_core, 1),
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
