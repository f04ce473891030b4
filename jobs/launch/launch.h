/* One launch of one point, from its command line to its result. */
#pragma once

#include "jobs/launch/stage.h"

/* Whatever goes wrong makes a launch that is not ok. NULL means that it was cut short from outside
 * and says nothing about the point. `log` gets what is worth keeping, if anything. */
struct launch *attempt_run(struct attempt attempt, GString *log);
