/* Learns whether the copies of a user's program form one MPI run. Under the launcher of another MPI
 * each may be a world of one rank, and end well. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Has each traced process of the program that starts MPI note its number of ranks, in a file whose
 * path starts with `stem`. */
void world_watch(const char *stem);

/* Reads those files afterwards, since a rank that is cut may be killed before it can. Fails if a
 * rank started MPI, but never with so many ranks. Sets `is_seen` if one had them. */
bool world_check(const char *folder, uint64_t ranks, bool *is_seen, GError **error);
