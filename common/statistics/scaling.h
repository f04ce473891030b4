/* Simple laws that pass exactly through a few measured points. */
#pragma once

#include <stddef.h>

/* The serial fraction for which Amdahl's law gives this speed-up over a run on `base_cores`, or NaN
 * if none does. */
double karp_flatt(double speedup, double cores, double base_cores);
