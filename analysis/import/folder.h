/* Sources as a study's entries. */
#pragma once

#include "analysis/import/import.h"
#include "analysis/study.h"

/* Points of several sources differ in the key `source`; `source` is NULL for a lone one. */
void import_results(struct study *study, const struct results *results, const char *source);

/* Takes `text`, which is UTF-8 and was read from `path`. */
bool import_csv(struct study *study, const char *path, char *text, const char *source,
                const struct import_options *options, GError **error);

/* A name for one of the paths, as short as tells it from the others. */
char *import_source_name(const char *const *paths, size_t index);

/* Folders and files alike; "-" is standard input. The list ends with NULL. */
bool import_paths(struct study *study, const char *const *paths,
                  const struct import_options *options, GError **error);
