/* The pattern of `shoal import`, such as logs/n{nodes}-{round}.out. It may hold * and ? too. */
#pragma once

#include "common/record.h"

/* A file that matches. */
struct log_file {
    char *path;
    struct record *values; /* what each placeholder stands for in its path */
};

/* The names of a pattern's placeholders, in lower case and each once. */
char **log_pattern_names(const char *pattern);

/* An array of struct log_file, with n9 before n10. The placeholders that `counts` names match only
 * a whole number, and the others any part of a name. */
GArray *log_pattern_find(const char *pattern, const char *const *counts, GError **error);
