/* `search = best`: which points of one problem need no further launch. That follows from their
 * samples and today's objective alone. So a search can resume, and a point comes back when its
 * leader's luck wears off, when the leader is dropped, or when the objective changes. */
#pragma once

#include "common/model/point.h"

/* From each point that is clearly behind, or must wait for better ones, to the one that
 * leads, and from that to itself once it is alone and has an interval. NULL if they hold no search.
 */
GHashTable *search_winners(const GPtrArray *points);

/* Whether the journal says that a search ran to its end without giving this point all its rounds.
 */
bool search_has_left(const struct point *point);

/* Sets each point's standing. One that a search has left stays so while the samples bear that out.
 */
void searches_judge(GPtrArray *points);
