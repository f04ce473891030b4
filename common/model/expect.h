/* `expect`: a condition on a point's medians. It is judged each time that the point is read, so it
 * costs no sample, and changing it costs no launch. */
#pragma once

#include "common/model/point.h"

/* The texts are interned. */
struct miss {
    const char *at;    /* its coordinates, or NULL */
    const char *what;  /* "bandwidth" */
    const char *value; /* "151.2", or "missing" */
    const char *bound; /* "at least 180" */
};

/* An array of struct miss, for each comparison that fails at each coordinate. It is empty for a
 * point without samples. */
GArray *point_misses(const struct point *point);

/* "at host=n3, bandwidth is 151.2, and should be at least 180" */
char *miss_text(const struct miss *miss);
