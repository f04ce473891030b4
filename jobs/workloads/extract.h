/* What the `extract.` keys find in a program's output. */
#pragma once

#include "jobs/workloads/workload.h"

/* NAME for the key extract.NAME; else NULL. */
const char *extract_name(const char *key);

/* Whether that name is a metric, and not the checksum or the count of ranks. */
bool extract_is_metric(const char *name);

/* The value of reduce.NAME, unit.NAME or from.NAME for a family such as "unit."; or NULL. */
const char *extract_setting(const struct record *values, const char *family, const char *name);

/* As `read` in struct workload. Fails if anything asked for is not there. */
bool extract_launch(const struct point *point, const struct invocation *invocation,
                    const struct process *process, double seconds, struct launch *launch,
                    GError **error);
