/* `search = best`: which points of one problem need no further launch. */
#pragma once

#include "common/model/point.h"

/* From each point that is clearly behind, or must wait for better ones, to the one that leads, and
 * from that to itself once it is alone and has an interval. NULL if the points hold no search.
 *
 * It follows from the samples alone. So a search can resume, and a point that was behind a lucky
 * leader comes back when that luck wears off. */
GHashTable *search_winners(const GPtrArray *points);
