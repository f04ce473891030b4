/* What can be wrong with an experiment's keys once each value is valid by itself. */
#pragma once

#include "common/model/point.h"
#include "jobs/allocation/capacity.h"
#include "jobs/plan/sweep.h"

/* `keys` are those of any one of its points, with the defaults. Errors name file and line. */
bool checks_pass(const struct sweep_experiment *source, const struct experiment *experiment,
                 const struct keys *keys, GError **error);

/* Fails if the builds of these points, the last of which are this experiment's, would collide. */
bool checks_builds(const struct sweep_experiment *source, const GPtrArray *points, GError **error);

/* The env key, if any, by which a point leaves its binding to OpenMP. */
const char *checks_binding_variable(const struct keys *keys);

/* Fails for a point whose `bind` would overrule that. */
bool checks_binding(const struct keys *keys, GError **error);

/* Says on stderr what is valid in an experiment, but hardly what its author meant. */
void checks_tell_notices(const struct sweep_experiment *source, const struct experiment *experiment,
                         const struct capacity *capacity);
