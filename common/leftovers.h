/* The processes that a command leaves behind when it ends. Whoever started the command must be a
 * subreaper, which makes them its children, and must have SIGCHLD blocked. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* Of the work among them. It holds no pointer, so it can be sent to another process. */
struct leftovers {
    double seconds; /* from the command's end to that of the last */
    double cpu_seconds;
    uint64_t peak_memory; /* bytes */
    char fault[512];      /* why the launch must fail; else empty */
};

/* The pid_t of each child of this process, running or ended. */
GArray *leftovers_children(void);

/* To be called as soon as the command is reaped. Work gets a moment to end and counts as the
 * command's; if it needs longer, that is a fault. Known helpers of real programs count for nothing.
 * In the end all are killed, but for the children in `spared`, which may be NULL. */
struct leftovers leftovers_await(double command_seconds, const GArray *spared);
