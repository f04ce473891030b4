/* Making an ocean, running it and looking at it. */
#pragma once

#include "kernels/ocean/core/params.h"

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
