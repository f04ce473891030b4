/* What SLURM says of nodes. */
#pragma once

#include "common/record.h"

/* What jobs can have of them. Each figure is that of the node with the least. */
struct nodes {
    uint64_t count, out_of_service;
    uint64_t cores, threads_per_core;
    uint64_t cpus_per_core; /* SLURM's CPUs are cores at some sites, hardware threads at others */
    double memory;
    uint64_t most_cores; /* of the node with the most */
    bool is_capped;      /* by `most_cpus`, on some node */
};

/* Which nodes a job would accept, and how it would use them. NULL and 0 ask for nothing. */
struct node_request {
    const char *cluster;
    const char *among, *only, *except; /* lists such as n[1-4], or files that hold one */
    const char *constraint;            /* one feature, or several joined by & or by | */
    const char *gres;
    const char *reserved_cores; /* in place of the node's CoreSpecCount */
    uint64_t least_cpus, most_cpus, threads_per_core;
};

bool nodes_survey(const struct node_request *request, struct nodes *nodes, GError **error);
