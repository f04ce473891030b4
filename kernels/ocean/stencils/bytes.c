/* A byte for each cell, a vector of cells at a time.
 *
 * A face is the row between two vectors of padding, where a copy of the far end's cell closes the
 * torus. Comparisons give masks: -1 where they hold, else 0. */
#include "kernels/ocean/stencils/dice.h"

typedef int8_t bytes __attribute__((vector_size(VECTOR_BYTES), may_alias));
typedef uint8_t counts __attribute__((vector_size(VECTOR_BYTES), may_alias));
typedef uint64_t octet __attribute__((may_alias));
typedef uint64_t octets __attribute__((vector_size(VECTOR_BYTES)));

/* A row is taken in runs whose sums stay in the first-level cache. */
enum { RUN_CELLS = 2048, RUN_VECTORS = RUN_CELLS / VECTOR_BYTES };

/* For each column of a run, and a vector more on each side, the animals in three rows: all of them
 * in the low four bits, those of breeding age in the high four. */
struct column_sums {
    counts fish[RUN_VECTORS + 2], sharks[RUN_VECTORS + 2];
};

static struct row_layout layout(uint32_t width) {
    return (struct row_layout){.face = (divide_up(width, VECTOR_BYTES) + 2) * VECTOR_BYTES};
}

static bytes *cells_of(const struct grid *grid, uint64_t generation, int64_t row) {
    return (bytes *)grid_face(grid, generation, row) + 1;
}

static void close_torus(int8_t *cells, uint32_t width) {
    cells[-1] = cells[width - 1];
    cells[width] = cells[0];
}

INLINE counts count_above(const bytes column[3], int8_t limit) {
    return (counts)(0 - (column[0] > limit) - (column[1] > limit) - (column[2] > limit));
}

INLINE counts count_below(const bytes column[3], int8_t limit) {
    return (counts)(0 - (column[0] < limit) - (column[1] < limit) - (column[2] < limit));
}

/* No count is large enough to spill into the next byte, and few ISAs can shift single bytes. */
INLINE counts pack(counts all, counts breeding) {
    return all | (counts)((bits)breeding << 4);
}

INLINE void sum_columns(const struct ocean_model *model, const bytes *const rows[3], size_t vectors,
                        bool with_sharks, struct column_sums *sums) {
    const int8_t young_fish = (int8_t)(model->fish_breeding_age - 1);
    const int8_t young_shark = (int8_t)(1 - model->shark_breeding_age);
    for (size_t i = 0; i < vectors + 2; i++) {
        const bytes column[3] = {(rows[0] - 1)[i], (rows[1] - 1)[i], (rows[2] - 1)[i]};
        sums->fish[i] = pack(count_above(column, 0), count_above(column, young_fish));
        if (with_sharks)
            sums->sharks[i] = pack(count_below(column, 0), count_below(column, young_shark));
    }
}

/* The sum over each cell's 3 by 3 square, the cell itself included. */
INLINE counts sum_square(const counts *columns) {
    counts west, east;
    memcpy(&west, (const uint8_t *)columns - 1, sizeof west);
    memcpy(&east, (const uint8_t *)columns + 1, sizeof east);
    return west + *columns + east;
}

INLINE bytes next_cells(const struct ocean_model *model, bytes cell, counts fish_square,
                        counts shark_square, bytes doomed) {
    const bytes fish = (bytes)(fish_square & 15), sharks = (bytes)(shark_square & 15);
    const bytes four_fish = fish > 3, four_sharks = sharks > 3;
    const bytes fish_born = four_fish & ~four_sharks & ~(fish_square < 3 << 4);
    const bytes shark_born = four_sharks & ~four_fish & ~(shark_square < 3 << 4);

    /* An animal is in its own square, so its own kind counts one more than in the rules. */
    const bytes fish_dies = (sharks > 4) | (fish == 9);
    const bytes fish_lives = (cell > 0) & (cell < (int8_t)model->fish_lifespan) & ~fish_dies;
    const bytes starves = (sharks > 6) & (fish == 0);
    const bytes shark_lives =
        (cell < 0) & (cell > (int8_t)-model->shark_lifespan) & ~starves & (doomed == 0);

    return ((cell == 0) & (shark_born - fish_born)) | (fish_lives & (cell + 1)) |
           (shark_lives & (cell - 1));
}

