/* All that the variants have in common: sharing the grid out, and whatever is not timed.
 *
 * Loops over the strips give strip i to thread i, which also advances it. */
#include "kernels/ocean/core/ocean.h"

#include "kernels/ocean/core/share.h"

#include <stdlib.h>
#include <string.h>

static bool create_strips(struct ocean *ocean) {
    const uint64_t top = ocean->block.top, rows = ocean->block.rows;
    const struct window window = plan_window(&ocean->params.model, &ocean->block);
    const uint32_t count = (uint32_t)at_most(ocean->params.threads, rows);
    ocean->strips = aligned_alloc(alignof(struct strip), count * sizeof(struct strip));
    if (!ocean->strips)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        const uint64_t first = part_start(rows, count, i), end = part_start(rows, count, i + 1);
        ocean->strip_count++;
        if (!strip_init(&ocean->strips[i], &ocean->params, window, top + first, end - first))
            return false;
    }
    return true;
}

static bool open_link(struct ocean *ocean) {
    const struct ocean_network *network = ocean->params.variant->network;
    if (!network)
        return true;
    ocean->link = network->open(ocean);
    if (ocean->block.margin)
        ocean->sides = calloc(ocean->block.rows, sides_bytes(&ocean->params, &ocean->block));
    return ocean->link && (ocean->sides || !ocean->block.margin);
}

struct ocean *ocean_create(const struct ocean_params *params) {
    uint32_t rank = 0, ranks = 1;
    if (params->variant->network)
        params->variant->network->locate(&rank, &ranks);

    struct ocean *ocean = calloc(1, sizeof *ocean);
    if (!ocean)
        return NULL;
    ocean->rank = rank;
    ocean->params = *params;
    const struct ocean_plan plan = ocean_plan(params, ranks);
    ocean->params.halo = plan.halo;
    ocean->block = plan_block(&params->model, plan, rank);
    if (create_strips(ocean) && open_link(ocean))
        return ocean;
    ocean_destroy(ocean);
    return NULL;
}

void ocean_destroy(struct ocean *ocean) {
    if (!ocean)
        return;
    if (ocean->link)
        ocean->params.variant->network->close(ocean->link);
    for (uint32_t i = 0; i < ocean->strip_count; i++)
        strip_release(&ocean->strips[i]);
    free(ocean->sides);
    free(ocean->strips);
    free(ocean);
}

uint32_t ocean_rank(const struct ocean *ocean) {
    return ocean->rank;
}

void ocean_reset(struct ocean *ocean) {
    ocean->margin_left = 0;
#pragma omp parallel for schedule(static, 1) num_threads(ocean->params.threads)
    for (uint32_t i = 0; i < ocean->strip_count; i++)
        strip_reset(&ocean->strips[i]);
}

void ocean_advance(struct ocean *ocean, uint64_t generations, struct probe *probe) {
    const uint32_t margin = ocean->block.margin;
    if (!margin)
        ocean->params.variant->advance(ocean, generations, probe);
    while (margin && generations > 0) {
        if (ocean->margin_left == 0) {
            sides_trade(ocean, probe);
            ocean->margin_left = margin;
        }
        const uint32_t stretch = (uint32_t)at_most(generations, ocean->margin_left);
        ocean->params.variant->advance(ocean, stretch, probe);
        ocean->margin_left -= stretch;
        generations -= stretch;
    }
}

uint64_t ocean_generation(const struct ocean *ocean) {
    return ocean->strips->generation;
}

static void sum_over_ranks(const struct ocean *ocean, uint64_t *terms, size_t count) {
    if (ocean->link)
        ocean->params.variant->network->sum(terms, count);
}

static struct ocean_census count_strip(struct strip *strip, uint32_t width) {
    struct ocean_census census = {0};
    for (int64_t row = 0; row < strip->rows; row++) {
        const int8_t *cells = strip_read(strip, row);
        uint32_t fish = 0, sharks = 0;
        for (size_t x = 0; x < width; x++) {
            fish += cells[x] > 0;
            sharks += cells[x] < 0;
        }
        census.fish += fish;
        census.sharks += sharks;
    }
    return census;
}

struct ocean_census ocean_count(struct ocean *ocean, struct probe *probe) {
    uint64_t fish = 0, sharks = 0;
#pragma omp parallel for schedule(static, 1) num_threads(ocean->params.threads) reduction(+ : fish, sharks)
    for (uint32_t i = 0; i < ocean->strip_count; i++) {
        const struct ocean_census census = count_strip(&ocean->strips[i], ocean->block.width);
        fish += census.fish;
        sharks += census.sharks;
    }
    uint64_t totals[2] = {fish, sharks};
    probe_thread_begins(probe, 0);
    probe_phase(probe, 0, PHASE_REDUCE);
    sum_over_ranks(ocean, totals, 2);
    probe_thread_ends(probe, 0);
    return (struct ocean_census){totals[0], totals[1]};
}

static uint64_t checksum_strip(struct strip *strip, const struct ocean_block *block) {
    const uint32_t width = block->width;
    uint64_t sum = 0;
    for (int64_t row = 0; row < strip->rows; row++) {
        const int8_t *cells = strip_read(strip, row);
        const uint64_t first = grid_y(&strip->grid, row) * strip->grid.model.width + block->left;
        /* A product, since a branch on whether a cell is empty would often be mispredicted. */
        for (uint32_t x = 0; x < width; x++)
            sum += (cells[x] != 0) * mix(256 * (first + x) + (uint8_t)cells[x]);
    }
    return sum;
}

uint64_t ocean_checksum(struct ocean *ocean) {
    uint64_t sum = 0;
#pragma omp parallel for schedule(static, 1) num_threads(ocean->params.threads) reduction(+ : sum)
    for (uint32_t i = 0; i < ocean->strip_count; i++)
        sum += checksum_strip(&ocean->strips[i], &ocean->block);
    sum_over_ranks(ocean, &sum, 1);
    return sum;
}

/* The strip that owns row y and the row's number there, or NULL if another rank has it. */
static struct strip *find_row(const struct ocean *ocean, uint64_t y, int64_t *row) {
    for (uint32_t i = 0; i < ocean->strip_count; i++) {
        struct strip *strip = &ocean->strips[i];
        *row = (int64_t)y - (int64_t)strip->grid.top;
        if (0 <= *row && *row < strip->rows)
            return strip;
    }
    return NULL;
}

void ocean_read(struct ocean *ocean, const struct ocean_view *view, int8_t *cells) {
    const struct ocean_model *model = &ocean->params.model;
    const size_t count = (size_t)view->columns * view->rows;
    memset(cells, 0, count);
    for (size_t i = 0; i < view->rows; i++) {
        int64_t row = 0;
        struct strip *strip = find_row(ocean, (view->y + i * view->step) % model->height, &row);
        if (!strip)
            continue;
        const int8_t *own = strip_read(strip, row);
        for (size_t j = 0; j < view->columns; j++) {
            const uint64_t x = (view->x + j * view->step) % model->width - ocean->block.left;
            if (x < ocean->block.width)
                cells[i * view->columns + j] = own[x];
        }
    }
    if (ocean->link)
        ocean->params.variant->network->sum_cells(cells, count);
}

void ocean_write_row(struct ocean *ocean, uint64_t y, const int8_t *cells) {
    int64_t row = 0;
    struct strip *strip = find_row(ocean, y, &row);
    if (!strip)
        return;
    strip->stencil->write(&strip->grid, strip->generation, row, cells);
    strip_expect_sharks(strip);
}
