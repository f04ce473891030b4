/* The partition that a sweep is submitted to: its limits, narrowed by the [slurm] section. */
#pragma once

#include "jobs/allocation/capacity.h"
#include "jobs/slurm/settings.h"

struct partition {
    /* With `partition` filled in, and `seconds` as the time of a job whose work is not known. */
    struct slurm_settings settings;
    GArray *members; /* the limits of each that `partition` lists; none if SLURM does not tell */
    struct capacity capacity;
    uint64_t min_nodes;
    uint64_t in_service, all_in_service; /* of the nodes that a job may have, and of all */
    uint64_t widest;                     /* the cores of its largest node */
    uint64_t cpus_per_core;              /* how many of SLURM's CPUs make a physical core */
    uint64_t max_array;                  /* tasks in an array; 0 if there are no arrays */
    bool is_capped; /* MaxCPUsPerNode keeps a job from whole nodes, so it asks for CPUs */
};

/* Asks SLURM. Where that is not installed, `may_imagine` takes the settings' word for it. */
bool partition_find(const struct slurm_settings *settings, bool may_imagine,
                    struct partition *partition, GError **error);

void partition_clear(struct partition *partition);

typedef struct partition Partition;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Partition, partition_clear)

/* The longest time limit that SLURM allows a job of so many nodes. It may be infinite. */
double partition_time_allowed(const struct partition *partition, uint64_t nodes);

/* The value for --partition: those that allow this time limit. It may be NULL. */
char *partition_names_for(const struct partition *partition, double limit);

static inline bool partition_gives_whole_nodes(const struct partition *partition) {
    return partition->settings.exclusive && !partition->is_capped;
}

static inline bool partition_asks_for_gpus(const struct partition *partition) {
    return partition->settings.has_gpus || partition->settings.options_ask_for_gpus;
}
