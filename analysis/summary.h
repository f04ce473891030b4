/* summary.csv: a row per point. */
#pragma once

#include "analysis/study.h"

GString *summary_to_csv(const struct study *study);
