/* Makes sure that nothing a sweep starts outlives it, however it ends.
 *
 * The command splits in two. The half that the user sees only passes signals on. The half that
 * works is in a session of its own, adopts every orphan below it, and is told when the first half
 * dies. So even kill -9 of either one leaves the other to clear up, and kill -9 of both leaves the
 * supervisor (supervisor.h). A half that works and has not stopped ten seconds after SIGINT,
 * SIGTERM or the other's death is killed. */
#pragma once

#include <glib.h>
#include <signal.h>
#include <stdbool.h>

/* True in the half that works. In the other, false once that one has ended, with its exit code;
 * guard_stop_is_asked then tells whether it was asked to. */
bool guard_split(int *exit_code);

/* Whether this is a half that works. */
bool guard_is_on(void);

/* The signals that ask for a stop. The half that works keeps them blocked and never takes them, so
 * a request stays pending, for anyone to see, until the process ends. */
sigset_t guard_stop_signals(void);
bool guard_stop_is_asked(void);

/* Sleeps, but no longer than until a stop is asked, and returns whether one is. */
bool guard_pause(double seconds);

/* Under a guard: forks a further worker, which is under a guard of its own. The second function
 * asks that to stop, and makes sure that it does. */
pid_t guard_fork(void);
void guard_end(pid_t worker);
