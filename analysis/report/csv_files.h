/* The CSV files of a report. */
#pragma once

#include "analysis/study/study.h"

struct csv_file {
    const char *name;
    GString *(*text_of)(const struct study *study); /* NULL if this report lacks the file */
    const char *header; /* a pattern, which tells an earlier report's file from a user's own */
    bool is_optional;   /* some reports lack it */
};

/* Ends with {0}. */
extern const struct csv_file csv_files[];

/* summary.csv: a row for each point. */
GString *summary_to_csv(const struct study *study);
