/* The partition that a sweep is submitted to. */
#include "jobs/submit/partition.h"

#include <inttypes.h>
#include <math.h>

#include "common/error.h"
#include "jobs/slurm/settings.h"
#include "jobs/slurm/tool.h"
#include "jobs/submit/limits.h"

/* Where a site gives jobs a default share of memory, it gives no more to one that has the whole
 * node. Other sites may refuse any --mem, so it is asked for only here. */
static void settle_memory(struct partition *partition, const struct limits *limits) {
    struct record *settings = partition->settings;
    if (record_get(settings, "mem") || record_get(settings, "mem-per-cpu") ||
        record_get(settings, "mem-per-gpu") || !partition_gives_whole_nodes(partition) ||
        !limits->rations_memory)
        return;
    const double bytes = fmin(limits->max_memory, limits->nodes.memory);
    record_set_count(settings, "mem", (uint64_t)(bytes / 0x1p20)); /* 0 is all */
    record_set_real(settings, "mem_bytes", bytes);
}

/* Completes a site whose nodes and cores are known, by what `options` asks for. */
static void narrow(struct partition *partition, uint64_t threads_per_core, double memory) {
    const struct record *settings = partition->settings;
    struct capacity *capacity = &partition->capacity;
    const uint64_t in_all = record_count(settings, "ntasks"),
                   per_node = record_count(settings, "ntasks-per-node"),
                   tasks = per_node ? per_node : in_all,
                   each = record_count(settings, "cpus-per-task");
    if (in_all)
        capacity->nodes = MIN(capacity->nodes, in_all);
    if ((tasks || each) && !partition_gives_whole_nodes(partition)) {
        const uint64_t cpus = capacity->cores * partition->cpus_per_core;
        const uint64_t held = tasks && each ? tasks * each : cpus - cpus % MAX(tasks, each);
        capacity->cores = CLAMP(held / partition->cpus_per_core, 1, capacity->cores);
        if (each && !per_node && in_all)
            capacity->nodes = 1;
    }
    capacity->threads = capacity->cores * threads_per_core;
    const double per_cpu = record_real(settings, "mem-per-cpu_bytes");
    capacity->memory = record_real(settings, "mem_bytes") > 0 ? record_real(settings, "mem_bytes")
                       : per_cpu > 0
                           ? per_cpu * (double)(capacity->cores * partition->cpus_per_core)
                           : memory;
}

static bool settle_capacity(struct partition *partition, const struct limits *limits,
                            const struct ini_section *section, GError **error) {
    const struct nodes *nodes = &limits->nodes;
    const struct record *settings = partition->settings;
    const char *name = record_get(settings, "partition");
    const char *narrowed_by = record_get(settings, "constraint") ? "constraint" : "options";
    if (nodes->count == 0)
        return bad_input(error, "%s: partition %s has no node%s%s",
                         slurm_settings_place(section, narrowed_by), name,
                         record_get(settings, narrowed_by) ? " that meets the " : "",
                         record_get(settings, narrowed_by) ? narrowed_by : "");
    const uint64_t most = limits->max_nodes, asked = record_count(settings, "max_nodes");
    if (asked > most)
        message("%s: partition %s gives a job at most %" PRIu64 " nodes, so max stands for that",
                slurm_settings_place(section, "max_nodes"), name, most);
    /* Above the smallest node's, cores_per_node makes jobs ask for the larger nodes. */
    const uint64_t cores = record_count(settings, "cores_per_node");
    if (cores > nodes->most_cores)
        return bad_input(error,
                         "%s: the largest node of partition %s has %" PRIu64 " cores for jobs",
                         slurm_settings_place(section, "cores_per_node"), name, nodes->most_cores);
    partition->capacity.nodes = asked ? MIN(asked, most) : most;
    if (partition->capacity.nodes > nodes->count - nodes->out_of_service)
        message("Partition %s has %" PRIu64 " nodes in service. A job that needs more will wait, "
                "and the report with it; max_nodes avoids that.",
                name, nodes->count - nodes->out_of_service);
    partition->capacity.cores = cores ? cores : nodes->cores;
    partition->min_nodes = limits->min_nodes;
    partition->max_array = limits->max_array;
    partition->is_capped = nodes->is_capped;
    partition->widest = nodes->is_capped ? partition->capacity.cores : nodes->most_cores;
    partition->cpus_per_core = nodes->cpus_per_core;
    if (nodes->is_capped && record_flag(settings, "exclusive"))
        message("Partition %s gives no whole nodes (MaxCPUsPerNode). Jobs take %" PRIu64
                " cores of each, and other work may run beside them.",
                name, partition->capacity.cores);
    return true;
}

static bool ask_slurm(struct partition *partition, const struct ini_section *section,
                      GError **error) {
    struct limits limits;
    if (!limits_ask(partition->settings, section, &limits, error) ||
        !settle_capacity(partition, &limits, section, error))
        return false;
    settle_memory(partition, &limits);
    narrow(partition, limits.nodes.threads_per_core, limits.nodes.memory);
    return true;
}

static bool imagine(struct partition *partition, bool may, GError **error) {
    struct record *settings = partition->settings;
    partition->capacity.nodes = record_count(settings, "max_nodes");
    partition->capacity.cores = record_count(settings, "cores_per_node");
    if (!may || !partition->capacity.nodes || !partition->capacity.cores)
        return bad_input(error, "SLURM is not here: sbatch is not on the PATH. %s",
                         may ? "To plan without it, set max_nodes and cores_per_node in [slurm]."
                             : "`shoal run` runs the sweep on this machine.");
    message("SLURM is not here, so this plan rests on [slurm] alone.");
    partition->cpus_per_core = 1;
    narrow(partition, 1, INFINITY);
    partition->max_array = 1001; /* SLURM's default */
    if (!record_get(settings, "time"))
        record_set_count(settings, "time", SLURM_DEFAULT_TIME);
    return true;
}

struct partition *partition_find(const struct ini_section *section, bool may_imagine,
                                 GError **error) {
    g_autoptr(Partition) partition = g_new0(struct partition, 1);
    partition->capacity.name = "the partition";
    if (!(partition->settings = slurm_settings(section, error)))
        return NULL;
    slurm_settings_add_environment(partition->settings);
    if (!(slurm_is_installed() ? ask_slurm(partition, section, error)
                               : imagine(partition, may_imagine, error)))
        return NULL;
    return g_steal_pointer(&partition);
}

bool partition_gives_whole_nodes(const struct partition *partition) {
    return record_flag(partition->settings, "exclusive") && !partition->is_capped;
}

void partition_destroy(struct partition *partition) {
    if (partition)
        record_destroy(partition->settings);
    g_free(partition);
}
