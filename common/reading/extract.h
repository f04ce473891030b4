/* What the `extract.` keys find in a program's output. */
#pragma once

#include "common/keys.h"
#include "common/model/launch.h"
#include "common/reading/evidence.h"

/* Among a launch's notes. */
#define STDERR_NOTE "stderr_note"

/* Whether the NAME of extract.NAME is a metric, and not the checksum or the count of ranks. */
bool extract_is_metric(const char *name);

/* Adds what extract.NAME finds to a launch that has a repetition. It depends on nothing but the
 * keys, whether the launch was cut, and the texts, which are stdout and stderr, or else what `from`
 * names and NULL. Sets the error unless it has found a value. */
enum extraction_result extract_from(const struct keys *keys, const char *name,
                                    const struct output *first, const struct output *second,
                                    struct launch *launch, GError **error);

/* The seconds of each match of extract.seconds, as doubles; NULL if one is no time. `ends` gets the
 * place in the text where each ends, as size_t. */
GArray *extract_steps(const struct keys *keys, const GString *text, GArray *ends);
