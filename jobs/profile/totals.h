/* The totals that the preloaded library leaves of a launch. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Times are seconds. drivers/rank/profile/timers.h says what each is. */
struct profile_rank {
    double span, mpi_outside, mpi_inside, regions, teams, useful, other_cpu, other_mpi;
    uint64_t threads, repetitions;
    bool is_controlled, is_obscure;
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

/* Of its longest rank. */
double profiled_span(const struct profiled_program *program);

/* Of its largest team; 0 without OpenMP. */
uint64_t profiled_threads(const struct profiled_program *program);

static inline struct profile_rank *profiled_rank(const struct profiled_program *program,
                                                 guint rank) {
    return &g_array_index(program->ranks, struct profile_rank, rank);
}
