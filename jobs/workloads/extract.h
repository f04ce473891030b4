/* What the `extract.` keys find in a program's output. */
#pragma once

#include "jobs/workloads/workload.h"

/* Whether the NAME of extract.NAME is a metric, and not the checksum or the count of ranks. */
bool extract_is_metric(const char *name);

/* As `read` in struct workload. Fails if anything asked for is not there. */
bool extract_launch(const struct point *point, const struct invocation *invocation,
                    const struct process *process, double seconds, struct launch *launch,
                    GError **error);
