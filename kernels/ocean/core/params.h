/* How an ocean is to be computed. */
#pragma once

#include "kernels/ocean/stencils/model.h"
#include "kernels/probe.h"

#include <stdbool.h>

struct ocean;
struct ocean_network;
struct ocean_stencil;

struct ocean_variant {
    const char *name, *summary;
    bool threaded;
    const struct ocean_network *network; /* NULL if one process holds all the rows */
    void (*advance)(struct ocean *ocean, uint64_t generations, struct probe *probe);
};

/* Among ranks: whole rows, blocks wherever the grid allows them, or whichever should be faster. */
enum ocean_decomposition { OCEAN_STRIPS, OCEAN_BLOCKS, OCEAN_EITHER };

struct ocean_params {
    struct ocean_model model;
    const struct ocean_variant *variant;
    const struct ocean_stencil *stencil;
    uint32_t threads; /* of each rank; 1 unless the variant is threaded */
    uint32_t halo;    /* generations between exchanges, up to ocean_deepest_halo; 0 chooses */
    enum ocean_decomposition decomposition;
};

struct ocean_plan {
    uint32_t ranks, columns; /* the ranks stand in so many columns; strips have one */
    uint32_t halo;
};

/* 0 if the grid cannot be shared among so many ranks, and then there is no plan. */
uint64_t ocean_deepest_halo(const struct ocean_params *params, uint32_t ranks);
struct ocean_plan ocean_plan(const struct ocean_params *params, uint32_t ranks);
