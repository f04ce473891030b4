/* One worker's rows: their memory, and the order in which a round goes through them.
 *
 * In the kth generation of a round of depth d, the rows from k up to rows - k depend on no ghost
 * row. They are taken in bands that lean back by a row for each generation, so that a band goes
 * through all d generations while it is in cache. What is left at each end is d rows a generation,
 * some of them ghosts that the neighbour computes as well:
 *
 *     row      -3 -2 -1  0  1  2  3  4  5  6  7  8  9 10 11 12 13 14
 *     k = 1        e  e  e  A  A  A  A  B  B  B  B  B  C  e  e  e        A, B, C: bands
 *     k = 2           e  e  e  A  A  B  B  B  B  B  C  e  e  e           e: the ends
 *     k = 3              e  e  e  B  B  B  B  B  C  e  e  e
 *
 * It takes four sharks to breed one, to keep a fish from being born, or to eat one, and a row has
 * only three beside a cell. So two or more rows without sharks stay so, whatever lies beside them,
 * and take the rules for fish alone.
 */
#include "kernels/ocean/core/strip.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    HUGE_PAGE = 2 << 20,
    BAND_BYTES = 256 << 10, /* half of a small second-level cache */
    MIN_BAND_ROWS = 16,     /* each band sums two rows more than it has */
    SHELF_ROWS = 16,
    LOOK_GENERATIONS = 32,
};

size_t strip_overhead(struct row_layout layout, uint32_t width, uint32_t halo) {
    return SIDES * (halo * row_bytes(layout) + 2 * edge_bytes(layout, halo)) + width;
}

