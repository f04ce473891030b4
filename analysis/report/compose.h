/* The order of a report's parts. */
#pragma once

#include "analysis/charts/charts.h"
#include "analysis/document/document.h"

#define REPORT_TITLE "Benchmark report: "

/* `findings` are those of findings_of. */
struct document *compose_report(const struct study *study, const char *name,
                                const GPtrArray *findings, const struct charts *charts);

/* For the terminal: the main tables, and at the end the leading findings. */
struct document *compose_brief(const struct study *study, const GPtrArray *findings);
