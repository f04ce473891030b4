/* What a kernel tells whoever measures it, so that it never reads a clock itself. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum phase { PHASE_COMPUTE, PHASE_HALO, PHASE_WAIT, PHASE_REDUCE, PHASE_OUTPUT, PHASE_COUNT };

/* Threads are numbered from 0 within their rank, and each makes its own calls. A thread begins in
 * PHASE_COMPUTE. PHASE_OUTPUT is time spent on pictures and the like, and counts for nothing.
 * `phase` is NULL in timed repetitions, so that they pay one branch for it. */
struct probe {
    void (*thread_begins)(struct probe *probe, uint32_t thread);
    void (*phase)(struct probe *probe, uint32_t thread, enum phase phase);
    void (*thread_ends)(struct probe *probe, uint32_t thread);
};

/* These accept a NULL probe. */

static inline void probe_thread_begins(struct probe *probe, uint32_t thread) {
    if (probe)
        probe->thread_begins(probe, thread);
}

static inline void probe_phase(struct probe *probe, uint32_t thread, enum phase phase) {
    if (probe && probe->phase)
        probe->phase(probe, thread, phase);
}

static inline void probe_thread_ends(struct probe *probe, uint32_t thread) {
    if (probe)
        probe->thread_ends(probe, thread);
}
