/* From the totals that the preloaded library leaves to a launch's observations. */
#pragma once

#include "common/keys.h"
#include "common/model/launch.h"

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
struct profiled_program {
    const char *name; /* interned */
    bool has_mpi;
    GArray *ranks;   /* struct profile_rank; never empty */
    GArray *sites;   /* struct profile_site */
    uint32_t others; /* further programs of the launch that were as parallel, and shorter */
};

/* Reads the file that the library leaves; drivers/rank/profile/output.h has its format. Gives the
 * program that the launch was about: one with MPI before one with OpenMP before any other, and
 * then the longest. Fails, with the reason for a user, if that one went unseen. */
struct profiled_program *profile_file_read(const char *path, GError **error);
void profiled_program_destroy(struct profiled_program *program);

typedef struct profiled_program ProfiledProgram;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProfiledProgram, profiled_program_destroy)

/* However many ranks and call sites a program has, a launch stores only this many groups of ranks,
 * and this many sites and one more for each function. */
enum { PROFILE_RANK_GROUPS = 64, PROFILE_SITES = 200 };

/* Observes what can be said of a program at the point with these keys. The launch's note tells what
 * cannot. */
void profile_observe(const struct profiled_program *program, const struct keys *keys,
                     struct launch *launch);
