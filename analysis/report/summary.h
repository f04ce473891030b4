/* The CSV files of a report. */
#pragma once

#include "analysis/study/study.h"

/* summary.csv: a row for each point. */
GString *summary_to_csv(const struct study *study);

/* metrics.csv: a row for each point, coordinate and metric. */
GString *metrics_to_csv(const struct study *study);

/* calls.csv: a row for each point and place from which it called MPI. NULL without profiles. */
GString *calls_to_csv(const struct study *study);

/* forecast.csv: a row for each answer to --forecast. NULL if there is none. */
GString *forecast_to_csv(const struct study *study);
