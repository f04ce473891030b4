/* Oceans with known answers. This needs only the C library, so that it can be cross-compiled. */
#pragma once

#include "kernels/ocean/ocean.h"

#include <stddef.h>

/* The sanitizers take minutes over the large cases, which reach no further code. */
#ifndef SANITIZED
#define SANITIZED false
#endif

struct ocean_case {
    struct ocean_model model;
    uint64_t steps;
    struct ocean_census census;
    uint64_t checksum;
};

enum { OCEAN_VECTORS = 15, MOST_STENCILS = 16 };

/* Reads tests/data/ocean.csv, from the root of the tree. False unless it has them all. */
bool ocean_vectors_read(struct ocean_case vectors[OCEAN_VECTORS]);

/* Whether a case is small enough to be run over and over, even with `plain`. */
bool ocean_case_is_small(const struct ocean_case *known);

/* A random shape, mix and set of ages, with the answer that serial `plain` gives. */
struct ocean_case ocean_case_random(uint64_t seed, uint32_t widest, uint32_t tallest);

/* The same where a few colonies of sharks spread, die out and cross rows that have long had none.
 */
struct ocean_case ocean_case_of_colonies(uint64_t seed, uint32_t widest, uint32_t tallest);

/* Runs a case with all of `params` but its model. Says on stderr how the answer differs. */
bool ocean_case_holds(const struct ocean_case *known, struct ocean_params params);

/* `plain`, then every build of `bytes` and `bits` that runs here. Returns how many. */
size_t ocean_stencils_here(const struct ocean_stencil *stencils[MOST_STENCILS]);

extern const struct ocean_variant ocean_serial;
