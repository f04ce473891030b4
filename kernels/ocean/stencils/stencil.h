/* What a stencil is: a way to store rows of cells and to take a band of them one generation on. */
#pragma once

#include "kernels/ocean/core/chance.h"
#include "kernels/ocean/ocean.h"

#include <stddef.h>

/* A row is stored as [face | core | face]. A face is what the rows above and below must see, so
 * even and odd generations have one each. The core is updated in place, and lies between the faces
 * so that either generation is one run of bytes. Both sizes are multiples of the stencil's vectors,
 * and rows start out as zeros. */
struct row_layout {
    size_t face, core;
};

/* Consecutive rows of the torus, numbered from `top`. Ghost rows have numbers below 0 and past the
 * last, and may lie up to one turn of the torus away. */
struct grid {
    struct ocean_model model;
    struct row_layout layout;
    uint64_t top;
    unsigned char *row_zero;
};

struct ocean_stencil {
    const char *name, *isa;
    struct row_layout (*layout)(uint32_t width);

    /* Between a row and `width` cells. */
    void (*write)(const struct grid *grid, uint64_t generation, int64_t row, const int8_t *cells);
    void (*read)(const struct grid *grid, uint64_t generation, int64_t row, int8_t *cells);

    /* Computes this generation of the rows from `first` up to `end`. */
    void (*step)(const struct grid *grid, uint64_t generation, int64_t first, int64_t end);
};

static inline size_t row_bytes(struct row_layout layout) {
    return 2 * layout.face + layout.core;
}

static inline size_t live_bytes(struct row_layout layout) {
    return layout.face + layout.core;
}

static inline unsigned char *grid_row(const struct grid *grid, int64_t row) {
    return grid->row_zero + row * (ptrdiff_t)row_bytes(grid->layout);
}

static inline void *grid_face(const struct grid *grid, uint64_t generation, int64_t row) {
    return grid_row(grid, row) + generation % 2 * live_bytes(grid->layout);
}

static inline void *grid_core(const struct grid *grid, int64_t row) {
    return grid_row(grid, row) + grid->layout.face;
}

/* The live_bytes that hold one generation of a row. */
static inline void *grid_live(const struct grid *grid, uint64_t generation, int64_t row) {
    return grid_row(grid, row) + generation % 2 * grid->layout.face;
}

/* Where on the torus a row lies. */
static inline uint64_t grid_y(const struct grid *grid, int64_t row) {
    const int64_t y = (int64_t)grid->top + row, height = (int64_t)grid->model.height;
    return (uint64_t)(y < 0 ? y + height : y >= height ? y - height : y);
}

static inline size_t divide_up(size_t count, size_t unit) {
    return (count + unit - 1) / unit;
}

static inline size_t at_most(size_t value, size_t limit) {
    return value < limit ? value : limit;
}
