/* Binds one rank of a user's program, and starts it. */
#pragma once

#include "common/record.h"

/* Runs the program and gives its wait status. Without a command, it measures the bandwidth of the
 * ranks' CPUs on `working_set` instead. */
bool start_program(const struct record *values, char **command, int *status, GError **error);
