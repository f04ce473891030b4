/* A strip for each rank, as wide as its block. The edges travel while the interior is computed. */
#include "kernels/ocean/core/link.h"

static void advance(struct ocean *ocean, uint64_t generations, struct probe *probe) {
    struct strip *strip = ocean->strips;
    struct link *link = ocean->link;

    probe_thread_begins(probe, 0);
    while (generations > 0) {
        probe_phase(probe, 0, PHASE_HALO);
        const uint32_t depth = strip_begin_round(strip, generations);
        const uint64_t round = strip->round;
        link_expect(link, round, depth);
        link_send(link, ABOVE, strip_edge(strip, ABOVE, round));
        link_send(link, BELOW, strip_edge(strip, BELOW, round));

        probe_phase(probe, 0, PHASE_COMPUTE);
        while (strip_advance_interior(strip))
            link_poll(link);

        probe_phase(probe, 0, PHASE_WAIT);
        link_await(link);

        probe_phase(probe, 0, PHASE_HALO);
        strip_take_ghosts(strip, link_edge(link, ABOVE, round), link_edge(link, BELOW, round));

        probe_phase(probe, 0, PHASE_COMPUTE);
        strip_end_round(strip);
        generations -= depth;
    }
    probe_phase(probe, 0, PHASE_WAIT);
    link_flush(link);
    probe_thread_ends(probe, 0);
}

const struct ocean_variant ocean_mpi = {
    .name = "mpi",
    .summary = "a strip or a block for each rank",
    .network = &ocean_over_mpi,
    .advance = advance,
};
