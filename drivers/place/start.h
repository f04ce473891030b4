/* Binds one rank of a user's program, and starts it. */
#pragma once

#include "common/record.h"

/* Becomes the program. Returns only with an error, or if it had to stay to read counters, with the
 * program's wait status. */
bool start_program(const struct record *values, char **command, int *status, GError **error);
