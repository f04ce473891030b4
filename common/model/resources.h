/* How a processor count becomes ranks and threads. */
#pragma once

#include "common/record.h"

/* The values are bit sets: hybrid is ranks and threads. */
enum parallel { PARALLEL_SERIAL, PARALLEL_THREADS, PARALLEL_RANKS, PARALLEL_HYBRID };

/* "serial", "openmp", "mpi", "hybrid": the values of the `parallel` column. */
const char *parallel_name(enum parallel parallel);
bool parallel_from_name(const char *name, enum parallel *parallel);

/* Completes `cores`, `ranks`, `threads` and `parallel` from whichever counts are set. A count that
 * this kind of program has no use for becomes 1. Fails if they do not divide or disagree. */
bool resources_resolve(struct record *values, enum parallel parallel, GError **error);

/* The threads of each rank that resources_resolve would settle on. */
uint64_t resources_threads(const struct record *values, enum parallel parallel);

/* The kind of a resolved point. */
enum parallel resources_parallel(const struct record *values);
