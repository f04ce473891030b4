/* From what the sampler saw to each function's core-seconds. */
#pragma once

#include "common/hits.h"
#include "common/keys.h"
#include "common/model/launch.h"
#include "jobs/profile/symbols.h"
#include "jobs/profile/totals.h"

/* A launch stores this many of the costliest, and the sum of the others. */
enum { PROFILE_FUNCTIONS = 100 };

/* Also observes the memory. `program` is what the preloaded library saw, and may be NULL. The
 * launch's note tells what is missing. */
void functions_observe(const struct hit_table *table, const struct profiled_program *program,
                       const struct keys *keys, struct symbols *symbols, struct launch *launch);
