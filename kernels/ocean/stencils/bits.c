/* Bit planes: each logic operation works on a whole block of cells, and counting is a circuit.
 *
 * Each row is summed from west to east once, and those sums serve the three rows that see it. A
 * walk down a column keeps them in 16 registers. Where those cannot be spared, the walk goes along
 * the rows, and the sums wait in cache. */
#include "kernels/ocean/stencils/rules.h"

enum {
    WALKS_COLUMNS = VECTOR_REGISTERS >= 32,
    TILE_ROWS = WALKS_COLUMNS ? 32 : 128, /* few enough for the next column to find them in cache */
    RUN_BLOCKS = 16384 / BLOCK_CELLS,     /* of a row; few enough for their sums to stay in cache */
    CACHE_LINE = 64,
};

/* One generation of up to TILE_ROWS rows. */
struct tile {
    const struct grid *grid;
    uint64_t generation;
    int64_t first;
    size_t rows, blocks;
    const uint64_t *keys; /* of each row's draws */
    const struct milestones *milestones;
    int terms;
    size_t planes; /* that are computed: all, or those of the fish */
};

INLINE void step_cursor(const struct tile *tile, struct cursor *at) {
    if (tile->planes == PLANES)
        step_block(at, tile->milestones, tile->terms);
    else
        step_fish_block(at, tile->milestones, tile->terms);
}

/* Starts a walk at the top, with the sums of that row and the one above, for so many blocks. */
INLINE struct cursor start_walk(const struct tile *tile, size_t block, size_t blocks,
                                struct row_sums *above, struct row_sums *here) {
    const struct grid *grid = tile->grid;
    const struct cursor at = {
        .here = planes_of(grid, tile->generation - 1, tile->first) + block,
        .below = planes_of(grid, tile->generation - 1, tile->first + 1) + block,
        .next = planes_of(grid, tile->generation, tile->first) + block,
        .ages = (struct ages *)grid_core(grid, tile->first) + block,
        .sums_above = above,
        .sums_here = here,
        .stride = plane_stride(grid->window.width),
        .pitch = row_bytes(grid->layout) / sizeof(bits),
    };
    for (size_t i = 0; i < blocks; i++) {
        UNROLLED
        for (size_t plane = 0; plane < tile->planes; plane++) {
            above[i].of[plane] = sum_row(at.here - at.pitch + plane * at.stride + i);
            here[i].of[plane] = sum_row(at.here + plane * at.stride + i);
        }
    }
    return at;
}

INLINE void move_down(struct cursor *at) {
    at->here = at->below, at->below += at->pitch, at->next += at->pitch;
    at->ages = (struct ages *)((bits *)at->ages + at->pitch);
    struct row_sums *const sums_below = at->sums_above;
    at->sums_above = at->sums_here, at->sums_here = sums_below;
}

/* The hardware loses track of so many streams, so the walks fetch what lies some rows ahead. */

INLINE void prefetch_planes(const struct tile *tile, const struct cursor *at) {
    UNROLLED
    for (size_t plane = 0; plane < tile->planes; plane++)
        __builtin_prefetch(at->below + at->pitch + plane * at->stride);
}

INLINE void prefetch_ages(const struct cursor *at, size_t rows) {
    UNROLLED
    for (size_t offset = 0; offset < sizeof(struct ages); offset += CACHE_LINE)
        __builtin_prefetch((const char *)at->ages + rows * at->pitch * sizeof(bits) + offset);
}

INLINE void step_run(const struct tile *tile, struct cursor at, size_t blocks) {
    const bits *const end = at.here + blocks;
    do {
        prefetch_planes(tile, &at);
        prefetch_ages(&at, 1);
        step_cursor(tile, &at);
        at.here++, at.below++, at.next++, at.ages++, at.sums_above++, at.sums_here++;
    } while (at.here != end);
}

/* A run has the same skip throughout, so a block with the window's cut in it is a run alone. */
INLINE size_t run_end(struct window window, size_t start, size_t total) {
    const size_t before = window.cut / BLOCK_CELLS, after = divide_up(window.cut, BLOCK_CELLS);
    return start < before ? before : start < after ? after : total;
}

