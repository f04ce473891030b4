/* What SLURM says of nodes. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Each figure is that of the node with the least. */
struct nodes {
    uint64_t count, out_of_service;
    uint64_t cpus; /* what SLURM hands out: cores at some sites, hardware threads at others */
    uint64_t cores, threads;
    double memory;
    uint64_t most_cores; /* but for this one */
};

/* `selector` is a flag of sinfo: --partition=NAME or --nodes=LIST. With a `constraint` that is one
 * feature, or several joined by & or by |, only the nodes that meet it count. */
bool nodes_survey(const char *selector, const char *constraint, struct nodes *nodes,
                  GError **error);
