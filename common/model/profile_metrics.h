/* What a launch under the profiler measures. docs/scaling.md defines the figures. */
#pragma once

#include "common/options.h"

/* The note of a launch whose profile is missing or partial. */
#define PROFILE_NOTE "profile_note"

/* The stack of the parts of all workers' time. */
#define PROFILE_STACK "core-seconds"

extern const struct option_spec profile_metrics[];
