/* Ages in bit planes: adding one, and noticing when an age is reached. */
#pragma once

#include "kernels/ocean/stencils/gates.h"

enum { AGE_BITS = 5 };

/* The ages of a block, in binary. */
struct ages {
    bits bit[AGE_BITS];
};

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
    bits carry = ages->bit[0];
    ages->bit[0] = GATE(NOT_ALL, carry, occupied, occupied);
    UNROLLED
    for (size_t i = 1; i < AGE_BITS; i++) {
        const bits bit = ages->bit[i];
        ages->bit[i] = (bit ^ carry) & occupied;
        carry &= bit;
    }
}
