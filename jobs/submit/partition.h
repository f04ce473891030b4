/* The partition that a sweep is submitted to: its limits, narrowed by the [slurm] section. */
#pragma once

#include "common/sweep/ini.h"
#include "jobs/allocation/capacity.h"

struct partition {
    struct record *settings; /* with `partition` and `time` filled in */
    struct capacity capacity;
    uint64_t min_nodes;
    uint64_t widest;        /* the cores of its largest node */
    uint64_t cpus_per_core; /* how many of SLURM's CPUs make a physical core */
    uint64_t max_array;     /* tasks in an array; 0 if there are no arrays */
    bool is_capped;         /* MaxCPUsPerNode keeps a job from whole nodes, so it asks for CPUs */
};

/* Asks SLURM. Where that is not installed, `may_imagine` takes the section's word for it. */
struct partition *partition_find(const struct ini_section *section, bool may_imagine,
                                 GError **error);
void partition_destroy(struct partition *partition);

typedef struct partition Partition;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Partition, partition_destroy)

bool partition_gives_whole_nodes(const struct partition *partition);
