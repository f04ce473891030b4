/* How a processor count becomes ranks and threads. */
#pragma once

#include "common/keys.h"

/* "serial", "openmp", "mpi", "hybrid": the values of the `parallel` column. */
const char *parallel_name(enum parallel parallel);
bool parallel_from_name(const char *name, enum parallel *parallel);

/* Completes `cores`, `ranks`, `threads` and `parallel` from whichever counts are set. A count that
 * this kind of program has no use for becomes 1. Fails if they do not divide or disagree. */
bool resources_resolve(struct keys *keys, enum parallel parallel, GError **error);

/* Sets the counts that are not set to 1, for checks that come before a point has its own. */
void resources_assume_one(struct keys *keys);

/* The threads of each rank that resources_resolve would settle on. */
uint64_t resources_threads(const struct keys *keys, enum parallel parallel);

/* Whether a row of launch_keys is one that `shoal` passes on to shoal-place. */
bool key_is_for_place(const struct option_spec *key);
