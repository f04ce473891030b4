/* `command`, `build` and `prepare` as the words of a process. `places` may be NULL. */
#pragma once

#include "jobs/workloads/placeholders.h"

/* One command, split into words and then filled in. */
char **command_line_words(const char *line, const struct keys *keys, const struct places *places,
                          GError **error);

/* An array of such commands: && parts those of `build` and of `prepare`. */
GPtrArray *command_line_steps(const char *line, const struct keys *keys,
                              const struct places *places, GError **error);
