/* Bit planes: each logic operation works on a whole block of cells, and counting is a circuit.
 *
 * Each row is summed from west to east once, and those sums serve the three rows that see it. */
#include "kernels/ocean/stencils/planes.h"

/* Counting */

/* How many of a cell and the two beside it are set: ones + 2 * twos. */
struct row_sum {
    bits ones, twos;
};

struct row_sums {
    struct row_sum of[PLANES];
};

/* How many of a 3 by 3 square are set. ones[n] says that at least n of its three row sums have
 * their ones set, and twos[n] likewise. */
struct square {
    bits ones[4], twos[4];
};

INLINE bits load_shifted(const bits *block, ptrdiff_t words) {
    bits loaded;
    memcpy(&loaded, (const uint32_t *)block + words, sizeof loaded);
    return loaded;
}

INLINE struct row_sum sum_row(const bits *block) {
    const bits here = *block;
    const bits west = here + here - (bits)((signed_bits)load_shifted(block, -1) < 0);
    const bits east = here >> 1 | load_shifted(block, 1) << 31;
    return (struct row_sum){west ^ east ^ here, (west & east) | ((west ^ east) & here)};
}

INLINE void sort_three(bits a, bits b, bits c, bits sorted[4]) {
    sorted[0] = ~(bits){0};
    sorted[1] = a | b | c;
    sorted[2] = (a & b) | ((a | b) & c);
    sorted[3] = a & b & c;
}

/* Sums the row below, and leaves that sum in place of the one above, which has served its turn. */
INLINE struct square count_square(struct row_sum *above, const struct row_sum *here,
                                  const bits *block_below) {
    const struct row_sum below = sum_row(block_below);
    struct square square;
    sort_three(below.ones, here->ones, above->ones, square.ones);
    sort_three(below.twos, here->twos, above->twos, square.twos);
    *above = below;
    return square;
}

/* count >= n: some number of twos, and enough ones to make up the rest. With a constant n, this and
 * the sorting above shrink to the few operations that matter. */
INLINE bits at_least(const struct square *square, int n) {
    bits enough = {0};
    UNROLLED
    for (int twos = 0; twos <= 3; twos++) {
        const int ones = n - 2 * twos;
        if (-1 <= ones && ones <= 3)
            enough |= square->twos[twos] & square->ones[ones < 0 ? 0 : ones];
    }
    return enough;
}

/* Ageing */

/* Counting up from 1, the first age that has all the set bits of n is n itself. So a milestone is
 * the list of those bits, padded by repeating the last, and takes one operation for each. */
struct milestone {
    size_t offset[AGE_BITS];
};

struct milestones {
    struct milestone fish_breeds, shark_breeds, fish_dies, shark_dies;
};

static struct milestone milestone_at(unsigned age) {
    struct milestone milestone;
    for (size_t i = 0; i < AGE_BITS; i++) {
        milestone.offset[i] = (size_t)__builtin_ctz(age) * sizeof(bits);
        if (age & (age - 1))
            age &= age - 1;
    }
    return milestone;
}

/* Set at the milestone's age and never before it. */
INLINE bits reaches(const struct ages *ages, const struct milestone *milestone, int terms) {
    bits reached = ~(bits){0};
    UNROLLED
    for (int i = 0; i < terms; i++)
        reached &= *(const bits *)((const char *)ages + milestone->offset[i]);
    return reached;
}

/* age = occupied ? age + 1 : 1, which suits whatever is born in an empty cell. */
INLINE void grow_older(struct ages *ages, bits occupied) {
    bits carry = ~(bits){0};
    UNROLLED
    for (size_t i = 0; i < AGE_BITS; i++) {
        const bits bit = ages->bit[i] & occupied;
        ages->bit[i] = bit ^ carry;
        carry &= bit;
    }
}

/* Stepping */

/* A band is taken in runs of columns whose sums stay in the first-level cache. */
enum { RUN_BLOCKS = 8192 / BLOCK_CELLS };

