/* What a driver prints of its launch. */
#pragma once

#include "common/model/description.h"
#include "common/model/point.h"

/* Its rows of timings.csv, or for a person a short table. Takes the launch. */
void output_print(const struct description *description, const struct record *values,
                  struct launch *launch, bool for_person);