INLINE void walk_rows(const struct tile *tile) {
    const struct window window = tile->grid->window;
    struct row_sums sums[2][RUN_BLOCKS];
    for (size_t start = 0, blocks; start < tile->blocks; start += blocks) {
        blocks = at_most(run_end(window, start, tile->blocks) - start, RUN_BLOCKS);
        const bits places = dice_places(window, start);
        struct cursor at = start_walk(tile, start, blocks, sums[0], sums[1]);
        for (size_t row = 0; row < tile->rows; row++, move_down(&at)) {
            at.dice = dice_at(tile->keys[row], places);
            step_run(tile, at, blocks);
            if (start + blocks == tile->blocks)
                close_torus(at.next - start, window.width, tile->planes);
        }
    }
}

/* Fetching the planes ahead too costs 4% on Ice Lake. */
INLINE void step_down(const struct tile *tile, struct cursor *at, struct dice dice) {
    prefetch_ages(at, 3);
    at->dice = dice;
    step_cursor(tile, at);
    move_down(at);
}

INLINE void walk_columns(const struct tile *tile) {
    const struct window window = tile->grid->window;
    for (size_t block = 0; block < tile->blocks; block++) {
        const bits places = dice_places(window, block);
        struct row_sums above, here;
        struct cursor at = start_walk(tile, block, 1, &above, &here);
        /* In twos, after which the sums are back in their registers and need not be moved. */
        for (size_t row = 0; row < tile->rows; row += 2) {
            step_down(tile, &at, dice_at(tile->keys[row], places));
            if (row + 1 == tile->rows)
                break;
            step_down(tile, &at, dice_at(tile->keys[row + 1], places));
        }
    }
    for (size_t row = 0; row < tile->rows; row++)
        close_torus(planes_of(tile->grid, tile->generation, tile->first + (int64_t)row),
                    window.width, tile->planes);
}

INLINE void step_band(const struct grid *band, uint64_t generation, int64_t first, int64_t end,
                      int terms, size_t planes) {
    const struct grid grid = *band; /* a copy, which no store to a plane can be feared to change */
    const struct ocean_model *model = &grid.model;
    const struct milestones milestones = {
        milestone_at(model->fish_breeding_age), milestone_at(model->shark_breeding_age),
        milestone_at(model->fish_lifespan), milestone_at(model->shark_lifespan)};
    const uint64_t key = generation_key(model->seed, generation);
    const size_t blocks = divide_up(grid.window.width, BLOCK_CELLS);

    for (; first < end; first += TILE_ROWS) {
        const size_t rows = at_most((size_t)(end - first), TILE_ROWS);
        uint64_t keys[TILE_ROWS];
        for (size_t row = 0; row < rows; row++)
            keys[row] = planes == PLANES ? row_key(key, grid_y(&grid, first + (int64_t)row)) : 0;
        const struct tile tile = {&grid, generation,  first, rows,  blocks,
                                  keys,  &milestones, terms, planes};
        if (WALKS_COLUMNS)
            walk_columns(&tile);
        else
            walk_rows(&tile);
    }
}

static bool ages_fit(const struct ocean_model *model, int terms) {
    return __builtin_popcount(model->fish_breeding_age) <= terms &&
           __builtin_popcount(model->shark_breeding_age) <= terms &&
           __builtin_popcount(model->fish_lifespan) <= terms &&
           __builtin_popcount(model->shark_lifespan) <= terms;
}

/* The loop is compiled for a few lengths of milestone, so that short ones pay for no padding. */
INLINE void step_planes(const struct grid *grid, uint64_t generation, int64_t first, int64_t end,
                        size_t planes) {
    if (ages_fit(&grid->model, 2))
        step_band(grid, generation, first, end, 2, planes);
    else if (ages_fit(&grid->model, 3))
        step_band(grid, generation, first, end, 3, planes);
    else
        step_band(grid, generation, first, end, AGE_BITS, planes);
}

static void step(const struct grid *grid, uint64_t generation, int64_t first, int64_t end) {
    step_planes(grid, generation, first, end, PLANES);
}

static void step_fish(const struct grid *grid, uint64_t generation, int64_t first, int64_t end) {
    step_planes(grid, generation, first, end, FISH_PLANES);
}

const struct ocean_stencil STENCIL_FOR(bits, BUILD) = {
    .name = "bits",
    .isa = ISA_NAME(ISA),
    .vector_cells = BLOCK_CELLS,
    .word_bytes = (PLANES + AGE_BITS) * sizeof(uint32_t),
    .layout = layout,
    .write = write_row,
    .read = read_row,
    .copy_words = copy_words,
    .step = step,
    .has_sharks = has_sharks,
    .step_fish = step_fish,
    .clear_sharks = clear_sharks,
};
