/* The variables that tell a user's program how many OpenMP threads to start, and where. */
#pragma once

#include "drivers/rank/instruments.h"

/* Fails if the environment does not allow so many threads. */
bool openmp_check_limit(uint64_t threads, GError **error);

/* Sets them for the program of that name, which this rank is about to start. A pool gets only the
 * number. */
void openmp_set_up(const struct rank *rank, const char *program, bool is_pool);
