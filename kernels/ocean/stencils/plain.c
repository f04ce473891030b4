/* The rules as the obvious loop, a cell at a time: the reference for the other stencils. */
#include "kernels/ocean/stencils/stencil.h"

#include <string.h>

struct neighbours {
    int fish, breeding_fish, sharks, breeding_sharks;
};

static struct neighbours look_around(const struct ocean_model *model, const int8_t *const rows[3],
                                     uint32_t width, uint32_t x) {
    const uint32_t columns[3] = {x > 0 ? x - 1 : width - 1, x, x + 1 < width ? x + 1 : 0};
    struct neighbours around = {0};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++) {
            const int8_t cell = rows[row][columns[column]];
            if (row == 1 && column == 1)
                continue;
            if (cell > 0) {
                around.fish++;
                around.breeding_fish += cell >= model->fish_breeding_age;
            } else if (cell < 0) {
                around.sharks++;
                around.breeding_sharks += -cell >= model->shark_breeding_age;
            }
        }
    return around;
}

static int next_cell(const struct ocean_model *model, int cell, struct neighbours around,
                     bool doomed) {
    if (cell > 0) {
        const bool dies = cell >= model->fish_lifespan || around.sharks >= 5 || around.fish == 8;
        return dies ? 0 : cell + 1;
    }
    if (cell < 0) {
        const bool starves = around.sharks >= 6 && around.fish == 0;
        return -cell >= model->shark_lifespan || starves || doomed ? 0 : cell - 1;
    }
    if (around.fish >= 4 && around.breeding_fish >= 3 && around.sharks < 4)
        return 1;
    if (around.sharks >= 4 && around.breeding_sharks >= 3 && around.fish < 4)
        return -1;
    return 0;
}

static uint32_t doom_of_word(uint64_t key, uint32_t word) {
    uint32_t doom = UINT32_MAX;
    for (uint32_t i = 0; i < DOOM_DRAWS; i++)
        doom &= draw(key, DOOM_DRAWS * word + i);
    return doom;
}

static void step(const struct grid *grid, uint64_t generation, int64_t first, int64_t end) {
    const struct ocean_model model = grid->model;
    const uint32_t width = grid->window.width;
    for (int64_t row = first; row < end; row++) {
        const uint64_t key = row_key(generation_key(model.seed, generation), grid_y(grid, row));
        const int8_t *const rows[3] = {grid_face(grid, generation - 1, row - 1),
                                       grid_face(grid, generation - 1, row),
                                       grid_face(grid, generation - 1, row + 1)};
        int8_t *next = grid_face(grid, generation, row);
        uint32_t doom = 0;
        for (uint32_t x = 0; x < width; x++) {
            if (x % WORD_CELLS == 0)
                doom = doom_of_word(key, window_x(grid->window, x) / WORD_CELLS);
            next[x] = (int8_t)next_cell(&model, rows[1][x], look_around(&model, rows, width, x),
                                        doom >> x % WORD_CELLS & 1);
        }
    }
}

static struct row_layout layout(uint32_t width) {
    return (struct row_layout){.face = width};
}

static void write_row(const struct grid *grid, uint64_t generation, int64_t row,
                      const int8_t *cells) {
    memcpy(grid_face(grid, generation, row), cells, grid->window.width);
}

static void read_row(const struct grid *grid, uint64_t generation, int64_t row, int8_t *cells) {
    memcpy(cells, grid_face(grid, generation, row), grid->window.width);
}

static void copy_words(const struct grid *grid, uint64_t generation, int64_t row, uint32_t first,
                       uint32_t count, unsigned char *packed, enum packing packing) {
    copy_cell_words(grid_face(grid, generation, row), grid->window.width, first, count, packed,
                    packing);
}

const struct ocean_stencil ocean_plain = {
    .name = "plain",
    .isa = "scalar",
    .vector_cells = 1,
    .word_bytes = WORD_CELLS,
    .layout = layout,
    .write = write_row,
    .read = read_row,
    .copy_words = copy_words,
    .step = step,
};
