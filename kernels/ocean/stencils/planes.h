/* How the `bits` stencil stores a row: nine planes with a bit for each cell.
 *
 * A face is the four planes that neighbours count, one after another with a vector of padding
 * around each, where a copy of the far end's bit closes the torus. The core is the ages.
 * The age of an empty cell, and all bits past the copy at the east end, mean nothing. */
#pragma once

#include "kernels/ocean/stencils/ageing.h"

enum plane { FISH, BREEDING_FISH, SHARKS, BREEDING_SHARKS, PLANES, FISH_PLANES = SHARKS };

/* From a block of one plane to the same block of the next, in vectors. */
INLINE size_t plane_stride(uint32_t width) {
    return divide_up(width, BLOCK_CELLS) + 1;
}

static struct row_layout layout(uint32_t width) {
    return (struct row_layout){.face = (1 + PLANES * plane_stride(width)) * sizeof(bits),
                               .core = divide_up(width, BLOCK_CELLS) * sizeof(struct ages)};
}

INLINE bits *planes_of(const struct grid *grid, uint64_t generation, int64_t row) {
    return (bits *)grid_face(grid, generation, row) + 1;
}

/* For a row of so many whole words, and `ragged` cells more. */
INLINE void copy_ends(bits *planes, size_t stride, size_t whole, uint32_t ragged, size_t count) {
    UNROLLED
    for (size_t plane = 0; plane < count; plane++) {
        uint32_t *words = (uint32_t *)(planes + plane * stride);
        words[-1] = ragged ? words[whole] << (WORD_CELLS - ragged) : words[whole - 1];
        words[whole] = (words[whole] & ((UINT32_C(1) << ragged) - 1)) | words[0] << ragged;
    }
}

/* Of the first `count` planes. Whole words get a copy of their own, which is nothing but moves. */
INLINE void close_torus(bits *planes, uint32_t width, size_t count) {
    if (width % WORD_CELLS == 0)
        copy_ends(planes, plane_stride(width), width / WORD_CELLS, 0, count);
    else
        copy_ends(planes, plane_stride(width), width / WORD_CELLS, width % WORD_CELLS, count);
}

/* Cells move in and out eight at a time, as the bytes of a word: a byte of each plane. */

INLINE uint8_t *plane_byte(bits *planes, size_t stride, enum plane plane, size_t x) {
    return (uint8_t *)(planes + plane * stride) + x / 8;
}

INLINE uint8_t *age_byte(struct ages *ages, size_t bit, size_t x) {
    return (uint8_t *)&ages[x / BLOCK_CELLS].bit[bit] + x % BLOCK_CELLS / 8;
}

/* Negates each byte whose byte in `which` is 1. None of those may be 0. */
INLINE uint64_t negate_bytes(uint64_t eight, uint64_t which) {
    return (eight ^ which * 0xFF) + which;
}

INLINE uint8_t aged_at_least(uint64_t eight_ages, uint8_t age) {
    return bytes_to_bits((eight_ages + (0x80U - age) * EACH_BYTE) >> 7);
}

INLINE void write_eight(const struct ocean_model *model, bits *planes, size_t stride,
                        struct ages *ages, size_t x, uint64_t cells) {
    const uint64_t negative = cells >> 7 & EACH_BYTE, age = negate_bytes(cells, negative);
    const uint8_t sharks = bytes_to_bits(negative), fish = aged_at_least(age, 1) ^ sharks;
    *plane_byte(planes, stride, FISH, x) = fish;
    *plane_byte(planes, stride, SHARKS, x) = sharks;
    *plane_byte(planes, stride, BREEDING_FISH, x) =
        fish & aged_at_least(age, model->fish_breeding_age);
    *plane_byte(planes, stride, BREEDING_SHARKS, x) =
        sharks & aged_at_least(age, model->shark_breeding_age);
    UNROLLED
    for (size_t bit = 0; bit < AGE_BITS; bit++)
        *age_byte(ages, bit, x) = bytes_to_bits(age >> bit);
}

INLINE uint64_t read_eight(bits *planes, size_t stride, struct ages *ages, size_t x) {
    const uint8_t sharks = *plane_byte(planes, stride, SHARKS, x);
    const uint8_t occupied = *plane_byte(planes, stride, FISH, x) | sharks;
    uint64_t age = 0;
    UNROLLED
    for (size_t bit = 0; bit < AGE_BITS; bit++)
        age |= bits_to_bytes(*age_byte(ages, bit, x) & occupied) << bit;
    return negate_bytes(age, bits_to_bytes(sharks));
}

static void write_row(const struct grid *grid, uint64_t generation, int64_t row,
                      const int8_t *cells) {
    const struct ocean_model model = grid->model;
    const uint32_t width = grid->window.width;
    bits *planes = planes_of(grid, generation, row);
    struct ages *ages = grid_core(grid, row);
    for (size_t x = 0; x < width; x += 8) {
        uint64_t eight = 0;
        if (x + 8 <= width)
            memcpy(&eight, cells + x, 8);
        else
            memcpy(&eight, cells + x, width - x);
        write_eight(&model, planes, plane_stride(width), ages, x, eight);
    }
    close_torus(planes, width, PLANES);
}

static void read_row(const struct grid *grid, uint64_t generation, int64_t row, int8_t *cells) {
    const uint32_t width = grid->window.width;
    bits *planes = planes_of(grid, generation, row);
    struct ages *ages = grid_core(grid, row);
    for (size_t x = 0; x < width; x += 8) {
        const uint64_t eight = read_eight(planes, plane_stride(width), ages, x);
        if (x + 8 <= width)
            memcpy(cells + x, &eight, 8);
        else
            memcpy(cells + x, &eight, width - x);
    }
}

static void copy_words(const struct grid *grid, uint64_t generation, int64_t row, uint32_t first,
                       uint32_t count, unsigned char *packed, enum packing packing) {
    const uint32_t width = grid->window.width;
    bits *planes = planes_of(grid, generation, row);
    struct ages *ages = grid_core(grid, row);
    for (size_t x = (size_t)first * WORD_CELLS; count > 0; count--, x += WORD_CELLS) {
        for (enum plane plane = 0; plane < PLANES; plane++, packed += sizeof(uint32_t))
            copy_packed(plane_byte(planes, plane_stride(width), plane, x), packed, sizeof(uint32_t),
                        packing);
        for (size_t bit = 0; bit < AGE_BITS; bit++, packed += sizeof(uint32_t))
            copy_packed(age_byte(ages, bit, x), packed, sizeof(uint32_t), packing);
    }
    close_torus(planes, width, PLANES);
}

static bool has_sharks(const struct grid *grid, uint64_t generation, int64_t first, int64_t end) {
    const size_t words = divide_up(grid->window.width, WORD_CELLS);
    uint32_t any = 0;
    for (int64_t row = first; row < end && !any; row++) {
        const uint32_t *sharks = (const uint32_t *)(planes_of(grid, generation, row) +
                                                    SHARKS * plane_stride(grid->window.width));
        for (size_t word = 0; word < words; word++)
            any |= sharks[word];
    }
    return any;
}

/* Both planes, and the word before them that closes the torus. */
static void clear_sharks(const struct grid *grid, uint64_t generation, int64_t first, int64_t end) {
    const size_t stride = plane_stride(grid->window.width);
    for (int64_t row = first; row < end; row++)
        memset((uint32_t *)(planes_of(grid, generation, row) + SHARKS * stride) - 1, 0,
               sizeof(uint32_t) + (PLANES - SHARKS) * stride * sizeof(bits));
}
