/* A strip for each thread of each rank. Threads trade edges through memory. Only the first thread
 * calls MPI, so it also acts for the last, whose lower neighbour is in the next rank. */
#include "kernels/ocean/core/link.h"

#include <omp.h>

struct hybrid_team {
    struct signal delivered; /* the latest round whose edges have come from the other ranks */
    struct link *link;
    struct strip *first, *last;
    struct probe *probe;
};

/* The first thread's interior, with the rank's messages seen to between its bands. */
static void advance_interior_and_exchange(struct hybrid_team *team, uint32_t depth) {
    const uint64_t round = team->first->round;
    link_expect(team->link, round, depth);
    link_send(team->link, ABOVE, strip_edge(team->first, ABOVE, round));

    probe_phase(team->probe, 0, PHASE_COMPUTE);
    bool bands_left = true;
    while (bands_left && !signal_reached(&team->last->begun, round))
        bands_left = strip_advance_interior(team->first);

    probe_phase(team->probe, 0, PHASE_WAIT);
    signal_await(&team->last->begun, round);
    probe_phase(team->probe, 0, PHASE_HALO);
    link_send(team->link, BELOW, strip_edge(team->last, BELOW, round));

    probe_phase(team->probe, 0, PHASE_COMPUTE);
    while (bands_left && strip_advance_interior(team->first))
        link_poll(team->link);

    probe_phase(team->probe, 0, PHASE_WAIT);
    link_await(team->link);
    signal_raise(&team->delivered, round);
}

/* Waits for the edge that borders a strip on that side. */
static const void *await_edge(const struct hybrid_team *team, const struct strip *strip,
                              enum side side) {
    if (strip == (side == ABOVE ? team->first : team->last)) {
        signal_await(&team->delivered, strip->round);
        return link_edge(team->link, side, strip->round);
    }
    const struct strip *neighbour = side == ABOVE ? strip - 1 : strip + 1;
    signal_await(&neighbour->begun, strip->round);
    return strip_edge(neighbour, side == ABOVE ? BELOW : ABOVE, strip->round);
}

static void advance_strip(struct hybrid_team *team, uint32_t thread, uint64_t generations) {
    struct strip *strip = team->first + thread;
    while (generations > 0) {
        probe_phase(team->probe, thread, PHASE_HALO);
        const uint32_t depth = strip_begin_round(strip, generations);

        if (strip == team->first) {
            advance_interior_and_exchange(team, depth);
        } else {
            probe_phase(team->probe, thread, PHASE_COMPUTE);
            while (strip_advance_interior(strip))
                continue;
        }

        probe_phase(team->probe, thread, PHASE_WAIT);
        const void *above = await_edge(team, strip, ABOVE), *below = await_edge(team, strip, BELOW);

        probe_phase(team->probe, thread, PHASE_HALO);
        strip_take_ghosts(strip, above, below);

        probe_phase(team->probe, thread, PHASE_COMPUTE);
        strip_end_round(strip);
        generations -= depth;
    }
}

static void advance(struct ocean *ocean, uint64_t generations, struct probe *probe) {
    struct hybrid_team team = {
        .link = ocean->link,
        .first = ocean->strips,
        .last = &ocean->strips[ocean->strip_count - 1],
        .probe = probe,
    };
#pragma omp parallel num_threads(ocean->params.threads)
    {
        const uint32_t thread = (uint32_t)omp_get_thread_num();
        probe_thread_begins(probe, thread);
        if (thread < ocean->strip_count)
            advance_strip(&team, thread, generations);
        probe_phase(probe, thread, PHASE_WAIT);
        if (thread == 0)
            link_flush(team.link);
#pragma omp barrier
        probe_thread_ends(probe, thread);
    }
}

const struct ocean_variant ocean_hybrid = {
    .name = "hybrid",
    .summary = "a strip of rows for each thread of each rank",
    .threaded = true,
    .network = &ocean_over_mpi,
    .advance = advance,
};
