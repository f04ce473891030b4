/* The POP centre's efficiencies, the spread over the ranks, and the call sites. */
#pragma once

#include "common/keys.h"
#include "common/model/launch.h"
#include "jobs/profile/symbols.h"
#include "jobs/profile/totals.h"

/* However many ranks and call sites a program has, a launch stores only this many groups of ranks,
 * and this many sites and one more for each function. */
enum { PROFILE_RANK_GROUPS = 64, PROFILE_SITES = 200 };

/* Why MPI_Pcontrol leaves no span that all ranks share; or NULL. */
const char *profile_span_fault(const struct profiled_program *program);

/* Observes what can be said of a program at the point with these keys. The launch's note tells what
 * cannot. */
void profile_observe(const struct profiled_program *program, const struct keys *keys,
                     struct symbols *symbols, struct launch *launch);
