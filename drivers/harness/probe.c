/* The probe's calls in shoal.h. */
#include "drivers/harness/probe.h"

static struct probe *inside(struct shoal_probe *probe) {
    return probe ? &probe->kernel : NULL;
}

void shoal_thread_begins(struct shoal_probe *probe, uint32_t thread) {
    probe_thread_begins(inside(probe), thread);
}

void shoal_thread_enters(struct shoal_probe *probe, uint32_t thread, enum shoal_phase phase) {
    static const enum phase phases[] = {[SHOAL_COMPUTE] = PHASE_COMPUTE,
                                        [SHOAL_HALO] = PHASE_HALO,
                                        [SHOAL_WAIT] = PHASE_WAIT,
                                        [SHOAL_REDUCE] = PHASE_REDUCE};
    const bool is_known = (size_t)phase < sizeof phases / sizeof *phases;
    probe_phase(inside(probe), thread, is_known ? phases[phase] : PHASE_OUTPUT);
}

void shoal_thread_ends(struct shoal_probe *probe, uint32_t thread) {
    probe_thread_ends(inside(probe), thread);
}
