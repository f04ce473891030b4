/* The rules as a circuit, which takes one block of bit planes a generation on. */
#pragma once

#include "kernels/ocean/stencils/counting.h"
#include "kernels/ocean/stencils/dice.h"
#include "kernels/ocean/stencils/planes.h"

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

/* The same where sharks play no part, which needs half of the planes and no draws. */
INLINE void step_fish_block(struct cursor *at, const struct milestones *milestones, int terms) {
    const struct square fish = count_square(&at->sums_above->of[FISH], &at->sums_here->of[FISH],
                                            sum_row(at->below + FISH * at->stride));
    const bits was_fish = at->here[FISH * at->stride];
    const bits lives = GATE(FIRST_ALONE, was_fish, at_least(&fish, 9),
                            reaches(at->ages, &milestones->fish_dies, terms));
    const bits room = at_least(&fish, 4) & ~was_fish;
    grow_older(at->ages, was_fish);

    const struct square breeding =
        count_square(&at->sums_above->of[BREEDING_FISH], &at->sums_here->of[BREEDING_FISH],
                     sum_row(at->below + BREEDING_FISH * at->stride));
    const bits is_fish = lives | (room & at_least(&breeding, 3));
    at->next[FISH * at->stride] = is_fish;
    at->next[BREEDING_FISH * at->stride] =
        is_fish &
        (at->here[BREEDING_FISH * at->stride] | reaches(at->ages, &milestones->fish_breeds, terms));
}
