/* Judges and describes where the workers of a launch ran, from the reports of its ranks. */
#pragma once

#include "common/record.h"
#include "drivers/rank/cpus.h"

/* A rank's report holds `rank`, `host`, `given`, and in `cpus` and `cores` a word for each thread:
 * the CPUs that it may run on, and the cores that those belong to. */

/* The reports by host, in order of first mention: an array of arrays that borrow them. */
GPtrArray *placement_hosts(const GPtrArray *reports);

/* All the CPUs in the reports of one host. */
hwloc_bitmap_t placement_cpus(const GPtrArray *host);

/* Sets the columns `placement` and `oversubscribed`. Fails if the hosts are not as `nodes` and
 * `ranks_per_node` say, where set, or if workers share a core without `oversubscribe`. */
bool placement_verify(const GPtrArray *reports, const struct record *values, struct record *columns,
                      GError **error);

/* "node1..node64 (64 hosts): 0-31": each host's workers by rank and thread. `0-6:2` is every second
 * CPU, `3*2` two workers on one, and `{0-7}` a worker that is free to move among those. */
char *placement_describe(const GPtrArray *hosts);
