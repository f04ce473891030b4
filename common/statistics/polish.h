/* Medians from which the machine's drift is taken out, so that their ratios are those within
 * rounds. */
#pragma once

#include "common/statistics/sampling.h"

/* For each of the measurements, as a double, its value in a typical round. They have positive
 * samples. One that shares too few rounds with the others keeps its median. */
GArray *polish_medians(const GPtrArray *measurements);
