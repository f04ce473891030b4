/* What SLURM allows a job in the partitions that a sweep names. */
#pragma once

#include "common/sweep/ini.h"
#include "jobs/slurm/nodes.h"

struct limits {
    struct nodes nodes;            /* those that the settings accept; there may be none */
    uint64_t min_nodes, max_nodes; /* of a job */
    uint64_t max_array;
    double max_memory;   /* bytes of a node that a job may ask for; 0 if there is no limit */
    bool rations_memory; /* a job that asks for none gets only a share, but may ask for more */
};

/* Also settles `time` and `partition` in the settings, which come from the section. */
bool limits_ask(struct record *settings, const struct ini_section *section, struct limits *limits,
                GError **error);
