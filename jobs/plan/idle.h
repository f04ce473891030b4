/* Keys that are valid, but do nothing where they are set. */
#pragma once

#include "jobs/allocation/capacity.h"
#include "jobs/plan/sweep.h"

/* Names each of them, with the reason. A key that several experiments share is named after the
 * last of those, and only if it does nothing in all. */
void idle_tell_keys(const struct sweep_experiment *source, const struct experiment *experiment,
                    const struct capacity *capacity);
