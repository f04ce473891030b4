/* The kinds of chart. Each function adds as many as its data need, which may be none. */
#pragma once

#include "analysis/charts/charts.h"
#include "analysis/charts/quantity.h"
#include "analysis/study/breakdown.h"

void chart_lines(struct charts *charts, const struct view *view, const struct quantity *quantity,
                 const char *key);
void chart_bars(struct charts *charts, const struct view *view, const struct quantity *quantity);
void chart_stack(struct charts *charts, const struct view *view, const struct stack *stack);
void chart_functions(struct charts *charts, const struct section *section);
void chart_ranks(struct charts *charts, const struct section *section);
void chart_hosts(struct charts *charts, const struct view *view, const char *subject);
void chart_heat_map(struct charts *charts, const struct view *view);

/* From what the points left in their output folders. */
void chart_time_series(struct charts *charts, const struct section *section, const char *file);
void chart_pictures(struct charts *charts, const struct section *section);

/* The answers to --forecast. */
void chart_forecasts(struct charts *charts, const struct section *section);

/* What a [chart NAME] section asks for. If nothing can be drawn, a note of the study says why. */
void chart_own(struct charts *charts, const struct study *study, const struct own_chart *chart);
