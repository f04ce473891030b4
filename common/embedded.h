/* Files, and a record of the build, that are put into the programs, so that they work from any
 * prefix. */
#pragma once

struct embedded_file {
    const char *path; /* as in the source tree: "analysis/charts/scaling.gp" */
    const char *text;
};

/* Ends with a row that has no path. */
extern const struct embedded_file embedded_files[];

/* NULL if there is no such file. */
const char *embedded_text(const char *path);

struct build_info {
    const char *version, *commit, *compiler, *flags, *mpi;
};

extern const struct build_info build_info;
