/* The batch job that launches run in, as plain data. jobs/slurm/allocation.c fills it in. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct allocation {
    const char *job; /* NULL outside a job */
    uint64_t nodes;
    uint64_t cpus;          /* of the node that has the fewest */
    uint64_t cpus_per_core; /* how many of those make a physical core; 0 if SLURM did not say */
    double deadline;        /* in seconds of the monotonic clock; infinite if there is none */
    bool is_on_node;        /* and not, as after salloc, on a login node */
    bool is_in_step;        /* as under srun --pty */
};
