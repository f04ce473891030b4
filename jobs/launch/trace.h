/* The trace of a process that stays on this node and is no launch's program, such as `prepare` or a
 * build. What it starts counts as if it had been read. */
#pragma once

#include <glib.h>

/* Takes an environment, and returns it with the trace on. `folders` is as TRACE_FOLDERS. */
char **trace_start_here(char **environment, const char *folders);

/* Adds the entries since then. */
void trace_collect_here(GString *trace);

/* The folders whose files count for a launch: the sweep's, its `workdir`, and those of its
 * programs. */
struct attempt;
char *trace_folders_of(const struct attempt *attempt);
void trace_add_folder(GString *folders, const char *folder);
