/* The bandwidth that a point's own cores reach on a working set of its size, by likwid-bench. */
#pragma once

#include "common/record.h"

/* Measures on the CPUs in the reports of this node's ranks, with `bytes` as the node's share of the
 * working set. Adds the result, or why there is none, to one rank's report. */
void ceiling_measure_node(const GPtrArray *host, uint64_t threads, double bytes,
                          struct record *report);

/* From the reports of all ranks, sets `ceiling_bandwidth`, summed over the nodes, or
 * `ceiling_note` with the reason why there is none. Neither, if no node has tried. */
void ceiling_combine(const GPtrArray *reports, struct record *columns);
