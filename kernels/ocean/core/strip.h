/* One worker's rows, with ghost rows above and below.
 *
 * Time passes in rounds of up to `halo` generations, and neighbours trade edges once in each:
 *
 *     strip_begin_round      copies the edges out, for the neighbours
 *     strip_advance_interior computes what needs no neighbour, while the edges travel
 *     strip_take_ghosts      copies the neighbours' edges in
 *     strip_end_round        computes the rest
 *
 * A neighbour may be a round ahead, so there are two sets of edges, which rounds use in turn. */
#pragma once

#include "kernels/ocean/core/plan.h"
#include "kernels/ocean/core/signal.h"

enum side { ABOVE, BELOW, SIDES };

/* Of some rows, as a round begins. Where sharks have just left, the older face still shows them. */
enum __attribute__((packed)) sharks { SHARKS_MAYBE, SHARKS_JUST_LEFT, SHARKS_GONE };

struct strip {
    struct signal begun; /* the latest round whose edges are out */

    const struct ocean_stencil *stencil;
    struct grid grid;
    int64_t rows, halo;
    uint64_t generation; /* at the start of the round */

    uint64_t round;
    int64_t depth; /* the round's generations */
    int64_t front; /* the row that the interior has come to */

    enum sharks *in_shelves, in_ghosts[SIDES]; /* a shelf is a few of its own rows */
    uint64_t next_look; /* the generation from which shelves with sharks are looked at again */

    unsigned char *memory;
    unsigned char *edges; /* [round % 2][side] */
    int8_t *cells;        /* room to unpack one row */
};

/* An edge starts with the row that lies farthest from the neighbour. The neighbour only counts the
 * animals there, so that row goes without its core. Edges are whole cache lines. */
enum { EDGE_UNIT = 64 };

static inline size_t edge_bytes(struct row_layout layout, size_t depth) {
    return divide_up(depth * live_bytes(layout) - layout.core, EDGE_UNIT) * EDGE_UNIT;
}

/* The bytes that a strip holds besides its own rows. */
size_t strip_overhead(struct row_layout layout, uint32_t width, uint32_t halo);

/* Reserves the memory and leaves it untouched. False if there is none; release it even so. */
bool strip_init(struct strip *strip, const struct ocean_params *params, struct window window,
                uint64_t top, uint64_t rows);
void strip_release(struct strip *strip);

/* Draws generation 0, but for the margins. The thread that does this first decides where the pages
 * lie. */
void strip_reset(struct strip *strip);

/* To be called when cells have been written from outside. */
void strip_expect_sharks(struct strip *strip);

/* The cells of a row from its first own one on, valid until the next call. */
const int8_t *strip_read(struct strip *strip, int64_t row);

/* Takes as many of the generations that are left as the halo allows, and returns that depth. */
uint32_t strip_begin_round(struct strip *strip, uint64_t generations_left);

/* The rows on that side as the round began. */
const void *strip_edge(const struct strip *strip, enum side side, uint64_t round);

/* Does one band; false once there is none left. */
bool strip_advance_interior(struct strip *strip);

/* `above` is the lower edge of the strip above, and `below` the upper edge of the strip below. */
void strip_take_ghosts(struct strip *strip, const void *above, const void *below);

void strip_end_round(struct strip *strip);
