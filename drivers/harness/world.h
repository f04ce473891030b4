/* The ranks of a launch, with the same calls whether MPI runs or the process is alone. */
#pragma once

#include "drivers/rank/report.h"
#include "drivers/rank/sums.h"

struct world {
    bool has_mpi;
    bool allows_threads; /* beside the one that calls MPI */
    bool leads_node;
    uint32_t rank, size;
};

struct world world_start(bool with_mpi);
void world_finish(const struct world *world);

/* Every rank must make each of the calls below. */

/* Whether all ranks are fine. If not, each is left with the error of the first that is not. */
bool world_agree(const struct world *world, bool fine, GError **error);

void world_barrier(const struct world *world);

/* A barrier in which ranks sleep, where MPI's own would keep their cores busy. */
void world_rest(const struct world *world);

/* Replaces each value with the largest that any rank has in that position. */
void world_maximum(const struct world *world, double *values, int count);

/* The reports of this node's ranks, in their order. Rarely, another node's are among them. */
GPtrArray *world_share(const struct world *world, const struct rank_report *own);

/* Rank 0 is left with the sums of all ranks that lead a node. */
void world_reduce(const struct world *world, struct sums *sums);
