/* The processors that a sweep is planned for, and how a point fits them. */
#pragma once

#include "common/model/resources.h"

struct site {
    const char *name; /* "this machine", "the allocation", "the partition" */
    uint64_t nodes;
    uint64_t cores, threads; /* physical cores and hardware threads of a node */
    double memory;           /* bytes of a node */
    bool is_here;            /* whether its CPU is the one that we run on */
};

struct site site_of_machine(void);

/* What `max` stands for in a key; 0 if that is no count of processors or nodes. */
uint64_t site_max(const struct site *site, const char *key, bool smt);

/* Settles a point's cores, ranks, threads, nodes and ranks_per_node, or says why it cannot run. */
bool site_fit(const struct site *site, struct keys *keys, enum parallel parallel, GError **error);

/* The same for the bytes that all its ranks hold. */
bool site_holds(const struct site *site, const struct keys *keys, double memory, GError **error);
