/* Whether the points of each problem gave one answer. */
#pragma once

#include "common/model/point.h"

/* Sets `mismatch` on all points of each problem whose checksums differ: as numbers where a point
 * has a `tolerance`, else as text. */
void points_verify(GPtrArray *points);
