/* The points that failed, disagree or have not run. */
#pragma once

#include "analysis/document/table.h"
#include "analysis/study/study.h"

/* It may have no rows. */
struct table *missing_table(const struct study *study);
