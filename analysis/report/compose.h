/* The order of a report's parts. */
#pragma once

#include "analysis/charts/charts.h"
#include "analysis/document/document.h"

/* The whole report, with those of the charts that were drawn. */
struct document *compose_report(const struct study *study, const char *name,
                                const struct charts *charts);
