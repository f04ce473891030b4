/* The record folder of one launch, in which each rank leaves a report, as there is no MPI. */
#pragma once

#include "common/record.h"

/* Writes this rank's file, whole or not at all. */
bool reports_write(const char *folder, uint32_t local_rank, const struct record *report,
                   GError **error);

/* Whether this rank has a file already. */
bool reports_exist(const char *folder, uint32_t local_rank);

/* The reports of this node's ranks, once each has one that holds `key`. */
GPtrArray *reports_await(const char *folder, uint32_t local_size, const char *key, GError **error);

/* The reports of all ranks, in order; fails unless each has said where it is, once. */
GPtrArray *reports_collect(const char *folder, uint64_t ranks, GError **error);
