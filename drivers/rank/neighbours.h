/* Other work on a rank's CPUs. The runner measures that itself, but cannot see what srun starts or
 * what runs on other nodes. So in a job each rank does too. */
#pragma once

#include "common/load.h"
#include "drivers/rank/binding.h"

/* NULL where there is no need. */
struct load *neighbours_watch(const struct binding *binding);

/* Takes what that gave, and adds to the rank's report, which may hold its child's `cpu_seconds`. */
void neighbours_report(struct load *load, const struct binding *binding, uint64_t threads,
                       struct record *report);

/* Sums over the ranks into a column, unless they shared cores and so took time from each other. */
void neighbours_combine(const GPtrArray *reports, struct record *columns);
