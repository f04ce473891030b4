/* Learns whether the copies of a user's program form one MPI run. Under the launcher of another MPI
 * each may be a world of one rank, and end well. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Has each traced process of the program that starts MPI note its number of ranks in the file at
 * `path`.
 */
void world_watch(const char *path);

/* Fails if MPI was started, but never with so many ranks. Sets `is_seen` if it had them. */
bool world_check(const char *path, uint64_t ranks, bool *is_seen, GError **error);
