/* One launch of one point, from its command line to its result. */
#pragma once

#include "jobs/launch/environment.h"
#include "jobs/store/folder.h"

struct attempt {
    const struct folder *folder;
    const struct allocation *allocation;
    struct environments *environments;
    const struct point *point;
    const char *const *environment;
    double time_left; /* seconds until the job must stop */
};

/* Whatever goes wrong makes a launch that is not ok. NULL means that it was cut short from outside
 * and says nothing about the point. `log` gets what is worth keeping, if anything. */
struct launch *attempt_run(const struct attempt *attempt, GString *log);
