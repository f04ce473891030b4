/* The ocean's `mpi` variant under SimGrid: simulated WIDTH HEIGHT STEPS HALO DECOMPOSITION, where
 * halo 0 is auto. Prints halo,seconds,checksum,columns.
 *
 * Every cell is really computed, but the simulated clock moves by a model, so that predictions do
 * not depend on what else this machine is doing. A host's "flop" is one cell update, and a row
 * costs whole vectors, margins and padding included. */
#include "kernels/ocean/core/share.h"
#include "kernels/ocean/ocean.h"

#include <inttypes.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef SMPI_H
void smpi_execute_flops(double flops); /* for the linters, which see another MPI's header */
#endif

/* In rows computed: summing the two rows that start a band, and copying a row to or from an edge.
 * Copying one word of a side costs as much as copying a whole vector. */
#define BAND_START 0.5
#define ROW_COPY 0.4

enum { VECTOR_CELLS = 256 };

extern const struct ocean_variant ocean_mpi;

static double row_cost(const struct grid *grid) {
    return (double)(divide_up(grid->window.width, VECTOR_CELLS) * VECTOR_CELLS);
}

static void step_and_charge(const struct grid *grid, uint64_t generation, int64_t first,
                            int64_t end) {
    ocean_stencil_find("bits", "auto")->step(grid, generation, first, end);
    smpi_execute_flops(((double)(end - first) + BAND_START) * row_cost(grid));
}

struct meter {
    struct probe probe;
    const struct ocean *ocean;
    double mean_depth;
};

/* Each PHASE_HALO copies two edges or, once the margins have run out, two sides. */
static void charge_phase(struct probe *probe, uint32_t thread, enum phase phase) {
    (void)thread;
    if (phase != PHASE_HALO)
        return;
    const struct meter *meter = (const struct meter *)probe;
    const struct ocean *ocean = meter->ocean;
    const uint64_t side_words = ocean->block.rows * (ocean->block.margin / WORD_CELLS);
    const double copied = side_words > 0 && ocean->margin_left == 0
                              ? (double)side_words * VECTOR_CELLS
                              : meter->mean_depth * row_cost(&ocean->strips->grid);
    smpi_execute_flops(2 * ROW_COPY * copied);
}

static void ignore(struct probe *probe, uint32_t thread) {
    (void)probe;
    (void)thread;
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    if (argc != 6)
        MPI_Abort(MPI_COMM_WORLD, 2);
    int ranks = 0;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    struct ocean_stencil stencil = *ocean_stencil_find("bits", "auto");
    stencil.step = step_and_charge;
    stencil.vector_cells = VECTOR_CELLS;
    const struct ocean_params params = {
        .model = {(uint32_t)strtoul(argv[1], NULL, 10), strtoull(argv[2], NULL, 10), .seed = 1,
                  .fish = 0.5, .sharks = 0.25, .fish_breeding_age = 2, .shark_breeding_age = 3,
                  .fish_lifespan = 10, .shark_lifespan = 20},
        .variant = &ocean_mpi,
        .stencil = &stencil,
        .threads = 1,
        .halo = (uint32_t)strtoul(argv[4], NULL, 10),
        .decomposition = strcmp(argv[5], "strips") == 0   ? OCEAN_STRIPS
                         : strcmp(argv[5], "blocks") == 0 ? OCEAN_BLOCKS
                                                          : OCEAN_EITHER,
    };
    const uint64_t steps = strtoull(argv[3], NULL, 10);
    const struct ocean_plan plan = ocean_plan(&params, (uint32_t)ranks);

    struct ocean *ocean = ocean_create(&params);
    if (!ocean)
        MPI_Abort(MPI_COMM_WORLD, 1);
    ocean_reset(ocean);
    struct meter meter = {
        {ignore, charge_phase, ignore}, ocean, (double)steps / (double)divide_up(steps, plan.halo)};

    /* Setting up took no simulated time, so all ranks start together without a barrier. */
    const double start = MPI_Wtime();
    ocean_advance(ocean, steps, &meter.probe);
    double seconds = MPI_Wtime() - start;
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);

    const uint64_t checksum = ocean_checksum(ocean);
    if (ocean_rank(ocean) == 0)
        printf("%" PRIu32 ",%.9g,0x%016" PRIx64 ",%" PRIu32 "\n", plan.halo, seconds, checksum,
               plan.columns);
    ocean_destroy(ocean);
    return MPI_Finalize();
}
