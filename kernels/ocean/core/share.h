/* One process's share of an ocean, as the variants see it. */
#pragma once

#include "kernels/ocean/core/strip.h"

struct link;

struct ocean {
    struct ocean_params params; /* with the halo chosen */
    uint32_t rank;
    struct link *link; /* to the other ranks, or NULL */

    /* From top to bottom, one for each thread; fewer if there are not enough rows. */
    struct strip *strips;
    uint32_t strip_count;
};

/* What a variant with ranks adds, kept behind pointers so that the others need no MPI. */
struct ocean_network {
    void (*locate)(uint32_t *rank, uint32_t *ranks);

    /* For edges of up to `halo` rows. NULL if memory ran out. */
    struct link *(*open)(size_t bytes_per_row, uint32_t halo);
    void (*close)(struct link *link);

    /* Both leave the sums over all ranks in place of the terms. */
    void (*sum)(uint64_t *terms, size_t count);
    void (*sum_cells)(int8_t *cells, size_t count);
};

/* Where the `index`th of `parts` nearly equal parts of `total` starts. */
static inline uint64_t part_start(uint64_t total, uint32_t parts, uint32_t index) {
    return index * (total / parts) + at_most(index, total % parts);
}
