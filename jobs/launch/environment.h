/* The environment that a list of modules gives, and the launcher that works in it. Each is worked
 * out once, when a point first needs it, and so is each failure. */
#pragma once

#include "common/model/point.h"
#include "jobs/allocation/launcher.h"
#include "jobs/workloads/placeholders.h"

struct environments;

struct environments *environments_create(const struct allocation *allocation,
                                         const char *launcher_setting);
void environments_destroy(struct environments *environments);

typedef struct environments Environments;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Environments, environments_destroy)

/* With the point's modules loaded. */
const char *const *environments_of_modules(struct environments *environments,
                                           const struct point *point, GError **error);

/* A copy of that, with its threads and its env keys set too. */
char **environments_of_point(struct environments *environments, const struct point *point,
                             const struct places *places, GError **error);

const struct launcher *environments_launcher(struct environments *environments,
                                             const struct point *point, GError **error);

/* For a user's MPI program. The launcher was tried with Shoal's MPI; under it, a program of another
 * MPI may run as separate copies, so such a one must prove its ranks with extract.ranks. This saves
 * a launch where the libraries' names differ; shoal-place finds the other cases. */
bool environments_check_mpi(struct environments *environments, const struct point *point,
                            const char *program, const char *const *environment, GError **error);
