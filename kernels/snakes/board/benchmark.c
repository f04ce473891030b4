/* The snakes as a benchmark: each OpenMP thread moves a block of them. */
#include "kernels/snakes/snakes.h"

#include <omp.h>

struct snakes_tally snakes_benchmark(const struct snakes_board *board, uint32_t threads,
                                     struct probe *probe) {
    uint64_t moved = 0;
    uint64_t waited = 0;
#pragma omp parallel num_threads(threads) reduction(+ : moved, waited)
    {
        const uint32_t thread = (uint32_t)omp_get_thread_num();
        const uint32_t team = (uint32_t)omp_get_num_threads();
        const uint32_t snakes = board->rules.snakes;
        /* A thread that set off before the others had woken would meet no contention. */
#pragma omp barrier
        probe_thread_begins(probe, thread);
        const struct snakes_tally tally =
            board->variant->roam(board, snakes * thread / team, snakes * (thread + 1) / team);
        probe_thread_ends(probe, thread);
        moved += tally.moved;
        waited += tally.waited;
    }
    return (struct snakes_tally){.moved = moved, .waited = waited};
}
