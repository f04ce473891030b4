/* Finds the kind of a workload. Nothing else asks which one it has. */
#pragma once

#include "jobs/workloads/workload.h"

/* By the value of the key `workload`. */
const struct workload *workload_named(const char *name);
const struct workload *workload_of(const struct point *point);

/* Fails with the nearest name for a workload that there is not. `folder` is where a path starts,
 * and may be NULL. */
struct description *workload_describe(const char *name, const char *folder, GError **error);

/* Of every workload that has a name, the user's own program last. */
GPtrArray *workloads_describe_all(void);

/* Whether any of those has this key. */
bool workloads_have_key(const char *key);
