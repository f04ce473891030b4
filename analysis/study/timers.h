/* A program's own timers: metrics, or the rows of one, that are the parts of its time. */
#pragma once

#include "analysis/study/breakdown.h"
#include "common/results/own_charts.h"

/* An array of struct timer: those that a chart with `stack = yes` names. */
GArray *timers_of_chart(const struct own_chart *chart, const GPtrArray *points);

/* Those of the first such chart that fits the section, or else those that add up to its time. The
 * array is empty if there are none. */
GArray *section_timers(const struct section *section);
