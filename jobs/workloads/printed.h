/* Reads a launch of the user's program that has just ended. */
#pragma once

#include "jobs/workloads/workload.h"

/* As `read` in struct workload, once the invocation's outputs hold what the program printed. It
 * adds the `from` files to those. What a rule does not find is noted in the launch, and judged
 * later. */
bool printed_read(const struct point *point, const struct invocation *invocation,
                  const struct process *process, double seconds, struct launch *launch,
                  GError **error);
