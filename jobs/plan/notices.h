/* What is valid in an experiment but hardly what its author meant, said on stderr. */
#pragma once

#include "common/model/point.h"
#include "jobs/allocation/capacity.h"
#include "jobs/plan/sweep.h"

void notices_tell(const struct sweep_experiment *source, const struct experiment *experiment,
                  const struct capacity *capacity);
