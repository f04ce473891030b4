/* Counting neighbours in bit planes, with circuits of logic operations. */
#pragma once

#include "kernels/ocean/stencils/vector.h"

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
    /* here << 1 | previous >> 31, by adding and comparing, for which there are more units. */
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

/* Leaves the sum below in place of the one above, which has served its turn. */
INLINE struct square count_square(struct row_sum *above, const struct row_sum *here,
                                  struct row_sum below) {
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
