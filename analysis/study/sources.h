/* Reads results folders and foreign files into a study. */
#pragma once

#include "analysis/import/import.h"
#include "analysis/study/study.h"

/* A name for one of the paths, as short as tells it from the others. */
char *source_name(const char *const *paths, size_t index);

/* "-" is standard input. The list ends with NULL. */
bool study_read(struct study *study, const char *const *paths, const struct import_options *options,
                GError **error);
