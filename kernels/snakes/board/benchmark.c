/* The snakes as a benchmark: each OpenMP thread moves a block of them. */
#include "kernels/snakes/snakes.h"

#include <omp.h>

struct snakes_tally snakes_benchmark(const struct snakes_board *board, struct probe *probe) {
    uint64_t moved = 0;
    uint64_t waited = 0;
#pragma omp parallel num_threads(board->threads) reduction(+ : moved, waited)
    {
        const uint32_t thread = (uint32_t)omp_get_thread_num();
        /* A thread that set off before the others had woken would meet no contention. */
#pragma omp barrier
        probe_thread_begins(probe, thread);
        /* Only a team that is smaller than asked for goes round more than once. */
        for (uint32_t share = thread; share < board->threads;
             share += (uint32_t)omp_get_num_threads()) {
            const struct snakes_tally tally = board->variant->roam(
                board, snakes_share(board, share), snakes_share(board, share + 1));
            moved += tally.moved;
            waited += tally.waited;
        }
        probe_thread_ends(probe, thread);
    }
    return (struct snakes_tally){.moved = moved, .waited = waited};
}
