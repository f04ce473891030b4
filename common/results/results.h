/* A results folder, read whole: the only thing that jobs and analysis share. */
#pragma once

#include "common/results/contents.h"

enum { RESULTS_FORMAT = 3 };

#define RESULTS_JOURNALS "launches"

/* Whether this is a results folder, of any format. */
bool results_exist(const char *folder);

/* Reads the points and every finished launch, and verifies checksums. Safe while jobs write. */
struct results *results_load(const char *folder, GError **error);

/* The steps of that, for those who write: the catalogue lies between them. */
bool results_check_format(const char *folder, GError **error);
bool results_read_launches(struct results *results, GError **error);

/* Makes an existing folder a results folder of today's format, unless it is one. */
bool results_mark(const char *folder, GError **error);

/* Where a point's pictures and census are, if it has any. */
char *results_output_folder(const struct results *results, const struct point *point);
