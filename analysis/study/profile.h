/* What the launches under the profiler tell of an entry. */
#pragma once

#include "analysis/study/entry.h"

/* The stack of metrics into which the profiler divides all workers' time. */
#define PROFILE_STACK "core-seconds"

/* Gives points their computation_scaling and global_efficiency, once they have bases. */
void profiles_compare_with_bases(const GPtrArray *sections);

/* The median of a metric of the whole point, or NaN. */
double profile_figure(const struct entry *entry, const char *metric);

/* The section's measured points that have this metric. */
GPtrArray *profile_entries(const struct section *section, const char *metric);

/* Medians over the launches. `seconds` is a rank's mean; the other two are sums over the ranks. */
struct call_site {
    const char *function, *site; /* interned */
    double calls, seconds, bytes;
};

/* An array of struct call_site, the costliest first. */
GArray *profile_sites(const struct point *point);
