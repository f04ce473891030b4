/* What is valid in a sweep of the user's own program, but hardly what its author meant. */
#pragma once

#include "jobs/workloads/workload.h"

/* As `advise` in struct workload. */
void command_advise(const struct experiment *experiment, const char *const *environment,
                    GArray *advice);

/* Whether a placeholder anywhere, in a template too, stands for this key. */
bool command_uses(const struct keys *keys, const char *key);

/* The same, or the placeholder of a formula that names it. */
bool command_depends_on(const struct keys *keys, const char *key);

/* Whether a formula or a condition names it. */
bool command_computes_with(const struct keys *keys, const char *key);

/* Whether the experiment's points ask for several values of it. */
bool command_varies(const struct experiment *experiment, const char *key);
