/* Reads what LIKWID's tools print. */
#pragma once

#include "common/record.h"
#include "drivers/rank/cpus.h"

#define COUNTER_PREFIX "counter."
#define COUNTERS_SHARED "counters_shared"

/* What `likwid-perfctr -O` printed for one group, and with -m one region, on so many CPUs. Sets
 * `counter.NAME` for each metric to a word for each CPU: a number, or `-` if LIKWID had none. Sets
 * `counters_shared` to whether the group reads counters that cores share. Sets nothing if it fails,
 * as it does where every event reads 0. */
bool likwid_read_metrics(const char *output, uint32_t cpus, struct record *readings,
                         GError **error);

/* Bytes a second from likwid-bench's output. Adds the CPUs that its threads ran on to `cpus`. */
bool likwid_read_bandwidth(const char *output, double *bandwidth, hwloc_bitmap_t cpus,
                           GError **error);

/* Whether likwid-perfctr's standard error says that it left out counters which others are using. */
bool likwid_found_counters_in_use(const char *errors);

/* The line of a tool's standard error that best says why it failed; NULL if none does. */
char *likwid_read_complaint(const char *errors);
