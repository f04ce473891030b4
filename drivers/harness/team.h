/* The threads of one rank of a driver: their binding, and the probes that kernels call. */
#pragma once

#include "drivers/harness/shipped.h"
#include "drivers/rank/placement.h"

/* The CPUs that the process was given, if OpenMP has already moved its first thread to one of
 * them, as OMP_PROC_BIND and OMP_PLACES make it do before `main`. Otherwise NULL. */
hwloc_bitmap_t team_openmp_cpus(void);

/* Gets from OpenMP exactly so many threads, which later parallel regions reuse. A kernel would hang
 * if one were missing. */
bool team_start_openmp(uint32_t threads, GError **error);

struct team;

/* Starts OpenMP's threads and binds them. Threads that a kernel starts by other means are bound
 * when they first call the probe. Borrows the binding. */
struct team *team_create(struct binding *binding, uint32_t threads, GError **error);
void team_destroy(struct team *team);

typedef struct team Team;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Team, team_destroy)

/* Frees the cores of OpenMP's idle threads, which may otherwise spin for ever. */
void team_dismiss(void);

/* The probe for the repetitions to come; one that takes phase times is not for timed ones. */
struct shoal_probe *team_probe(struct team *team, bool with_phases);

/* Fails if the kernel has run more threads than it was asked to. */
bool team_check(const struct team *team, GError **error);

/* Adds this rank's phase times to its readings, sums up those of a node, and concludes from all. */
void team_report_phases(const struct team *team, struct record *readings);
void team_sum_up_phases(const GPtrArray *node, struct sums *sums);
void team_conclude_phases(const struct sums *sums, struct record *columns);
