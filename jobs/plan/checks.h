/* What can be wrong with an experiment's keys once each value is valid by itself. */
#pragma once

#include "common/model/point.h"
#include "jobs/plan/sweep.h"

/* `values` are those of any one of its points, with the defaults. Errors name file and line. */
bool checks_pass(const struct sweep_experiment *source, const struct experiment *experiment,
                 const struct keys *keys, GError **error);

/* Fails if the builds of these points, the last of which are this experiment's, would collide. */
bool checks_builds(const struct sweep_experiment *source, const GPtrArray *points, GError **error);

/* The env key, if any, by which a point leaves its binding to OpenMP. */
const char *checks_binding_variable(const struct keys *keys);

/* Fails for a point whose `bind` would overrule that. */
bool checks_binding(const struct keys *keys, GError **error);
