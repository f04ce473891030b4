/* A LIKWID marker region on each thread of a driver's rank. Trouble with counters never fails a
 * launch: it goes into the rank's report, and the other calls then do nothing. */
#pragma once

#include "drivers/rank/binding.h"

struct markers;

/* NULL unless the point has `counters`. Comes after binding_choose, but before any thread is
 * started or bound, since LIKWID may follow only the threads that it sees being made. */
struct markers *markers_create(const struct record *values, struct binding *binding,
                               struct record *report);

/* These call into each of OpenMP's threads, and so reach each of the rank's CPUs. */
void markers_begin(const struct markers *markers);
void markers_end(const struct markers *markers);

/* Adds the metrics to the report, and destroys the markers. */
void markers_finish(struct markers *markers);
