/* A user's program as the child of a wrapper that stays out of its way: signals reach the program,
 * and the wrapper ends as the program did. */
#pragma once

#include <glib.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/resource.h>

struct child {
    const char *name;
    pid_t id;

    /* What it tells its parent, in memory that they share until the program replaces it. */
    struct child_departure {
        int64_t time; /* from clock_nanoseconds, after the fork */
        int error_number;
    } * departure;

    int signals;   /* a signalfd */
    sigset_t mask; /* as it was before */

    /* Once it has ended. */
    int status;
    struct rusage usage;
};

/* Signals are blocked from here to child_finish. */
bool child_start(struct child *child, char **command, GError **error);

/* Whether it has ended. Also returns when `file` can be read, after so many milliseconds, and after
 * passing on a signal. Either number may be -1. */
bool child_await(struct child *child, int file, int milliseconds);

/* Fails if the program could not be run. */
bool child_finish(struct child *child, GError **error);

/* The exit code for a wait status. For a signal, this process ends by the same one. */
int child_pass_on(int status);
