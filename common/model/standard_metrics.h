/* What Shoal itself measures of a launch, whatever the workload. A sweep or a workload that
 * declares one of these names has its own way. */
#pragma once

#include "common/options.h"

extern const struct option_spec standard_metrics[];
