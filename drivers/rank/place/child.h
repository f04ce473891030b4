/* Runs a user's program as a child, and measures it. */
#pragma once

#include "common/record.h"

/* Gives its wait status, and adds to the report its wall time as `program_seconds`, and with its
 * own children `cpu_seconds` and `peak_memory`. */
bool child_run(char **command, struct record *report, int *status, GError **error);

/* The longest time, the sum of the CPU times and the largest memory in the ranks' reports. */
void child_combine(const GPtrArray *reports, struct record *columns);
