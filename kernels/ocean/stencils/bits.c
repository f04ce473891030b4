/* Bit planes: each logic operation works on a whole block of cells, and counting is a circuit.
 *
 * Each row is summed from west to east once, and those sums serve the three rows that see it. */
#include "kernels/ocean/stencils/counting.h"
#include "kernels/ocean/stencils/dice.h"
#include "kernels/ocean/stencils/planes.h"

/* A band is taken in runs of columns: long enough for the hardware to fetch ahead, and short enough
 * for their sums to stay in cache. */
enum { RUN_BLOCKS = 16384 / BLOCK_CELLS, CACHE_LINE = 64 };

struct row_sums {
    struct row_sum of[PLANES];
};

/* Where a block's inputs and outputs are. */
struct cursor {
    const bits *here, *below;
    bits *next;
    struct ages *ages;
    struct row_sums *sums_above, *sums_here;
    size_t stride;
    struct dice dice;
};

/* The draws' multiplications run beside the counting, on units that it leaves idle. */
INLINE struct square count_plane(struct cursor *at, enum plane plane, struct draws *draws) {
    draw_on(draws, &at->dice);
    const struct row_sum below = sum_row(at->below + plane * at->stride);
    draw_on(draws, &at->dice);
    return count_square(&at->sums_above->of[plane], &at->sums_here->of[plane], below);
}

_Static_assert(2 * PLANES >= DRAW_TURNS, "counting every plane completes the draws");

/* The rules. An animal is in its own square, so its own kind counts one more than they say. */
INLINE void step_block(struct cursor *at, const struct milestones *milestones, int terms) {
    struct draws draws = draws_begin();

    const struct square fish = count_plane(at, FISH, &draws);
    const bits four_fish = at_least(&fish, 4), crowded = at_least(&fish, 9);
    const bits any_fish = at_least(&fish, 1);

    const struct square sharks = count_plane(at, SHARKS, &draws);
    const bits four_sharks = at_least(&sharks, 4);
    const bits fish_dies =
        at_least(&sharks, 5) | crowded | reaches(at->ages, &milestones->fish_dies, terms);
    const bits shark_dies =
        (at_least(&sharks, 7) & ~any_fish) | reaches(at->ages, &milestones->shark_dies, terms);

    const bits was_fish = at->here[FISH * at->stride], was_shark = at->here[SHARKS * at->stride];
    const bits fish_lives = was_fish & ~fish_dies, shark_lives = was_shark & ~shark_dies;
    const bits occupied = was_fish | was_shark;
    const bits room_for_fish = four_fish & ~(four_sharks | occupied);
    const bits room_for_shark = four_sharks & ~(four_fish | occupied);
    grow_older(at->ages, occupied);

    const struct square breeding_fish = count_plane(at, BREEDING_FISH, &draws);
    const bits is_fish = fish_lives | (room_for_fish & at_least(&breeding_fish, 3));
    at->next[FISH * at->stride] = is_fish;
    at->next[BREEDING_FISH * at->stride] =
        is_fish &
        (at->here[BREEDING_FISH * at->stride] | reaches(at->ages, &milestones->fish_breeds, terms));

    const struct square breeding_sharks = count_plane(at, BREEDING_SHARKS, &draws);
    const bits is_shark =
        (shark_lives & ~draws.doom) | (room_for_shark & at_least(&breeding_sharks, 3));
    at->next[SHARKS * at->stride] = is_shark;
    at->next[BREEDING_SHARKS * at->stride] =
        is_shark & (at->here[BREEDING_SHARKS * at->stride] |
                    reaches(at->ages, &milestones->shark_breeds, terms));
}

INLINE void sum_run(const bits *planes, size_t stride, size_t blocks, struct row_sums *sums) {
    for (size_t i = 0; i < blocks; i++) {
        UNROLLED
        for (size_t plane = 0; plane < PLANES; plane++)
            sums[i].of[plane] = sum_row(planes + plane * stride + i);
    }
}

