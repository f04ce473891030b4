/* The launch's one file, which $SHOAL_PROFILE names and jobs/profile/totals.c reads. Each line
 * is a CSV row of name=value cells, and `event` says what it is:
 *
 *   start    a process began to use MPI or OpenMP, so a `program` is due
 *   blind    MPI could not be timed, for a `cause`
 *   program  one has ended; its `rank` and `site` lines follow, and then `end`
 */
#pragma once

#include "drivers/rank/profile/sites.h"
#include "drivers/rank/profile/timers.h"

#include <stddef.h>

struct program_totals {
    size_t ranks;
    const struct totals *totals;  /* of each rank */
    const struct sites *sites;    /* may be NULL */
    const char *const *functions; /* the names of MPI's, by number; NULL without MPI */
};

/* Whether a profile is asked of this process. If not, the library only passes calls on. */
bool output_is_wanted(void);

/* How many seconds a rank may wait at the end for the others to hand in their totals. */
int64_t output_timeout(void);

/* The process uses OpenMP. Without MPI, its totals are written when it exits. */
void output_start_openmp(void);

/* The process is a rank, and from now on writes nothing unless it is told to. */
void output_start_mpi(bool is_first_rank);
void output_blind(const char *cause);
void output_program(const struct program_totals *program);
