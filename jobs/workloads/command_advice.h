/* What is valid in a sweep of the user's own program, but hardly what its author meant. */
#pragma once

#include "jobs/workloads/workload.h"

/* As `advise` in struct workload. */
void command_advise(const struct experiment *experiment, const char *const *environment,
                    GArray *advice);

/* Whether a placeholder anywhere, in a template too, stands for this key. */
bool command_uses(const struct keys *keys, const char *key);
