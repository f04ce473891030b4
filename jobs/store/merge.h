/* Lays a plan over what a results folder holds, in memory. */
#pragma once

#include "common/results/results.h"
#include "common/sweep/ini.h"

/* Returns the plan's points as they now stand in `stored`, and leaves the plan's own spent. No
 * stored point is removed or renumbered; one that is planned again takes the new measuring keys.
 * The sweep, if given, tells which experiments were renamed. */
GPtrArray *merge_plan(struct results *stored, struct results *plan, const struct ini *sweep);
