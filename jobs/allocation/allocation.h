/* Where launches run: this machine, or the batch job that we are in. */
#pragma once

#include "jobs/allocation/capacity.h"

/* Whether the scheduler may put other jobs on a job's nodes. */
enum sharing { SHARING_UNKNOWN, SHARING_NONE, SHARING_ALLOWED };

struct allocation {
    const char *job, *hosts; /* as the scheduler writes them; NULL outside a job */
    const char *partition,
        *constraint;      /* the same; "" for no constraint, NULL if that is unknown */
    const char *launcher; /* the scheduler's own, such as "srun", or NULL */
    enum sharing sharing;
    /* The hosts with commas between them, if an mpirun may have to be told of them. */
    const char *host_names;
    uint64_t slots; /* on a node, as mpirun counts them, if it is always told; else 0 */
    uint64_t nodes;
    uint64_t cpus, cores;     /* the scheduler's CPUs and physical cores, of the node with fewest */
    uint64_t cpus_per_core;   /* 0 if the scheduler did not say */
    double deadline;          /* in seconds of the monotonic clock; infinite if there is none */
    bool is_on_node;          /* and not, as after salloc, on a login node */
    bool is_in_step;          /* as under srun --pty */
    bool is_slurm_batch;      /* so that `shoal cancel` may end it */
    bool has_slow_cores;      /* beside faster ones, on the node that we are on */
    struct capacity capacity; /* what a sweep is planned for */
};

/* Fails if the scheduler does not describe the job's nodes, which a plan cannot do without. */
bool allocation_find(struct allocation *allocation, GError **error);

/* The same where there is nothing to plan. What is not answered is reported, and left unknown. */
struct allocation allocation_current(void);

/* This machine, even inside a job. */
struct allocation allocation_of_machine(void);

/* The GPUs of a node. `capacity` leaves them out, since finding them may take seconds. */
uint64_t allocation_gpus(const struct allocation *allocation);

char **allocation_host_names(const struct allocation *allocation);

/* The other nodes of a SLURM job's partition, each with why it may be missing. NULL if unknown. */
struct record *allocation_absent_hosts(const struct allocation *allocation);

/* Whether we are in a job that has been started before. It asks no scheduler. */
bool allocation_was_requeued(void);

/* "PBS", if the commands of such a scheduler are installed here; else NULL. It runs none. */
const char *allocation_other_scheduler(void);

/* Takes an environment, and returns it without what a job's own shape would force on the launches
 * in it. */
char **allocation_clean_environment(char **environment);
