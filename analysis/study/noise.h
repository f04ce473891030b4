/* Which points share their noise, so that those with few launches get an interval. */
#pragma once

#include "analysis/study/entry.h"

/* Sets each point's `pooled`, and gives the entries of all views their intervals from it. The
 * sections must have their views. */
void noise_pool(const GPtrArray *sections);
