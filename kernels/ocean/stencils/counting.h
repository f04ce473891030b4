/* Counting neighbours in bit planes, with circuits of logic operations. */
#pragma once

#include "kernels/ocean/stencils/gates.h"

/* How many of a cell and the two beside it are set: ones + 2 * twos. */
struct row_sum {
    bits ones, twos;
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
    const bits west = west_of(here, load_shifted(block, -1));
    const bits east = east_of(here, load_shifted(block, 1));
    const bits ones = GATE(ODD, west, east, here);
    return (struct row_sum){ones, GATE(CARRY, east, here, ones)};
}

INLINE void sort_three(bits a, bits b, bits c, bits sorted[4]) {
    sorted[0] = ~(bits){0};
    sorted[1] = GATE(ANY, a, b, c);
    sorted[2] = GATE(MOST, a, b, c);
    sorted[3] = GATE(ALL, a, b, c);
}

/* Leaves the sum below in place of the one above, which has served its turn. */
INLINE struct square count_square(struct row_sum *above, const struct row_sum *here,
                                  struct row_sum below) {
    struct square square;
    sort_three(above->ones, below.ones, here->ones, square.ones);
    sort_three(above->twos, below.twos, here->twos, square.twos);
    *above = below;
    return square;
}

/* count >= n: some number of twos, and enough ones to make up the rest. With a constant n, this and
 * the sorting above shrink to the few operations that matter. */
INLINE bits at_least(const struct square *square, int n) {
    bits enough = {0};
    UNROLLED
    for (int twos = 3; twos >= 0; twos--) {
        const int ones = n - 2 * twos;
        if (-1 <= ones && ones <= 3)
            enough |= square->twos[twos] & square->ones[ones < 0 ? 0 : ones];
    }
    return enough;
}
