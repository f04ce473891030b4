/* Where the time of one process goes, as running totals. */
#pragma once

#include "drivers/rank/profile/ticks.h"

#include <stdatomic.h>
#include <stdbool.h>

/* In nanoseconds. All other times here are ticks. The known threads are the main one, the one that
 * started MPI, and those of OpenMP. */
struct totals {
    int64_t span;
    int64_t mpi_outside, mpi_inside; /* while a known thread was in MPI, outside and in regions */
    int64_t regions;                 /* the length of the outermost parallel regions */
    int64_t teams;                   /* the same, each times its number of threads */
    int64_t useful;                  /* what those threads spent neither waiting nor in MPI */
    int64_t other_cpu, other_mpi;    /* all other threads' CPU time, and their time in MPI */
    int64_t threads;                 /* of the largest team; 0 if there was no region */
    int64_t repetitions;   /* that the totals are made of; 0 if they cover the whole span */
    int64_t is_controlled; /* the program has called MPI_Pcontrol */
    int64_t is_obscure;    /* OpenMP was used in a way that these totals cannot hold */
};

/* For the main thread, as the process starts. */
void timers_begin(void);

/* For the thread that has started MPI: the span starts again. Unless `is_mpi_concurrent`, one
 * thread is in MPI at a time. */
void timers_start(bool is_mpi_concurrent);

/* Ends the span. */
struct totals timers_finish(void);
void timers_set_obscure(void);

/* Once a repetition has been marked, only repetitions count. */
void timers_mark_repetition(bool is_running);

/* MPI_Pcontrol. If a program's first call turns the profile on, the span starts there. */
void timers_control(bool is_on);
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
 * thread: then the first returns false, and the second is not called. `place` is like a return
 * address. */
bool timers_open_region(const void *place);
void timers_close_region(void);

/* For each thread as it starts on a region. */
void timers_join_team(bool is_outermost, int64_t threads);

/* Says whether the calling thread works or waits from now on, and returns what it did before. */
bool timers_set_working(bool is_working);

/* Takes back the calling thread's work since `start`, which turned out to be a wait. */
void timers_waited_since(int64_t start);
