/* Metrics that follow from others, and the condition that a launch must meet. Derived values are
 * never stored, so a formula that is added or edited applies to every launch that there is. */
#pragma once

#include "common/expression/expression.h"
#include "common/model/experiment.h"
#include "common/model/launch.h"

/* Adds the observations that a point's `derive.` keys and its experiment's formulas give, at each
 * coordinate that has all that they name. The error tells of the first that has no result there;
 * the others are added all the same. */
bool derive_observations(const struct experiment *experiment, const struct keys *keys,
                         struct launch *launch, GError **error);

/* After that: fails, with the values, if a formula gave nothing or the launch misses the point's
 * `require`. One that names a metric of a table must hold in each of its rows. */
bool derive_check(const struct keys *keys, const struct launch *launch, GError **error);

/* Turns a stored launch into a failed one if it misses `require` as that now is. One that lacks
 * what the condition names stays as it is. */
void derive_recheck(const struct experiment *experiment, const struct keys *keys,
                    struct launch *launch);

/* Notes that a metric was printed with a unit of time, and is stored in `unit`. If the sweep names
 * another later, derive_observations converts it. */
void derive_note_unit(struct launch *launch, const char *metric, const char *unit);

/* An array of struct named_number: what can be derived from keys alone. The error is as above. */
GArray *derive_from_keys(const struct keys *keys, GError **error);
