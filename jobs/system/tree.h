/* The descendants of a process. */
#pragma once

#include <stddef.h>
#include <sys/types.h>

/* Signals every living descendant, not `root` itself, and returns how many there were. */
size_t tree_signal(pid_t root, int signal);

/* Kills and reaps all descendants of this process, which should be a subreaper: then not even a
 * daemon can leave the tree. */
void tree_clear(void);
