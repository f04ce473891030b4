/* Entries that stand out from their like, and which must be seen where not all can be shown. */
#pragma once

#include "analysis/study/entry.h"

/* Of entries in the order of their view, those that stand out, the most striking first. */
GPtrArray *entries_outliers(const GPtrArray *entries);

/* As `thinned`, but the outliers stay, and so do the least and the largest value. */
GPtrArray *entries_thinned(const GPtrArray *entries, guint most);

/* Likewise for groups of those entries. */
GPtrArray *groups_thinned(const GPtrArray *groups, const GPtrArray *entries, guint most);
