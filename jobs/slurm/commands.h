/* Calls to SLURM's commands, the forms in which they write, and what they say of nodes. */
#pragma once

#include "common/record.h"

bool slurm_is_installed(void);

/* The lines that a command prints. Settings of ours that would change its meaning or its format are
 * kept from it. A failure is `unfinished`, since it may pass. `cluster` is NULL for the usual one.
 */
char **slurm_call(const char *cluster, const char *const *arguments, GError **error);

/* The error for a command that exited with 0, but printed `lines` and not what it was asked for. */
bool slurm_unclear(const char *command, char *const *lines, GError **error);

/* Whether a call failed because the cluster's PrivateData hides the answer from users. */
bool slurm_is_private(const GError *error);

/* The lower of two limits, of which 0 is none. */
static inline uint64_t slurm_tighter(uint64_t a, uint64_t b) {
    return a && b ? MIN(a, b) : MAX(a, b);
}

/* `scontrol show KIND [NAME]`, as a record for each partition, node or reservation. There is at
 * least one, and each has all the `needed` fields, the first of which starts its line. */
GPtrArray *slurm_show(const char *cluster, const char *kind, const char *name,
                      const char *const *needed, GError **error);

/* This user's jobs and array tasks, each as a GStrv. `fields` are letters of squeue's --format, of
 * which the first is i. */
GPtrArray *slurm_list_jobs(const char *cluster, const char *fields, GError **error);

/* The seconds in a time limit such as 30, 10:00, 1:30:00 or 2-12; infinite for UNLIMITED. */
bool slurm_parse_time(const char *text, double *seconds);

/* Rounded up to minutes, as SLURM would: 01:30:00, 2-12:00:00. */
char *slurm_format_time(double seconds);

/* The job id among what `sbatch --parsable` and the cluster's notices print. NULL if there is
 * none, or more than one number could be it. */
char *slurm_find_job_id(char *const *lines);

/* The GPUs in a list of generic resources, such as gpu:a100:4(S:0-1),tmp:1T, which may be NULL.
 * With a `type`, only those count. */
struct gpu_gres {
    uint64_t count;
    const char *type; /* interned; NULL if the list names none */
};

struct gpu_gres slurm_gpus_in(const char *gres, const char *type);

/* What jobs can have of some nodes. Each figure is that of the node with the least. */
struct nodes {
    uint64_t count, out_of_service;
    uint64_t cores, threads_per_core, gpus;
    uint64_t
        cpus_per_core; /* SLURM's CPUs are cores at some clusters, hardware threads at others */
    double memory;
    uint64_t most_cores; /* of the node with the most */
    bool is_capped;      /* by `most_cpus`, on some node */
};

/* Which nodes a job would accept, and how it would use them. NULL and 0 ask for nothing. */
struct node_request {
    const char *cluster;
    const char *partition, *among; /* all the nodes of a partition, or else a list such as n[1-4] */
    const char *only, *except;     /* such lists, or files that hold one */
    const char *constraint;        /* one feature, or several joined by & or by | */
    const char *gres, *gpu_type;
    const char *reserved_cores; /* in place of the node's CoreSpecCount */
    uint64_t least_cpus, most_cpus, least_gpus, threads_per_core;
};

bool slurm_survey_nodes(const struct node_request *request, struct nodes *nodes, GError **error);

/* For each node of a partition that has the features, a clause on its state. */
struct record *slurm_node_states(const char *partition, const char *constraint, GError **error);

/* As slurm_survey_nodes, where they are private: `count` nodes that are taken to be as the other
 * figures say. */
struct nodes slurm_assume_nodes(uint64_t count, uint64_t cores, uint64_t cpus_per_core);
