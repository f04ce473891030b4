/* From results to summary.csv, charts, tables and reports. */
#pragma once

#include "analysis/study/study.h"

/* Writes timings.csv and all of the report into a results folder, prints the tables of points on
 * stdout and says on stderr where the report is. Fails only if it cannot read or write. */
bool report_folder(const char *folder, GError **error);

/* Fails if timings.csv, or the report, would replace a file that Shoal did not write. It is for
 * before a run, so it cannot know the names of charts and tables. */
bool report_check_folder(const char *folder, bool with_report, GError **error);

struct report_request {
    const char *const *sources; /* results folders and CSV files; ends with NULL */
    const char *output;         /* NULL is a lone results folder itself, else results/NAME-report */
    const char *baseline;       /* may be NULL */
    const char *objective;      /* likewise */
    const char *const *forecast; /* texts such as "cores=256,1024"; likewise */
    struct import_options import;
    const char *sweep;   /* a file whose charts replace those of the sources; may be NULL */
    const char *command; /* that makes this report again; may be NULL */
    struct production production;
};

bool report_make(const struct report_request *request, GError **error);
