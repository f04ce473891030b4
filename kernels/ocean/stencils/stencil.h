/* What a stencil is: a way to store rows of cells and to take a band of them one generation on. */
#pragma once

#include "kernels/ocean/stencils/chance.h"
#include "kernels/ocean/stencils/model.h"

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/* A row is stored as [face | core | face]. A face is what the rows above and below must see, so
 * even and odd generations have one each. The core is updated in place, and lies between the faces
 * so that either generation is one run of bytes. Both sizes are multiples of the stencil's vectors,
 * and rows start out as zeros. */
struct row_layout {
    size_t face, core;
};

/* The part of each row that is stored. Stored cell x is cell x of the torus, or from `cut` on cell
 * x + skip, which may wrap; both are whole words. A block at either end of the torus stores the far
 * end too, after the cut, so that a stored row always closes on itself as the torus does. */
struct window {
    uint32_t width;
    uint32_t own; /* the first stored cell that is no ghost */
    uint32_t cut, skip;
};

static inline uint32_t window_x(struct window window, uint32_t stored) {
    return stored < window.cut ? stored : stored + window.skip;
}

/* Consecutive rows of the torus, numbered from `top`. Ghost rows have numbers below 0 and past the
 * last, and may lie up to one turn of the torus away. */
struct grid {
    struct ocean_model model;
    struct window window;
    struct row_layout layout;
    uint64_t top;
    unsigned char *row_zero;
};

enum packing { PACK, UNPACK };

struct ocean_stencil {
    const char *name, *isa;
    uint32_t vector_cells; /* a row costs as much as the next multiple of this */
    size_t word_bytes;     /* of WORD_CELLS cells, packed */
    struct row_layout (*layout)(uint32_t width);

    /* Between a stored row and its cells. */
    void (*write)(const struct grid *grid, uint64_t generation, int64_t row, const int8_t *cells);
    void (*read)(const struct grid *grid, uint64_t generation, int64_t row, int8_t *cells);

    /* Between `count` words of a stored row, from `first` on, and their packed form. */
    void (*copy_words)(const struct grid *grid, uint64_t generation, int64_t row, uint32_t first,
                       uint32_t count, unsigned char *packed, enum packing packing);

    /* Computes this generation of the rows from `first` up to `end`. */
    void (*step)(const struct grid *grid, uint64_t generation, int64_t first, int64_t end);

    /* A stencil may lack these. The second is `step` for rows that the sharks cannot
     * reach. It may leave alone what the new face holds of sharks, and the third clears that. */
    bool (*has_sharks)(const struct grid *grid, uint64_t generation, int64_t first, int64_t end);
    void (*step_fish)(const struct grid *grid, uint64_t generation, int64_t first, int64_t end);
    void (*clear_sharks)(const struct grid *grid, uint64_t generation, int64_t first, int64_t end);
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

static inline void copy_packed(void *stored, void *packed, size_t bytes, enum packing packing) {
    memcpy(packing == PACK ? packed : stored, packing == PACK ? stored : packed, bytes);
}

/* copy_words for a row that has a byte for each cell. */
static inline void copy_cell_words(int8_t *cells, uint32_t width, size_t first, size_t count,
                                   unsigned char *packed, enum packing packing) {
    const size_t x = first * WORD_CELLS;
    copy_packed(cells + x, packed, at_most(count * WORD_CELLS, width - x), packing);
}
