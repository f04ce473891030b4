/* Entries that stand out from their like, and which must be seen where not all can be shown. */
#pragma once

#include "analysis/study/entry.h"

/* Those that stand out along the key, the most striking first. */
GPtrArray *series_outliers(const GPtrArray *series, const char *key);

/* As `thinned`, but the outliers stay, and so do the least and the largest value. */
GPtrArray *entries_thinned(const GPtrArray *entries, guint most);

/* Likewise for groups of those entries. */
GPtrArray *groups_thinned(const GPtrArray *groups, const GPtrArray *entries, guint most);
