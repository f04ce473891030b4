/* What can be wrong with an experiment's keys once each value is valid by itself. */
#pragma once

#include "common/point.h"
#include "jobs/plan/sweep.h"

/* `values` are those of any one of its points, with the defaults. Errors name file and line. */
bool checks_pass(const struct sweep_experiment *source, const struct experiment *experiment,
                 const struct record *values, GError **error);
