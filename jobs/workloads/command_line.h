/* `command`, `build` and `prepare` as the words of a process. `places` may be NULL. */
#pragma once

#include "common/record.h"

/* The command that a key holds, split into words and then filled in. */
char **command_line_words(const char *key, const struct record *values, const struct record *places,
                          GError **error);

/* An array of such commands: && parts those of `build` and of `prepare`. */
GPtrArray *command_line_steps(const char *key, const struct record *values,
                              const struct record *places, GError **error);
