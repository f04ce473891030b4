/* A strip for each thread. There is no barrier: a thread waits for its two neighbours only, and
 * only once it has run out of work that does not need them. */
#include "kernels/ocean/core/share.h"

#include <omp.h>

static void advance_strip(struct ocean *ocean, uint32_t thread, uint64_t generations,
                          struct probe *probe) {
    const uint32_t count = ocean->strip_count;
    struct strip *strip = &ocean->strips[thread];
    const struct strip *above = &ocean->strips[(thread + count - 1) % count];
    const struct strip *below = &ocean->strips[(thread + 1) % count];

    while (generations > 0) {
        probe_phase(probe, thread, PHASE_HALO);
        generations -= strip_begin_round(strip, generations);
        const uint64_t round = strip->round;

        probe_phase(probe, thread, PHASE_COMPUTE);
        while (strip_advance_interior(strip))
            continue;

        probe_phase(probe, thread, PHASE_WAIT);
        signal_await(&above->begun, round);
        signal_await(&below->begun, round);

        probe_phase(probe, thread, PHASE_HALO);
        strip_take_ghosts(strip, strip_edge(above, BELOW, round), strip_edge(below, ABOVE, round));

        probe_phase(probe, thread, PHASE_COMPUTE);
        strip_end_round(strip);
    }
}

static void advance(struct ocean *ocean, uint64_t generations, struct probe *probe) {
#pragma omp parallel num_threads(ocean->params.threads)
    {
        const uint32_t thread = (uint32_t)omp_get_thread_num();
        probe_thread_begins(probe, thread);
        if (thread < ocean->strip_count)
            advance_strip(ocean, thread, generations, probe);
        probe_phase(probe, thread, PHASE_WAIT);
#pragma omp barrier
        probe_thread_ends(probe, thread);
    }
}

const struct ocean_variant ocean_openmp = {
    .name = "openmp",
    .summary = "a strip of rows for each thread",
    .threaded = true,
    .advance = advance,
};
