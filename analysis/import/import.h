/* Reads results folders and CSV files into a study. */
#pragma once

#include "analysis/study.h"
#include "common/results/results.h"

enum { IMPORT_MOST_ROWS = 10000000 };

/* What a user may say of a CSV file. The lists end with NULL, and may be NULL. */
struct import_options {
    char **columns; /* "seconds=time": Shoal's name, then the file's */
    char **keys, **metrics, **ignored;
    char decimal; /* '.' or ','; 0 works it out */
};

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
