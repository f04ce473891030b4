/* Metrics that follow from others, and the condition that a launch must meet. Derived values are
 * never stored, so a formula that is added or edited applies to every launch that there is. */
#pragma once

#include "common/model/experiment.h"
#include "common/model/launch.h"

#define DERIVE_PREFIX "derive."

/* Adds the observations that a point's `derive.` keys and its experiment's formulas give, at each
 * coordinate that has all that they name. The error tells of the first that has no result there;
 * the others are added all the same. */
bool derive_observations(const struct experiment *experiment, const struct record *values,
                         struct launch *launch, GError **error);

/* Fails, with the values, if the launch misses the point's `require`. One that names a metric
 * of a table must hold in each of its rows. */
bool derive_check_requirement(const struct record *values, const struct launch *launch,
                              GError **error);

/* The value of `derive.NAME` from keys alone. False without an error if it needs more. */
bool derive_from_keys(const struct record *values, const char *name, double *value, GError **error);
