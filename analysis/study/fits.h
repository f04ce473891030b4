/* The fits that charts, tables and findings have in common. */
#pragma once

#include "analysis/statistics/growth.h"
#include "analysis/statistics/scaling.h"
#include "analysis/study/entry.h"

/* The series along the processor count that have two counts or more; none under weak scaling. */
GPtrArray *view_strong_series(const struct view *view);
bool series_fit_scaling(const GPtrArray *series, struct scaling_fit *fit);

/* Where the better law puts an efficiency of a half, against the series' base. */
double series_half_efficiency(const GPtrArray *series, const struct scaling_fit *fit);

/* The swept key that is the problem's size, or NULL, and the series along it. */
const char *view_size_key(const struct view *view);
GPtrArray *view_growth_series(const struct view *view);
struct growth series_fit_growth(const GPtrArray *series, const char *size_key);
