/* What the `extract.` keys find in a program's output. */
#pragma once

#include "common/model/point.h"
#include "jobs/system/process.h"

/* NAME for the key extract.NAME; else NULL. */
const char *extract_name(const char *key);

/* Whether that name becomes a column of its own. */
bool extract_is_metric(const char *name);

/* Checks the name and the regex of one such key. */
bool extract_check(const char *key, const struct record *values, GError **error);

/* Fills a launch from a program that ended well. Fails if anything asked for is not there. */
bool extract_launch(const struct record *values, const struct process *process,
                    struct launch *launch, GError **error);
