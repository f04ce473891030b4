/* Vectors for the stencils that are compiled once per ISA, with ISA and VECTOR_BYTES defined. */
#pragma once

#include "kernels/ocean/stencils/isa.h"
#include "kernels/ocean/stencils/stencil.h"

#include <string.h>

#ifndef ISA
#define ISA BASELINE_ISA
#define VECTOR_BYTES 16
#endif

/* For the pieces of an inner loop, which only fold into straight code together. */
#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 8")

/* A block is a run of cells with a bit each in a vector: cell x is bit x % 32 of lane x / 32. */
typedef uint32_t bits __attribute__((vector_size(VECTOR_BYTES), may_alias));
typedef int32_t signed_bits __attribute__((vector_size(VECTOR_BYTES)));

enum { BLOCK_WORDS = VECTOR_BYTES / 4, BLOCK_CELLS = BLOCK_WORDS * WORD_CELLS };

/* The draws of a row, a block at a time: `counter` is what draw() starts from, for each lane. */
struct dice {
    bits counter, high;
};

INLINE struct dice dice_at(uint64_t key, size_t block) {
    bits lane = {0};
    for (uint32_t i = 0; i < BLOCK_WORDS; i++)
        lane[i] = i;
    const uint32_t word_stride = DOOM_DRAWS * DRAW_STRIDE;
    const uint32_t first = (uint32_t)key + (uint32_t)block * BLOCK_WORDS * word_stride;
    return (struct dice){first + lane * word_stride, (bits){0} + (uint32_t)(key >> 32)};
}

/* The cells of the next block in which a shark would die by chance. */
INLINE bits roll_doom(struct dice *dice) {
    bits doom = ~(bits){0};
    UNROLLED
    for (uint32_t i = 0; i < DOOM_DRAWS; i++) {
        bits x = dice->counter + i * DRAW_STRIDE;
        x = (x ^ x >> 16) * DRAW_FIRST_FACTOR;
        x = (x ^ x >> 15 ^ dice->high) * DRAW_SECOND_FACTOR;
        doom &= x ^ x >> 15;
    }
    dice->counter += BLOCK_WORDS * DOOM_DRAWS * DRAW_STRIDE;
    return doom;
}

/* Between 8 bits and 8 bytes of 0 or 1: bit i is byte i. */

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "bytes are numbered from the low end");
#define EACH_BYTE UINT64_C(0x0101010101010101)

INLINE uint64_t bits_to_bytes(uint8_t eight) {
    const uint64_t own_bit = eight * EACH_BYTE & UINT64_C(0x8040201008040201);
    return (own_bit + 0x7F * EACH_BYTE) >> 7 & EACH_BYTE;
}

/* Takes the lowest bit of each byte. */
INLINE uint8_t bytes_to_bits(uint64_t eight) {
    return (uint8_t)((eight & EACH_BYTE) * UINT64_C(0x0102040810204080) >> 56);
}
