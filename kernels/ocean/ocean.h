/* The ocean: fish and sharks on a torus, as a cellular automaton. docs/ocean.md has the rules.
 *
 * A variant decides how the rows are shared out, and a stencil how they are stored and stepped.
 * Every pairing computes the same ocean. */
#pragma once

#include "kernels/probe.h"

#include <stdbool.h>
#include <stdint.h>

/* A cell is an int8_t: 0 when empty, +age for a fish, -age for a shark. */
enum { OCEAN_MIN_SIDE = 3, OCEAN_MAX_WIDTH = 1 << 30, OCEAN_MAX_AGE = 31 };

/* All that decides what the ocean comes to. */
struct ocean_model {
    uint32_t width;
    uint64_t height;
    uint64_t seed;
    double fish, sharks; /* shares of the cells at the start */
    uint8_t fish_breeding_age, shark_breeding_age;
    uint8_t fish_lifespan, shark_lifespan;
};

struct ocean;
struct ocean_network;
struct ocean_stencil;

struct ocean_variant {
    const char *name, *summary;
    bool threaded;
    const struct ocean_network *network; /* NULL if one process holds all the rows */
    void (*advance)(struct ocean *ocean, uint64_t generations, struct probe *probe);
};

extern const struct ocean_variant *const ocean_variants[];

/* Among ranks: whole rows, blocks wherever the grid allows them, or whichever should be faster. */
enum ocean_decomposition { OCEAN_STRIPS, OCEAN_BLOCKS, OCEAN_EITHER };

struct ocean_params {
    struct ocean_model model;
    const struct ocean_variant *variant;
    const struct ocean_stencil *stencil;
    uint32_t threads; /* of each rank; 1 unless the variant is threaded */
    uint32_t halo;    /* generations between exchanges, up to ocean_deepest_halo; 0 chooses */
    enum ocean_decomposition decomposition;
};

/* Choosing a stencil */

enum ocean_support { OCEAN_SUPPORTED, OCEAN_NOT_BUILT, OCEAN_CPU_LACKS };

enum ocean_support ocean_isa_support(const char *isa);

/* "plain", "bytes" or "bits", for an ISA or for "auto", the best that this CPU has. NULL if it
 * cannot run here. `plain` has no vectors, so it takes any ISA and reports "scalar". */
const struct ocean_stencil *ocean_stencil_find(const char *name, const char *isa);

/* The same stencil with narrower vectors, if rows of this width would leave half of its own empty.
 * For `auto`. */
const struct ocean_stencil *ocean_stencil_fit(const struct ocean_stencil *stencil, uint32_t width);

/* The build that runs on every processor of this architecture. */
const struct ocean_stencil *ocean_stencil_baseline(const char *name);

const char *ocean_stencil_isa(const struct ocean_stencil *stencil);

/* Planning, without allocating. */

struct ocean_plan {
    uint32_t ranks, columns; /* the ranks stand in so many columns; strips have one */
    uint32_t halo;
};

/* 0 if the grid cannot be shared among so many ranks, and then nothing below may be called. */
uint64_t ocean_deepest_halo(const struct ocean_params *params, uint32_t ranks);
struct ocean_plan ocean_plan(const struct ocean_params *params, uint32_t ranks);

/* The bytes that all ranks together hold, and those that one generation reads and writes. */
double ocean_memory(const struct ocean_params *params, uint32_t ranks);
double ocean_traffic(const struct ocean_params *params);

/* Running. If the variant has a network, every rank of MPI_COMM_WORLD makes each call. */

/* NULL if memory ran out. The cells are undefined until ocean_reset. */
struct ocean *ocean_create(const struct ocean_params *params);
void ocean_destroy(struct ocean *ocean);

/* 0 without a network. */
uint32_t ocean_rank(const struct ocean *ocean);

/* Goes back to generation 0, drawn from the seed. */
void ocean_reset(struct ocean *ocean);

/* The probe may be NULL. */
void ocean_advance(struct ocean *ocean, uint64_t generations, struct probe *probe);
uint64_t ocean_generation(const struct ocean *ocean);

struct ocean_census {
    uint64_t fish, sharks;
};

/* Over the whole ocean, on every rank. */
struct ocean_census ocean_count(struct ocean *ocean, struct probe *probe);
uint64_t ocean_checksum(struct ocean *ocean);

/* A window on the torus, which takes every `step`th cell from (x, y) on, in both directions. */
struct ocean_view {
    uint64_t x, y;
    uint32_t columns, rows;
    uint64_t step;
};

/* Fills columns * rows cells, row by row, on every rank. */
void ocean_read(struct ocean *ocean, const struct ocean_view *view, int8_t *cells);

/* Replaces row y of an ocean in strips, after ocean_reset.
 * No age may exceed its species' lifespan. */
void ocean_write_row(struct ocean *ocean, uint64_t y, const int8_t *cells);
