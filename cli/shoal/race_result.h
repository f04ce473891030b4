/* How a race ended, in sentences or as CSV. */
#pragma once

#include "jobs/run/race.h"

/* Returns the exit code. */
int race_print(const struct race *race, bool csv);
