/* What a point's estimate owes to other points: the noise of its series where it has few launches,
 * and the drift that it shares with those of its rounds. */
#pragma once

#include "analysis/study/entry.h"

/* Sets each point's `pooled` and `adjusted`, and from them the values of all views' entries. Each
 * of the `tasks` is an array of entries whose objectives compare. */
void noise_allow_for(const GPtrArray *sections, const GPtrArray *tasks);
