/* A likwid-perfctr that runs beside the measured program instead of around it. Were it the parent,
 * it would split arguments at spaces, and not start the program at all where counters are denied.
 */
#pragma once

#include "common/record.h"
#include "drivers/rank/cpus.h"

enum perfctr_mode {
    PERFCTR_THROUGHOUT, /* counts all that runs on the CPUs, from start to finish */
    PERFCTR_MARKERS,    /* sets the variables with which this process can use the marker API */
};

struct perfctr;

/* Returns once the counters are set up, or with the reason why there are none. */
struct perfctr *perfctr_start(const char *group, hwloc_const_bitmap_t cpus, enum perfctr_mode mode,
                              GError **error);

/* Adds the metrics to a report, as likwid_read_metrics does. Always destroys the perfctr. */
bool perfctr_finish(struct perfctr *perfctr, struct record *report, GError **error);
