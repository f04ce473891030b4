/* The folder in which a launch's ranks leave their reports: one file for each node. Its first rank
 * writes where all of them are bound, and each adds a line when its program has ended. */
#pragma once

#include "drivers/rank/report.h"

/* Fails if this node has a file already. */
bool records_begin(const char *folder, const GPtrArray *node, GError **error);
bool records_finish(const char *folder, const struct rank_report *own, GError **error);

/* Calls `take` with the latest reports of each node, in the order of their first ranks. Fails
 * unless each of so many ranks has said where it is, once. */
bool records_read(const char *folder, uint64_t ranks,
                  void (*take)(const GPtrArray *node, void *context), void *context,
                  GError **error);