/* What the next row will need under this block: the hardware loses track of so many short runs. */
INLINE void prefetch_next_row(const struct cursor *at, size_t pitch) {
    UNROLLED
    for (size_t plane = 0; plane < PLANES; plane++) {
        __builtin_prefetch(at->below + pitch + plane * at->stride);
        __builtin_prefetch(at->next + pitch + plane * at->stride);
    }
    UNROLLED
    for (size_t offset = 0; offset < sizeof(struct ages); offset += CACHE_LINE)
        __builtin_prefetch((const char *)at->ages + pitch * sizeof(bits) + offset);
}

/* `pitch` is the vectors from one row to the next. */
INLINE void step_run(struct cursor at, size_t blocks, size_t pitch,
                     const struct milestones *milestones, int terms) {
    const bits *const end = at.here + blocks;
    do {
        prefetch_next_row(&at, pitch);
        step_block(&at, milestones, terms);
        at.here++, at.below++, at.next++, at.ages++, at.sums_above++, at.sums_here++;
    } while (at.here != end);
}

/* A run has the same skip throughout, so a block with the window's cut in it is a run alone. */
INLINE size_t run_end(struct window window, size_t start, size_t total) {
    const size_t before = window.cut / BLOCK_CELLS, after = divide_up(window.cut, BLOCK_CELLS);
    return start < before ? before : start < after ? after : total;
}

INLINE void step_band(const struct grid *band, uint64_t generation, int64_t first, int64_t end,
                      int terms) {
    const struct grid grid = *band; /* a copy, which no store to a plane can be feared to change */
    const struct ocean_model *model = &grid.model;
    const struct milestones milestones = {
        milestone_at(model->fish_breeding_age), milestone_at(model->shark_breeding_age),
        milestone_at(model->fish_lifespan), milestone_at(model->shark_lifespan)};
    const uint32_t width = grid.window.width;
    const uint64_t key = generation_key(model->seed, generation);
    const size_t total = divide_up(width, BLOCK_CELLS), stride = plane_stride(width);
    struct row_sums sums[2][RUN_BLOCKS];

    for (size_t start = 0, blocks; start < total; start += blocks) {
        blocks = at_most(run_end(grid.window, start, total) - start, RUN_BLOCKS);
        const bits places = dice_places(grid.window, start);
        sum_run(planes_of(&grid, generation - 1, first - 1) + start, stride, blocks, sums[0]);
        sum_run(planes_of(&grid, generation - 1, first) + start, stride, blocks, sums[1]);
        for (int64_t row = first; row < end; row++) {
            const struct cursor at = {
                .here = planes_of(&grid, generation - 1, row) + start,
                .below = planes_of(&grid, generation - 1, row + 1) + start,
                .next = planes_of(&grid, generation, row) + start,
                .ages = (struct ages *)grid_core(&grid, row) + start,
                .sums_above = sums[(row - first) & 1],
                .sums_here = sums[(row - first + 1) & 1],
                .stride = stride,
                .dice = dice_at(row_key(key, grid_y(&grid, row)), places),
            };
            step_run(at, blocks, row_bytes(grid.layout) / sizeof(bits), &milestones, terms);
        }
    }
    for (int64_t row = first; row < end; row++)
        close_torus(planes_of(&grid, generation, row), width);
}

static bool ages_fit(const struct ocean_model *model, int terms) {
    return __builtin_popcount(model->fish_breeding_age) <= terms &&
           __builtin_popcount(model->shark_breeding_age) <= terms &&
           __builtin_popcount(model->fish_lifespan) <= terms &&
           __builtin_popcount(model->shark_lifespan) <= terms;
}

/* The loop is compiled for a few lengths of milestone, so that short ones pay for no padding. */
static void step(const struct grid *grid, uint64_t generation, int64_t first, int64_t end) {
    if (ages_fit(&grid->model, 2))
        step_band(grid, generation, first, end, 2);
    else if (ages_fit(&grid->model, 3))
        step_band(grid, generation, first, end, 3);
    else
        step_band(grid, generation, first, end, AGE_BITS);
}

const struct ocean_stencil STENCIL_FOR(bits, ISA) = {
    .name = "bits",
    .isa = ISA_NAME(ISA),
    .vector_cells = BLOCK_CELLS,
    .word_bytes = (PLANES + AGE_BITS) * sizeof(uint32_t),
    .layout = layout,
    .write = write_row,
    .read = read_row,
    .copy_words = copy_words,
    .step = step,
};
