/* The SLURM job that we are running in. */
#pragma once

#include "jobs/plan/site.h"
#include "jobs/slurm/nodes.h"

struct allocation {
    const char *job; /* NULL outside SLURM */
    uint64_t nodes;
    uint64_t cpus;   /* of the node that has the fewest */
    bool is_on_node; /* and not, as after salloc, on a login node */
    bool is_in_step; /* as under srun --pty */
};

/* From the environment. */
struct allocation allocation_current(void);

/* Its nodes whole, though it may hold only a part of each. */
bool allocation_nodes(const struct allocation *allocation, struct nodes *nodes, GError **error);

/* What a sweep is planned for: the allocation, or outside SLURM this machine. */
bool allocation_site(const struct allocation *allocation, struct site *site, GError **error);

/* The seconds until its time limit; infinite without one, or if SLURM does not answer. */
double allocation_time_left(const struct allocation *allocation);
