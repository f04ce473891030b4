/* When the median of a stream of step times is known. */
#pragma once

#include <stddef.h>

enum { STEADY_FEWEST = 60 };

/* How many of the first steps give a median that lies within `precision`, a share of it, of the
 * level that they keep to; 0 if no number up to `count` does. The answer depends only on those
 * first steps. `*tried` starts at 0, and spares a later call with more steps the work of this one.
 */
size_t steady_length(const double *steps, size_t count, double precision, size_t *tried);
