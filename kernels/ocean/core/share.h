/* One process's share of an ocean, as the variants see it. */
#pragma once

#include "kernels/ocean/core/strip.h"

struct link;

struct ocean {
    struct ocean_params params; /* with the halo chosen */
    uint32_t rank;
    struct ocean_block block;
    struct link *link;    /* to the other ranks, or NULL */
    unsigned char *sides; /* a block's, on their way out and in */
    uint32_t margin_left; /* the generations for which its margins still last */

    /* From top to bottom, one for each thread; fewer if there are not enough rows. */
    struct strip *strips;
    uint32_t strip_count;
};

enum flank { WEST, EAST, FLANKS };

/* One side of each row of a block, from top to bottom. */
struct parcel {
    unsigned char *rows;
    size_t row_bytes;
};

/* What a variant with ranks adds, kept behind pointers so that the others need no MPI. */
struct ocean_network {
    void (*locate)(uint32_t *rank, uint32_t *ranks);

    /* For an ocean that has its strips. NULL if memory ran out. */
    struct link *(*open)(const struct ocean *ocean);
    void (*close)(struct link *link);

    /* Both leave the sums over all ranks in place of the terms. */
    void (*sum)(uint64_t *terms, size_t count);
    void (*sum_cells)(int8_t *cells, size_t count);

    /* Returns when all has left and arrived. */
    void (*trade_sides)(struct link *link, const struct parcel sent[FLANKS],
                        const struct parcel received[FLANKS]);
};

/* The bytes that a block needs for each row to trade its sides. */
size_t sides_bytes(const struct ocean_params *params, const struct ocean_block *block);

/* Fills the margins of a block's own rows. */
void sides_trade(struct ocean *ocean, struct probe *probe);
