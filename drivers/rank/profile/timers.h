/* Where the time of one process goes, as running totals. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* A cheap clock. Asking the system for the time twice would be half of what an MPI call may cost.
 */
void ticks_start(void);
int64_t ticks_now(void);

/* The length of a tick, as measured since the start. */
double ticks_nanoseconds(void);

/* In nanoseconds. All other times here are ticks. */
struct totals {
    int64_t span;
    int64_t mpi_outside, mpi_inside; /* while any thread was in MPI, outside and inside regions */
    int64_t regions;                 /* the length of the outermost parallel regions */
    int64_t teams;                   /* the same, each times its number of threads */
    int64_t useful;                  /* what those threads spent neither waiting nor in MPI */
    int64_t threads;                 /* of the largest team; 0 if there was no region */
    int64_t repetitions; /* that the totals are made of; 0 if they cover the whole span */
    int64_t is_obscure;  /* OpenMP was used in a way that these totals cannot hold */
};

/* Starts the span, or starts it again. Unless `is_mpi_concurrent`, one thread is in MPI at a time.
 */
void timers_start(bool is_mpi_concurrent);
struct totals timers_read(void);
void timers_set_obscure(void);

/* Once a repetition has been marked, only repetitions count. True at the start of the first. */
bool timers_mark_repetition(bool is_running);
bool timers_are_running(void);

/* Adds to a total that only threads in MPI touch, and returns what it was. */
int64_t timers_add(_Atomic int64_t *total, int64_t amount);

struct mpi_visit {
    int64_t start;
    bool was_working;
};

struct mpi_visit timers_enter_mpi(void);
int64_t timers_leave_mpi(struct mpi_visit visit); /* returns the length of the visit */

/* For the thread that meets a parallel region. A region inside another counts as the work of that
 * thread: then the first returns false, and the second is not called. */
bool timers_open_region(void);
void timers_close_region(void);

/* For each thread as it starts on a region. */
void timers_join_team(bool is_outermost, int64_t threads);

/* Says whether the calling thread works or waits from now on, and returns what it did before. */
bool timers_set_working(bool is_working);

/* Takes back the calling thread's work since `start`, which turned out to be a wait. */
void timers_waited_since(int64_t start);
