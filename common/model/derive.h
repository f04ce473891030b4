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

/* Works out a new launch's status and cause. One that ended well still fails if a formula gives it
 * no value, or if it misses `require`. A condition on a table's metric must hold in each row. */
void launch_judge_new(struct launch *launch, const struct experiment *experiment,
                      const struct keys *keys);

/* The same for a stored launch, by the keys as they now are. One that passed when it was new may be
 * older than a formula or a condition, and lack what that names: it fails only for a condition that
 * it is seen to miss. */
void launch_judge(struct launch *launch, const struct experiment *experiment,
                  const struct keys *keys);

/* Calls `judge_row` for each row of a launch that has all that the condition names, until that
 * returns false. Returns whether there was any. */
typedef bool row_judge(const struct expression *condition, const struct scope *scope,
                       const char *at, void *context);
bool derive_judge_rows(const struct expression *condition, const struct keys *keys,
                       const struct launch *launch, row_judge *judge_row, void *context);

/* Whether it fails its launch. A side metric that is missing does not: one that is not the time,
 * the checksum or the count of ranks, and that neither the objective nor `require` needs. */
bool extraction_is_fatal(const struct extraction *extraction, const struct keys *keys);

/* The first such extraction of a launch; with no keys, the first that found nothing. Else NULL. */
const struct extraction *derive_first_fault(const struct launch *launch, const struct keys *keys);

/* Notes that a metric was printed with a unit, and is stored in `unit`. If the sweep names another
 * later, derive_observations converts it. */
void derive_note_unit(struct launch *launch, const char *metric, const char *unit);
const char *derive_noted_unit(const struct launch *launch, const char *metric);

/* Fails if the two are units of one kind but of different size. */
bool derive_check_same_unit(const char *metric, const char *unit, const char *other,
                            GError **error);

/* Adds a launch to the experiment's `printed`, by which all launches are judged. */
void derive_note_printed(struct experiment *experiment, const struct keys *keys,
                         const struct launch *launch);

/* Whether `require` compares this name with something. */
bool derive_is_required(const struct keys *keys, const char *name);

/* An array of struct named_number: what can be derived from keys alone. The error is as above. */
GArray *derive_from_keys(const struct keys *keys, GError **error);
