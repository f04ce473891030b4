/* Simple laws that pass exactly through a few measured points. */
#include "common/statistics/scaling.h"

#include <math.h>
#include <stdbool.h>

double karp_flatt(double speedup, double cores, double base_cores) {
    /* Past this pole, a large slowdown would get a negative fraction, as if it were superlinear. */
    const double divisor = speedup * (1 - 1 / cores) - (1 - 1 / base_cores);
    return divisor > 0 ? (1 / base_cores - speedup / cores) / divisor : NAN;
}
