/* Which cells each rank owns.
 *
 * The ranks stand in columns, each of which cuts its part of the grid into strips. Columns may
 * differ by one rank, and are wider or narrower to match, so any number of ranks fits. With one
 * column, a block is a strip of whole rows.
 *
 *     +---------+------+------+
 *     |    0    |  3   |  5   |       Ranks count downwards, since rows are traded more often
 *     +---------+      |      |       than sides, and near ranks share a node.
 *     |    1    +------+------+
 *     +---------+  4   |  6   |
 *     |    2    |      |      |
 *     +---------+------+------+
 */
#pragma once

#include "kernels/ocean/core/params.h"
#include "kernels/ocean/stencils/stencil.h"

/* A column: `count` ranks from `first` on. */
struct rank_column {
    uint32_t first, count;
};

struct ocean_block {
    struct rank_column column, west, east;
    uint64_t top, rows;
    uint32_t left, width;
    uint32_t margin; /* the ghost cells on each side of a row; 0 in a strip of whole rows */
};

struct ocean_block plan_block(const struct ocean_model *model, struct ocean_plan plan,
                              uint32_t rank);
struct window plan_window(const struct ocean_model *model, const struct ocean_block *block);

/* Where the `index`th of `parts` nearly equal parts of `total` starts. */
static inline uint64_t part_start(uint64_t total, uint32_t parts, uint32_t index) {
    return index * (total / parts) + at_most(index, total % parts);
}

/* The part that holds `item`. There may not be more parts than items. */
static inline uint32_t part_of(uint64_t total, uint32_t parts, uint64_t item) {
    const uint64_t small = total / parts, large_parts = total % parts;
    return (uint32_t)(item < large_parts * (small + 1) ? item / (small + 1)
                                                       : (item - large_parts) / small);
}
