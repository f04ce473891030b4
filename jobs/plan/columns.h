/* An experiment's columns, and the identity that they give its points. */
#pragma once

#include "common/model/point.h"
#include "jobs/plan/sweep.h"

/* An experiment with a column for each key and metric. `first` has only the keys that the sweep
 * set. */
struct experiment *columns_make_experiment(const struct sweep_experiment *source,
                                           const struct point *first);

/* The keys that tell the points of an experiment apart, for columns_identify. */
GArray *columns_identity(const struct experiment *experiment,
                         const struct sweep_experiment *source);

/* Sets a resolved point's `id` and `problem`. */
void columns_identify(const GArray *identity, struct point *point);

/* Whether a key is among those that `zip` pairs. */
bool columns_is_zipped(const struct keys *request, const char *key);
