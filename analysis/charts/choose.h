/* Which charts a section gets, by what it varied and what was measured. */
#pragma once

#include "analysis/charts/charts.h"

struct charts *charts_choose(const struct study *study);
