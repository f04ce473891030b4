/* The ocean's randomness. It depends on seed, generation and place alone, so any split of the grid
 * draws the same. */
#pragma once

#include "kernels/mix.h"

/* A shark dies by chance, 1 in 32, if its bit is set in all five draws for its run of 32 cells. */
enum { WORD_CELLS = 32, DOOM_DRAWS = 5 };

#define DRAW_STRIDE UINT32_C(0x9E3779B9)
#define DRAW_FIRST_FACTOR UINT32_C(0x21F0AAAD)
#define DRAW_SECOND_FACTOR UINT32_C(0x735A2D97)

static inline uint64_t generation_key(uint64_t seed, uint64_t generation) {
    return mix(mix(seed) ^ generation);
}

static inline uint64_t row_key(uint64_t key_of_generation, uint64_t y) {
    return mix(key_of_generation ^ y);
}

static inline uint32_t draw(uint64_t key, uint32_t index) {
    uint32_t x = (uint32_t)key + index * DRAW_STRIDE;
    x = (x ^ x >> 16) * DRAW_FIRST_FACTOR;
    x = (x ^ x >> 15 ^ (uint32_t)(key >> 32)) * DRAW_SECOND_FACTOR;
    return x ^ x >> 15;
}
