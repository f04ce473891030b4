/* Studies from the text of a CSV file, for the tests of analysis/. */
#pragma once

#include "analysis/study/study.h"

/* Read and analysed; NULL and the error if it is refused. `options` may be NULL. */
struct study *study_try(const char *csv, const struct import_options *options, GError **error);

/* The same for a file that must be accepted. Its findings must agree with its tables. */
struct study *study_of(const char *csv);

/* The objective's entry for the one point that meets a condition such as "variant = mpi and cores =
 * 4". */
const struct entry *point_of(const struct study *study, const char *condition);

char *summary_of(const struct study *study);

/* Its report.md, without charts. */
char *report_of(const struct study *study);

/* A random number with the standard normal distribution. */
double normal(GRand *random);
