/* One strip, which is its own neighbour on both sides. */
#include "kernels/ocean/core/share.h"

static void advance(struct ocean *ocean, uint64_t generations, struct probe *probe) {
    struct strip *strip = ocean->strips;
    probe_thread_begins(probe, 0);
    while (generations > 0) {
        generations -= strip_begin_round(strip, generations);
        while (strip_advance_interior(strip))
            continue;
        strip_take_ghosts(strip, strip_edge(strip, BELOW, strip->round),
                          strip_edge(strip, ABOVE, strip->round));
        strip_end_round(strip);
    }
    probe_thread_ends(probe, 0);
}

const struct ocean_variant ocean_serial = {
    .name = "serial",
    .summary = "one core",
    .advance = advance,
};
