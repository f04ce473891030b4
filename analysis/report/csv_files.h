/* The CSV files of a report. */
#pragma once

#include "analysis/study/study.h"

#define FORECAST_FILE "forecast.csv"

struct csv_file {
    const char *name;
    GString *(*text_of)(const struct study *study);

    /* Only for a file that some reports lack; `text_of` then gives NULL. It is a pattern for the
     * header, which tells an earlier report's file from a user's own. */
    const char *header;
};

/* Ends with {0}. */
extern const struct csv_file csv_files[];

/* summary.csv: a row for each point. */
GString *summary_to_csv(const struct study *study);
