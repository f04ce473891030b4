/* From the totals of a profiled program to a launch's observations. */
#pragma once

#include "common/keys.h"
#include "common/model/launch.h"
#include "jobs/launch/profile_file.h"

/* However many ranks and call sites a program has, a launch stores only this many groups of ranks,
 * and this many sites and one more for each function. */
enum { PROFILE_RANK_GROUPS = 64, PROFILE_SITES = 200 };

/* Observes what can be said of a run at the point with these keys. The launch's note tells what
 * cannot. */
void profile_observe(const struct profile_run *run, const struct keys *keys, struct launch *launch);
