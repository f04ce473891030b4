/* Where a series of runs steps from one level to another. */
#pragma once

#include <glib.h>

/* With fewer runs, nothing tells a step from the noise. */
enum { STEPS_FEWEST_RUNS = 3 };

/* The index of the first value of each level but the first, ascending, as guint. Differences below
 * `resolution` are taken for noise, however clean the series is. */
GArray *steps_find(const double *values, guint count, double resolution);
