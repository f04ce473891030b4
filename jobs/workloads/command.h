/* The user's own program as a workload: its keys, and the command line of a point. */
#pragma once

#include "common/model/description.h"
#include "common/model/point.h"

#define COMMAND_WORKLOAD "command"

/* Among a point's values: where `workdir` leads, as an absolute path. It is no part of the point's
 * identity, so that a study can be moved. */
#define COMMAND_FOLDER "folder"

struct description *command_describe(void);

bool command_is(const struct experiment *experiment);

/* The key that a name in a placeholder or in `methods` stands for: param.NAME before NAME. */
char *command_key(const struct record *values, const char *name);

/* Checks the value of one key against a point's other values. */
bool command_check(const char *key, const struct record *values, GError **error);

/* The command, split into words and then filled in. `launch` gives launch_dir and round; where it
 * is NULL, those are empty. */
char **command_words(const struct record *values, const struct record *launch, GError **error);
