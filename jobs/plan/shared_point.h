/* Two experiments may ask for one point. It is launched once, with the measuring of both. */
#pragma once

#include "common/model/point.h"
#include "jobs/plan/sweep.h"

/* Adds to `kept` what `twin`, of the experiment `source`, asks for. Fails if no launch can serve
 * both. */
bool shared_point_join(const struct sweep_experiment *source, struct point *kept,
                       const struct point *twin, GError **error);
