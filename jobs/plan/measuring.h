/* The keys that declare metrics, and the names that formulas and conditions may use. */
#pragma once

#include "common/model/point.h"
#include "jobs/plan/sweep.h"

/* Gives `objective` its metric's spelling, and each extract the `from.NAME` that `from` means. */
void measuring_complete(struct point *point);

/* Adds what `derive.`, `unit.`, `better.` and `objective` say to an experiment. */
void measuring_declare(struct experiment *experiment, const struct keys *request);

/* Checks one of those keys, or `require`, `exclude` or `baseline`; passes any other. */
bool measuring_check(const struct sweep_experiment *source, const struct experiment *experiment,
                     const struct keys *keys, const char *key, GError **error);
