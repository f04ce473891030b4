/* Bit planes: each logic operation works on a whole block of cells, and counting is a circuit.
 *
 * Each row is summed from west to east once, and those sums serve the three rows that see it. */
#include "kernels/ocean/stencils/counting.h"
#include "kernels/ocean/stencils/dice.h"
#include "kernels/ocean/stencils/planes.h"

/* A band is taken in tiles, each of which is TILE_ROWS runs of blocks, one below another. With 32
 * registers a run is one block, so that the walk goes down a column and the sums stay in registers.
 * With fewer the sums are in memory anyway, and a run is as long as lets them stay in cache.
 *
 * The hardware loses track of so many streams, so each block fetches what one below it will need.
 * In a column, the planes straight below are in cache already, as neighbours of the last column. */
#if VECTOR_REGISTERS >= 32
enum { TILE_ROWS = 16, RUN_BLOCKS = 1, FETCH_BELOW = 2, FETCH_EAST = 1 };
#else
enum { TILE_ROWS = 128, RUN_BLOCKS = 16384 / BLOCK_CELLS, FETCH_BELOW = 1, FETCH_EAST = 0 };
#endif

enum { CACHE_LINE = 64 };

struct row_sums {
    struct row_sum of[PLANES];
};

/* Where a block's inputs and outputs are. */
struct cursor {
    const bits *here, *below;
    bits *next;
    struct ages *ages;
    struct row_sums *sums_above, *sums_here;
    size_t stride, pitch; /* in vectors, to the next plane and to the next row */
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

    const struct square sharks = count_plane(at, SHARKS, &draws);
    const bits four_sharks = at_least(&sharks, 4);
    const bits fish_dies =
        at_least(&sharks, 5) | crowded | reaches(at->ages, &milestones->fish_dies, terms);
    const bits starves = GATE(FIRST_ALONE, at_least(&sharks, 7), fish.ones[1], fish.twos[1]);
    const bits shark_dies = starves | reaches(at->ages, &milestones->shark_dies, terms);

    const bits was_fish = at->here[FISH * at->stride], was_shark = at->here[SHARKS * at->stride];
    const bits fish_lives = was_fish & ~fish_dies, shark_lives = was_shark & ~shark_dies;
    const bits occupied = was_fish | was_shark;
    const bits room_for_fish = GATE(FIRST_ALONE, four_fish, four_sharks, occupied);
    const bits room_for_shark = GATE(FIRST_ALONE, four_sharks, four_fish, occupied);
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

INLINE void prefetch(const struct cursor *at) {
    const size_t down = FETCH_BELOW * at->pitch;
    UNROLLED
    for (size_t plane = 0; plane < PLANES; plane++) {
        __builtin_prefetch(at->below + down + FETCH_EAST + plane * at->stride);
        __builtin_prefetch(at->next + down + plane * at->stride);
    }
    UNROLLED
    for (size_t offset = 0; offset < sizeof(struct ages); offset += CACHE_LINE)
        __builtin_prefetch((const char *)at->ages + down * sizeof(bits) + offset);
}

/* Leaves `start` at the run below. */
INLINE void step_run(struct cursor *start, size_t blocks, struct dice dice,
                     const struct milestones *milestones, int terms) {
    struct cursor at = *start;
    at.dice = dice;
    do {
        prefetch(&at);
        step_block(&at, milestones, terms);
        at.here++, at.below++, at.next++, at.ages++, at.sums_above++, at.sums_here++;
    } while (at.here != start->here + blocks);

    start->here = start->below, start->below += at.pitch, start->next += at.pitch;
    start->ages = (struct ages *)((bits *)start->ages + at.pitch);
    struct row_sums *const sums_below = start->sums_above;
    start->sums_above = start->sums_here, start->sums_here = sums_below;
}

/* A run has the same skip throughout, so a block with the window's cut in it is a run alone. */
INLINE size_t run_end(struct window window, size_t start, size_t total) {
    const size_t before = window.cut / BLOCK_CELLS, after = divide_up(window.cut, BLOCK_CELLS);
    return start < before ? before : start < after ? after : total;
}

/* The tiles of some rows, from west to east. */
INLINE void step_tiles(const struct grid *grid, uint64_t generation, int64_t first, size_t rows,
                       const struct milestones *milestones, int terms) {
    const size_t total = divide_up(grid->window.width, BLOCK_CELLS);
    const uint64_t key = generation_key(grid->model.seed, generation);
    uint64_t keys[TILE_ROWS];
    for (size_t row = 0; row < rows; row++)
        keys[row] = row_key(key, grid_y(grid, first + (int64_t)row));

    for (size_t start = 0, blocks; start < total; start += blocks) {
        blocks = 1 + at_most(run_end(grid->window, start, total) - start - 1, RUN_BLOCKS - 1);
        const bits places = dice_places(grid->window, start);
        struct row_sums sums[2][RUN_BLOCKS];
        struct cursor at = {
            .here = planes_of(grid, generation - 1, first) + start,
            .below = planes_of(grid, generation - 1, first + 1) + start,
            .next = planes_of(grid, generation, first) + start,
            .ages = (struct ages *)grid_core(grid, first) + start,
            .sums_above = sums[0],
            .sums_here = sums[1],
            .stride = plane_stride(grid->window.width),
            .pitch = row_bytes(grid->layout) / sizeof(bits),
        };
        sum_run(at.here - at.pitch, at.stride, blocks, sums[0]);
        sum_run(at.here, at.stride, blocks, sums[1]);
        /* In twos, after which the sums are back in their places and need not be moved. */
        for (size_t row = 0; row < rows; row += 2) {
            step_run(&at, blocks, dice_at(keys[row], places), milestones, terms);
            if (row + 1 == rows)
                break;
            step_run(&at, blocks, dice_at(keys[row + 1], places), milestones, terms);
        }
    }
    for (size_t row = 0; row < rows; row++)
        close_torus(planes_of(grid, generation, first + (int64_t)row), grid->window.width);
}

INLINE void step_band(const struct grid *band, uint64_t generation, int64_t first, int64_t end,
                      int terms) {
    const struct grid grid = *band; /* a copy, which no store to a plane can be feared to change */
    const struct ocean_model *model = &grid.model;
    const struct milestones milestones = {
        milestone_at(model->fish_breeding_age), milestone_at(model->shark_breeding_age),
        milestone_at(model->fish_lifespan), milestone_at(model->shark_lifespan)};
    for (; first < end; first += TILE_ROWS)
        step_tiles(&grid, generation, first, at_most((size_t)(end - first), TILE_ROWS), &milestones,
                   terms);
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
};
