/* The files that `from` names, of which only what the launch itself wrote may be read. */
#pragma once

#include "jobs/workloads/workload.h"

/* Notes how those that are there already stand, just before the launch. */
bool result_files_note(const struct keys *keys, struct invocation *invocation, GError **error);

/* What the launch wrote or appended to the files that this key names, with out.9 before out.10.
 * Fails if that is nothing. */
GString *result_files_read(const char *pattern, const struct keys *keys,
                           const struct invocation *invocation, GError **error);

/* The same while the launch still runs: only whole lines, and never NULL. */
GString *result_files_peek(const char *pattern, const struct keys *keys,
                           const struct invocation *invocation);
