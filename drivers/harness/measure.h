/* One launch of one point: placement, warm-up, the timed repetitions and the untimed one. */
#pragma once

#include "common/model/point.h"
#include "drivers/harness/workload.h"
#include "drivers/harness/world.h"
#include "drivers/rank/gpus.h"

/* Every rank calls this with the same resolved point, to which it adds `nodes`. All succeed, and
 * rank 0's launch counts; or all fail with one error. `memory` is what the ranks hold together. */
struct launch *measure(const struct hosted_workload *workload, const struct world *world,
                       struct keys *keys, const struct gpu_choice *gpus, double memory,
                       GError **error);
