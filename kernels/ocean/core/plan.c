/* How an ocean is shared out, worked out before it exists. */
#include "kernels/ocean/core/plan.h"

#include <assert.h>

/* `auto` takes the columns and the halo that cost least under this model. Its unit is the time of
 * one cell update; docs/performance.md has the measurements and simulations behind it. */
enum {
    DEEPEST_CHOSEN_HALO = 32,
    EDGE_ROWS = 3,          /* copying edges and starting bands, in each generation */
    ROUND_COST = 400,       /* beginning and ending a round */
    MESSAGES_COST = 3500,   /* the MPI calls of a round, about a microsecond */
    JOURNEY_COST = 50000,   /* a message's way, unless there is work to hide it behind */
    SIDE_ROW_COST = 200,    /* packing and unpacking the two sides of a row */
    CACHED_CELLS = 1 << 17, /* a larger strip is fetched anew in each round, */
    FETCH_PERCENT = 25,     /* at this share of a generation's cost */
};

static uint32_t margin_for(uint64_t halo) {
    return (uint32_t)divide_up(halo, WORD_CELLS) * WORD_CELLS;
}

static struct rank_column column_at(struct ocean_plan plan, uint32_t index) {
    index %= plan.columns;
    const uint64_t first = part_start(plan.ranks, plan.columns, index);
    return (struct rank_column){
        (uint32_t)first, (uint32_t)(part_start(plan.ranks, plan.columns, index + 1) - first)};
}

/* Where the column that starts with this rank does. Draws go by words, so columns do too, and the
 * last one takes any cells that are left over. */
static uint32_t left_of(const struct ocean_model *model, uint32_t ranks, uint32_t rank) {
    const uint64_t words = model->width / WORD_CELLS;
    return rank == ranks ? model->width : (uint32_t)(words * rank / ranks) * WORD_CELLS;
}

struct ocean_block plan_block(const struct ocean_model *model, struct ocean_plan plan,
                              uint32_t rank) {
    const uint32_t index = part_of(plan.ranks, plan.columns, rank);
    const struct rank_column column = column_at(plan, index);
    const uint64_t top = part_start(model->height, column.count, rank - column.first);
    const uint32_t left = left_of(model, plan.ranks, column.first);
    return (struct ocean_block){
        .column = column,
        .west = column_at(plan, index + plan.columns - 1),
        .east = column_at(plan, index + 1),
        .top = top,
        .rows = part_start(model->height, column.count, rank - column.first + 1) - top,
        .left = left,
        .width = left_of(model, plan.ranks, column.first + column.count) - left,
        .margin = plan.columns > 1 ? margin_for(plan.halo) : 0,
    };
}

struct window plan_window(const struct ocean_model *model, const struct ocean_block *block) {
    const uint32_t margin = block->margin, right = block->left + block->width;
    const uint32_t width = block->width + 2 * margin;
    if (!margin)
        return (struct window){.width = width};
    if (block->left == 0) {
        const uint32_t ragged = model->width % WORD_CELLS;
        return (struct window){width + ragged, .cut = right + margin,
                               .skip = model->width - width - ragged};
    }
    if (right == model->width)
        return (struct window){width, .own = 2 * margin, .cut = margin,
                               .skip = model->width - width};
    return (struct window){width, .own = margin, .skip = block->left - margin};
}

/* Ghosts come from the next worker only, so no halo may be deeper than a block is tall or wide. 0
 * if some rank would get nothing. */
static uint64_t deepest_halo(const struct ocean_params *params, uint32_t ranks, uint32_t columns) {
    const uint64_t rows = params->model.height / divide_up(ranks, columns);
    const uint64_t thinnest = rows < params->threads ? rows > 0 : rows / params->threads;
    return columns == 1 ? thinnest
                        : at_most(thinnest, left_of(&params->model, ranks, ranks / columns));
}

static uint32_t most_columns(const struct ocean_params *params, uint32_t ranks) {
    const size_t words = params->model.width / WORD_CELLS;
    return params->decomposition == OCEAN_STRIPS || words < 2 ? 1 : (uint32_t)at_most(ranks, words);
}

uint64_t ocean_deepest_halo(const struct ocean_params *params, uint32_t ranks) {
    uint64_t deepest = 0;
    for (uint32_t columns = most_columns(params, ranks); columns > 0; columns--)
        if (deepest_halo(params, ranks, columns) > deepest)
            deepest = deepest_halo(params, ranks, columns);
    return deepest;
}

/* Of one generation, for a worker in a column of `count` ranks. */
static double worker_cost(const struct ocean_params *params, struct ocean_plan plan,
                          uint32_t count) {
    const struct ocean_model *model = &params->model;
    const size_t margin = plan.columns > 1 ? margin_for(plan.halo) : 0;
    const size_t stored =
        model->width - left_of(model, plan.ranks, plan.ranks - count) + 2 * margin;
    const size_t vector = params->stencil->vector_cells;
    const double width = (double)(divide_up(stored, vector) * vector), halo = plan.halo;
    const double rows = (double)divide_up(divide_up(model->height, count), params->threads);

    double round = ROUND_COST + halo * width * (rows + halo - 1 + EDGE_ROWS);
    if (width * rows > CACHED_CELLS)
        round += width * rows * FETCH_PERCENT / 100;
    const double interior = rows > halo + 1 ? halo * width * (rows - halo - 1) : 0;
    if (plan.ranks > 1)
        round += MESSAGES_COST + (interior < JOURNEY_COST ? JOURNEY_COST - interior : 0);
    const double sides = MESSAGES_COST + JOURNEY_COST + rows * SIDE_ROW_COST;
    return round / halo + (margin ? sides / (double)margin : 0);
}

static double cost_of(const struct ocean_params *params, struct ocean_plan plan) {
    const double fewer = worker_cost(params, plan, plan.ranks / plan.columns);
    const double more = worker_cost(params, plan, (uint32_t)divide_up(plan.ranks, plan.columns));
    return fewer > more ? fewer : more;
}

struct ocean_plan ocean_plan(const struct ocean_params *params, uint32_t ranks) {
    struct ocean_plan best = {0};
    double least = 0;
    assert(ranks > 0);
    for (uint32_t columns = most_columns(params, ranks); columns > 0; columns--) {
        if (columns == 1 && params->decomposition == OCEAN_BLOCKS && best.columns)
            break;
        const uint64_t deepest = at_most(deepest_halo(params, ranks, columns),
                                         params->halo ? params->halo : DEEPEST_CHOSEN_HALO);
        for (uint32_t halo = params->halo ? params->halo : 1; halo <= deepest; halo++) {
            const struct ocean_plan plan = {ranks, columns, halo};
            const double cost = cost_of(params, plan);
            if (!best.columns || cost <= least) {
                best = plan;
                least = cost;
            }
        }
    }
    return best;
}
