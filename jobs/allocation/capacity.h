/* The processors that a sweep is planned for, and how a point fits them. */
#pragma once

#include "common/model/resources.h"

struct capacity {
    const char *name; /* "this machine", "the allocation", "the partition" */
    uint64_t nodes;
    uint64_t cores, threads; /* physical cores and hardware threads of a node */
    uint64_t gpus;           /* of a node */
    double memory;           /* bytes of a node */
    bool is_here;            /* whether its CPU is the one that we run on */
    bool hides_hosts;        /* so a launch cannot be sent to one of them */
    bool hides_cores;        /* so a node has one rank, unless the point says otherwise */
};

/* What `max` stands for in a key; 0 if that is no count of processors or nodes. */
uint64_t capacity_max(const struct capacity *capacity, const char *key, bool smt);

/* What a bare `gpus = max` stands for: all that the point's nodes and ranks can use. */
uint64_t capacity_gpus_for(const struct capacity *capacity, const struct keys *keys,
                           enum parallel parallel);

/* For a point with `gpus`, first settles its ranks, its nodes and the GPUs on each. */
bool capacity_fit_gpus(const struct capacity *capacity, struct keys *keys, enum parallel parallel,
                       GError **error);

/* Settles a point's cores, ranks, threads, nodes and ranks_per_node, or says why it cannot run. */
bool capacity_fit(const struct capacity *capacity, struct keys *keys, enum parallel parallel,
                  GError **error);

/* The same for the bytes that all its ranks hold. */
bool capacity_holds(const struct capacity *capacity, const struct keys *keys, double memory,
                    GError **error);