/* The same where sharks play no part. */
INLINE bytes next_fish(const struct ocean_model *model, bytes cell, counts square) {
    const bytes fish = (bytes)(square & 15), is_empty = cell == 0;
    const bytes born = is_empty & (fish > 3) & ~(square < 3 << 4);
    const bytes lives = ~is_empty & (cell < (int8_t)model->fish_lifespan) & ~(fish == 9);
    return (born | lives) & (cell + 1);
}

/* Gives each cell of a run a copy of the byte that holds its bit of doom. */
INLINE void draw_run(uint64_t key, struct window window, size_t start, size_t vectors,
                     octets *doom) {
    for (size_t block = 0; block < divide_up(vectors, 8); block++) {
        struct dice dice = dice_at(key, dice_places(window, start / 8 + block));
        const counts drawn = (counts)draw_doom(&dice);
        for (size_t i = 0; i < VECTOR_BYTES; i++)
            ((octet *)&doom[8 * block])[i] = drawn[i] * EACH_BYTE;
    }
}

INLINE void step_row(const struct grid *grid, uint64_t generation, int64_t row, bool with_sharks) {
    const struct ocean_model model = grid->model;
    const size_t total = divide_up(grid->window.width, VECTOR_BYTES);
    bytes *next = cells_of(grid, generation, row);
    const struct window window = grid->window;
    const uint64_t key = row_key(generation_key(model.seed, generation), grid_y(grid, row));

    for (size_t start = 0; start < total; start += RUN_VECTORS) {
        const size_t vectors = at_most(total - start, RUN_VECTORS);
        const bytes *const rows[3] = {cells_of(grid, generation - 1, row - 1) + start,
                                      cells_of(grid, generation - 1, row) + start,
                                      cells_of(grid, generation - 1, row + 1) + start};
        struct column_sums sums;
        octets doom[RUN_VECTORS];
        sum_columns(&model, rows, vectors, with_sharks, &sums);
        if (with_sharks)
            draw_run(key, window, start, vectors, doom);
        for (size_t i = 0; i < vectors; i++) {
            const counts fish = sum_square(&sums.fish[i + 1]);
            next[start + i] =
                with_sharks ? next_cells(&model, rows[1][i], fish, sum_square(&sums.sharks[i + 1]),
                                         (bytes)(doom[i] & OWN_BITS))
                            : next_fish(&model, rows[1][i], fish);
        }
    }
    close_torus((int8_t *)next, grid->window.width);
}

static void step(const struct grid *grid, uint64_t generation, int64_t first, int64_t end) {
    for (int64_t row = first; row < end; row++)
        step_row(grid, generation, row, true);
}

static void step_fish(const struct grid *grid, uint64_t generation, int64_t first, int64_t end) {
    for (int64_t row = first; row < end; row++)
        step_row(grid, generation, row, false);
}

static bool has_sharks(const struct grid *grid, uint64_t generation, int64_t first, int64_t end) {
    uint8_t any = 0;
    for (int64_t row = first; row < end && any <= INT8_MAX; row++) {
        const uint8_t *cells = (const uint8_t *)cells_of(grid, generation, row);
        for (uint32_t x = 0; x < grid->window.width; x++)
            any |= cells[x];
    }
    return any > INT8_MAX;
}

static void write_row(const struct grid *grid, uint64_t generation, int64_t row,
                      const int8_t *cells) {
    int8_t *stored = (int8_t *)cells_of(grid, generation, row);
    memcpy(stored, cells, grid->window.width);
    close_torus(stored, grid->window.width);
}

static void read_row(const struct grid *grid, uint64_t generation, int64_t row, int8_t *cells) {
    memcpy(cells, cells_of(grid, generation, row), grid->window.width);
}

static void copy_words(const struct grid *grid, uint64_t generation, int64_t row, uint32_t first,
                       uint32_t count, unsigned char *packed, enum packing packing) {
    int8_t *cells = (int8_t *)cells_of(grid, generation, row);
    copy_cell_words(cells, grid->window.width, first, count, packed, packing);
    close_torus(cells, grid->window.width);
}

const struct ocean_stencil STENCIL_FOR(bytes, BUILD) = {
    .name = "bytes",
    .isa = ISA_NAME(ISA),
    .vector_cells = VECTOR_BYTES,
    .word_bytes = WORD_CELLS,
    .layout = layout,
    .write = write_row,
    .read = read_row,
    .copy_words = copy_words,
    .step = step,
    .has_sharks = has_sharks,
    .step_fish = step_fish,
};
