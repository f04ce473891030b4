/* A CSV file's header: where it is, and what its columns are called. */
#pragma once

#include "analysis/import/import.h"

/* Shoal's name for the column with this heading, after `--column`. `unit` may be NULL; it gets the
 * "ms" of "time (ms)" or "time_ms", or "". */
char *heading_name(const char *heading, const struct import_options *options, char **unit);

/* Whether a name that the user gave means this heading. */
bool heading_is(const char *heading, const char *name);

/* The role of a column that Shoal itself writes. */
bool heading_role(const char *name, enum role *role);

/* Finds the first line with a column of seconds, and its separator. Blanks out the lines above it,
 * and counts in `skipped` those that held anything. */
bool header_find(const char *path, char *text, const struct import_options *options,
                 char *separator, size_t *skipped, GError **error);
