/* The bandwidth that a point's own cores reach on a working set of its size, by likwid-bench. */
#pragma once

#include "drivers/harness/world.h"

/* Every rank calls this with the reports of all. Sets the fact `ceiling_bandwidth`, summed over
 * the nodes, or `ceiling_note` with the reason why there is none. */
void ceiling_measure(const struct world *world, const GPtrArray *reports, uint64_t threads,
                     double working_set, struct record *facts);
