/* Reads the file that the preloaded library leaves. drivers/rank/profile/output.h has its format.
 */
#pragma once

#include "common/record.h"

/* Times are seconds. drivers/rank/profile/timers.h says what each is. */
struct profile_rank {
    double span, mpi_outside, mpi_inside, regions, teams, useful;
    uint64_t threads, repetitions;
    bool is_obscure;
};

/* Summed over the ranks. */
struct profile_site {
    const char *function, *object; /* interned; the object is NULL if the place is unknown */
    uint64_t address;
    double calls, seconds, bytes;
};

/* One program, from its start to its end. */
struct profile_run {
    const char *program; /* interned */
    bool has_mpi;
    GArray *ranks;   /* struct profile_rank; never empty */
    GArray *sites;   /* struct profile_site */
    uint32_t others; /* further programs of the launch that were as parallel, and shorter */
};

/* The program that the launch was about: one with MPI before one with OpenMP before any other, and
 * then the longest. Fails, with the reason for a user, if that one went unseen. */
struct profile_run *profile_file_read(const char *path, GError **error);
void profile_run_destroy(struct profile_run *run);

typedef struct profile_run ProfileRun;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProfileRun, profile_run_destroy)

/* Of its longest rank. */
double profile_run_span(const struct profile_run *run);

/* Of its largest team; 0 without OpenMP. */
uint64_t profile_run_threads(const struct profile_run *run);