static int64_t larger(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static int64_t smaller(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static void *reserve(size_t bytes) {
    const bool huge = bytes >= HUGE_PAGE;
    void *memory = NULL;
    if (posix_memalign(&memory, huge ? HUGE_PAGE : CACHE_LINE_PAIR, bytes) != 0)
        return NULL;
#ifdef MADV_HUGEPAGE
    if (huge)
        (void)madvise(memory, bytes, MADV_HUGEPAGE); /* only advice: small pages work too */
#endif
    return memory;
}

bool strip_init(struct strip *strip, const struct ocean_params *params, struct window window,
                uint64_t top, uint64_t rows) {
    const struct row_layout layout = params->stencil->layout(window.width);
    *strip = (struct strip){
        .stencil = params->stencil,
        .grid = {.model = params->model, .window = window, .layout = layout, .top = top},
        .rows = (int64_t)rows,
        .halo = params->halo,
    };
    if (rows > PTRDIFF_MAX / 8 / row_bytes(layout))
        return false;
    strip->memory =
        reserve(rows * row_bytes(layout) + strip_overhead(layout, window.width, params->halo));
    strip->in_shelves = calloc(divide_up(rows, SHELF_ROWS), sizeof *strip->in_shelves);
    if (!strip->memory || !strip->in_shelves)
        return false;
    strip->grid.row_zero = strip->memory + params->halo * row_bytes(layout);
    strip->edges = grid_row(&strip->grid, strip->rows + strip->halo);
    strip->cells = (int8_t *)strip->edges + edge_bytes(layout, params->halo) * 2 * SIDES;
    return true;
}

void strip_release(struct strip *strip) {
    free(strip->memory);
    free(strip->in_shelves);
}

/* `count` cells from x on. */
static void draw_cells(const struct ocean_model *model, uint64_t y, uint32_t x, uint32_t count,
                       int8_t *restrict cells) {
    const uint64_t key = row_key(generation_key(model->seed, 0), y);
    const uint64_t fish_below = (uint64_t)(model->fish * 0x1p32);
    const uint64_t animals_below = fish_below + (uint64_t)(model->sharks * 0x1p32);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t drawn = draw(key, x + i);
        cells[i] = (int8_t)(2 * (drawn < fish_below) - (drawn < animals_below));
    }
}

void strip_expect_sharks(struct strip *strip) {
    strip->next_look = 0;
    for (int64_t row = 0; row < strip->rows; row += SHELF_ROWS)
        strip->in_shelves[row / SHELF_ROWS] = SHARKS_MAYBE;
}

void strip_reset(struct strip *strip) {
    const struct grid *grid = &strip->grid;
    const struct window window = grid->window;
    if (strip->round == 0)
        memset(strip->memory, 0,
               (size_t)((unsigned char *)strip->cells + window.width - strip->memory));
    strip->generation = 0;
    strip_expect_sharks(strip);
    for (int64_t row = 0; row < strip->rows; row++) {
        draw_cells(&grid->model, grid_y(grid, row), window_x(window, window.own),
                   window.width - window.own, strip->cells + window.own);
        strip->stencil->write(grid, 0, row, strip->cells);
    }
}

const int8_t *strip_read(struct strip *strip, int64_t row) {
    strip->stencil->read(&strip->grid, strip->generation, row, strip->cells);
    return strip->cells + strip->grid.window.own;
}

static unsigned char *edge_of(const struct strip *strip, enum side side, uint64_t round) {
    const size_t bytes = edge_bytes(strip->grid.layout, (size_t)strip->halo);
    return strip->edges + (round % 2 * SIDES + side) * bytes;
}

const void *strip_edge(const struct strip *strip, enum side side, uint64_t round) {
    return edge_of(strip, side, round);
}

/* Between an edge and the round's rows from `far` on, going up or down. */
static void copy_edge(const struct strip *strip, int64_t far, int64_t way, unsigned char *edge,
                      enum packing packing) {
    const struct grid *grid = &strip->grid;
    const size_t bytes = live_bytes(grid->layout);
    copy_packed(grid_face(grid, strip->generation, far), edge, grid->layout.face, packing);
    edge += grid->layout.face;
    for (int64_t i = 1; i < strip->depth; i++, edge += bytes)
        copy_packed(grid_live(grid, strip->generation, far + way * i), edge, bytes, packing);
}

/* One row alone may get some. */
static enum sharks look_for_sharks(const struct strip *strip, int64_t first, int64_t end) {
    const bool may_have = end - first < 2 || !strip->stencil->has_sharks ||
                          strip->stencil->has_sharks(&strip->grid, strip->generation, first, end);
    return may_have ? SHARKS_MAYBE : SHARKS_JUST_LEFT;
}

static void review_shelves(struct strip *strip) {
    const bool looks = strip->generation >= strip->next_look;
    for (int64_t row = 0; row < strip->rows; row += SHELF_ROWS) {
        enum sharks *shelf = &strip->in_shelves[row / SHELF_ROWS];
        if (*shelf == SHARKS_JUST_LEFT)
            *shelf = SHARKS_GONE;
        else if (*shelf == SHARKS_MAYBE && looks)
            *shelf = look_for_sharks(strip, row, smaller(row + SHELF_ROWS, strip->rows));
    }
    strip->next_look = looks ? strip->generation + LOOK_GENERATIONS : strip->next_look;
}

uint32_t strip_begin_round(struct strip *strip, uint64_t generations_left) {
    strip->round++;
    strip->depth = (int64_t)at_most(generations_left, (size_t)strip->halo);
    strip->front = 0;
    copy_edge(strip, strip->depth - 1, -1, edge_of(strip, ABOVE, strip->round), PACK);
    copy_edge(strip, strip->rows - strip->depth, 1, edge_of(strip, BELOW, strip->round), PACK);
    signal_raise(&strip->begun, strip->round);
    review_shelves(strip);
    return (uint32_t)strip->depth;
}

static enum sharks sharks_at(const struct strip *strip, int64_t row) {
    return row < 0              ? strip->in_ghosts[ABOVE]
           : row >= strip->rows ? strip->in_ghosts[BELOW]
                                : strip->in_shelves[row / SHELF_ROWS];
}

/* Of the shelf or the ghosts that the row is in. */
static int64_t end_of_shelf(const struct strip *strip, int64_t row) {
    return row < 0              ? 0
           : row >= strip->rows ? strip->rows + strip->depth
                                : smaller((row / SHELF_ROWS + 1) * SHELF_ROWS, strip->rows);
}

static void step(const struct strip *strip, int64_t k, int64_t first, int64_t end) {
    const struct ocean_stencil *stencil = strip->stencil;
    const uint64_t generation = strip->generation + (uint64_t)k;
    for (int64_t stop = first; first < end; first = stop) {
        const enum sharks sharks = sharks_at(strip, first);
        while (stop < end && sharks_at(strip, stop) == sharks)
            stop = smaller(end_of_shelf(strip, stop), end);
        if (sharks == SHARKS_JUST_LEFT && k == 1 && stencil->clear_sharks)
            stencil->clear_sharks(&strip->grid, generation, first, stop);
        (sharks == SHARKS_MAYBE ? stencil->step : stencil->step_fish)(&strip->grid, generation,
                                                                      first, stop);
    }
}

bool strip_advance_interior(struct strip *strip) {
    const int64_t band =
        larger((int64_t)(BAND_BYTES / row_bytes(strip->grid.layout)), MIN_BAND_ROWS);
    const int64_t first = strip->front;
    const int64_t end = smaller(first + band, strip->rows);
    for (int64_t k = 1; k <= strip->depth; k++)
        step(strip, k, larger(first - k, k), end - k);
    strip->front = end;
    return end < strip->rows;
}

void strip_take_ghosts(struct strip *strip, const void *above, const void *below) {
    copy_edge(strip, -strip->depth, 1, (unsigned char *)above, UNPACK);
    copy_edge(strip, strip->rows + strip->depth - 1, -1, (unsigned char *)below, UNPACK);
    strip->in_ghosts[ABOVE] = look_for_sharks(strip, -strip->depth, 0);
    strip->in_ghosts[BELOW] = look_for_sharks(strip, strip->rows, strip->rows + strip->depth);
}

void strip_end_round(struct strip *strip) {
    const int64_t rows = strip->rows, depth = strip->depth;
    for (int64_t k = 1; k <= depth; k++) {
        step(strip, k, k - depth, k);
        step(strip, k, larger(rows - k, k), rows + depth - k); /* the ends meet in a thin strip */
    }
    strip->generation += (uint64_t)depth;
}
