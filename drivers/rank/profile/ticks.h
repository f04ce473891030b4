/* A cheap clock. Asking the system for the time twice would be half of what an MPI call may cost.
 */
#pragma once

#include <stdint.h>

void ticks_start(void);
int64_t ticks_now(void);

/* The length of a tick, as measured since the start. */
double ticks_nanoseconds(void);
