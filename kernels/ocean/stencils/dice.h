/* The sharks' deaths by chance, drawn for a block of cells at a time.
 *
 * A draw is a chain of two slow multiplications. So a block's draws are cut into turns, each of
 * which takes three draws one stage on, and a stencil can do other work between the turns. */
#pragma once

#include "kernels/ocean/stencils/vector.h"

enum { DRAW_TURNS = DOOM_DRAWS + 2 };

/* The draws of a row: `counter` is what the next draw() would start from, in each lane. */
struct dice {
    bits counter, high;
};

struct draws {
    uint32_t turns;
    bits started, halfway;
    bits doom; /* after DRAW_TURNS, the cells in which a shark would die by chance */
};

/* How far into a row's draws each word of a stored block is. */
INLINE bits dice_places(struct window window, size_t block) {
    bits x = {0};
    for (uint32_t i = 0; i < BLOCK_WORDS; i++)
        x[i] = i * WORD_CELLS;
    x += (uint32_t)block * BLOCK_CELLS;
    x += (bits)((signed_bits)x >= (int32_t)window.cut) & window.skip;
    return x / WORD_CELLS * (DOOM_DRAWS * DRAW_STRIDE);
}

/* The counters run on from block to block, but not across a window's cut. */
INLINE struct dice dice_at(uint64_t key, bits places) {
    return (struct dice){places + (uint32_t)key, (bits){0} + (uint32_t)(key >> 32)};
}

INLINE struct draws draws_begin(void) {
    return (struct draws){.doom = ~(bits){0}};
}

/* Once inlined, `turns` is a constant and only the stages that apply are left. */
INLINE void draw_on(struct draws *draws, struct dice *dice) {
    const uint32_t turn = draws->turns++;
    if (turn >= 2 && turn < DOOM_DRAWS + 2)
        draws->doom &= draws->halfway ^ draws->halfway >> 15;
    if (turn >= 1 && turn < DOOM_DRAWS + 1)
        draws->halfway = (draws->started ^ dice->high ^ draws->started >> 15) * DRAW_SECOND_FACTOR;
    if (turn < DOOM_DRAWS) {
        draws->started = (dice->counter ^ dice->counter >> 16) * DRAW_FIRST_FACTOR;
        /* After its last draw, each lane passes over the words of the others. */
        const uint32_t passed = turn == DOOM_DRAWS - 1 ? (BLOCK_WORDS - 1) * DOOM_DRAWS : 0;
        dice->counter += (1 + passed) * DRAW_STRIDE;
    }
}

/* All the draws, for the next block. */
INLINE bits draw_doom(struct dice *dice) {
    struct draws draws = draws_begin();
    UNROLLED
    for (int turn = 0; turn < DRAW_TURNS; turn++)
        draw_on(&draws, dice);
    return draws.doom;
}
