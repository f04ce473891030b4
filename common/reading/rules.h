/* A point's rules for reading a launch: each `extract.` key, with the keys that bear on it. A
 * launch notes by which rule it was read, so that only what has been edited is read again. */
#pragma once

#include "common/keys.h"
#include "common/model/launch.h"
#include "common/reading/evidence.h"

/* From the NAME of each extract to a digest of its rule. */
struct record *rules_of(const struct keys *keys);

bool rules_have_read(const struct record *rules, const struct launch *launch);

/* Reads a launch by the rules that have not yet done so, and takes out what others found. `outputs`
 * is NULL if they are lost. */
void rules_read(const struct record *rules, const struct keys *keys, const GArray *outputs,
                struct launch *launch);

/* The same for a point's launches from before Shoal kept their output, which are in order. They
 * keep a value only while its rule stands. */
void rules_sift_older(const struct keys *keys, const GPtrArray *launches);

/* Whether a key is part of the rule for this metric; with NULL, for any. */
bool rules_include(const char *key, const char *metric);