/* Where a block's inputs and outputs are. */
struct cursor {
    const bits *here, *below;
    bits *next;
    struct ages *ages;
    struct row_sums *sums_above, *sums_here;
    size_t stride;
};

INLINE struct square count_plane(const struct cursor *at, enum plane plane) {
    return count_square(&at->sums_above->of[plane], &at->sums_here->of[plane],
                        at->below + plane * at->stride);
}

/* The rules. An animal is in its own square, so its own kind counts one more than they say. */
INLINE void step_block(const struct cursor *at, struct dice *dice,
                       const struct milestones *milestones, int terms) {
    const bits doomed = roll_doom(dice);

    const struct square fish = count_plane(at, FISH);
    const bits four_fish = at_least(&fish, 4), crowded = at_least(&fish, 9);
    const bits any_fish = at_least(&fish, 1);

    const struct square sharks = count_plane(at, SHARKS);
    const bits four_sharks = at_least(&sharks, 4);
    const bits fish_dies =
        at_least(&sharks, 5) | crowded | reaches(at->ages, &milestones->fish_dies, terms);
    const bits shark_dies = (at_least(&sharks, 7) & ~any_fish) | doomed |
                            reaches(at->ages, &milestones->shark_dies, terms);

    const bits was_fish = at->here[FISH * at->stride], was_shark = at->here[SHARKS * at->stride];
    const bits occupied = was_fish | was_shark;
    grow_older(at->ages, occupied);

    const struct square breeding_fish = count_plane(at, BREEDING_FISH);
    const bits fish_born = four_fish & at_least(&breeding_fish, 3) & ~(four_sharks | occupied);
    const bits is_fish = fish_born | (was_fish & ~fish_dies);
    at->next[FISH * at->stride] = is_fish;
    at->next[BREEDING_FISH * at->stride] =
        is_fish &
        (at->here[BREEDING_FISH * at->stride] | reaches(at->ages, &milestones->fish_breeds, terms));

    const struct square breeding_sharks = count_plane(at, BREEDING_SHARKS);
    const bits shark_born = four_sharks & at_least(&breeding_sharks, 3) & ~(four_fish | occupied);
    const bits is_shark = shark_born | (was_shark & ~shark_dies);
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

INLINE void step_band(const struct grid *band, uint64_t generation, int64_t first, int64_t end,
                      int terms) {
    const struct grid grid = *band;
    const struct ocean_model *model = &grid.model;
    const struct milestones milestones = {
        milestone_at(model->fish_breeding_age), milestone_at(model->shark_breeding_age),
        milestone_at(model->fish_lifespan), milestone_at(model->shark_lifespan)};
    const uint64_t key = generation_key(model->seed, generation);
    const size_t total = divide_up(model->width, BLOCK_CELLS), stride = plane_stride(model->width);
    struct row_sums sums[2][RUN_BLOCKS];

    for (size_t start = 0; start < total; start += RUN_BLOCKS) {
        const size_t blocks = at_most(total - start, RUN_BLOCKS);
        sum_run(planes_of(&grid, generation - 1, first - 1) + start, stride, blocks, sums[0]);
        sum_run(planes_of(&grid, generation - 1, first) + start, stride, blocks, sums[1]);
        for (int64_t row = first; row < end; row++) {
            struct dice dice = dice_at(row_key(key, grid_y(&grid, row)), start);
            for (size_t i = 0; i < blocks; i++) {
                const struct cursor at = {
                    .here = planes_of(&grid, generation - 1, row) + start + i,
                    .below = planes_of(&grid, generation - 1, row + 1) + start + i,
                    .next = planes_of(&grid, generation, row) + start + i,
                    .ages = (struct ages *)grid_core(&grid, row) + start + i,
                    .sums_above = &sums[(row - first) & 1][i],
                    .sums_here = &sums[(row - first + 1) & 1][i],
                    .stride = stride,
                };
                step_block(&at, &dice, &milestones, terms);
            }
            if (start + blocks == total)
                close_torus(planes_of(&grid, generation, row), model->width);
        }
    }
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
    .layout = layout,
    .write = write_row,
    .read = read_row,
    .step = step,
};
