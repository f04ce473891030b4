/* The environment that a list of modules gives, and the launcher that works in it. Each is worked
 * out once, when a point first needs it, and so is each failure. */
#pragma once

#include "common/point.h"
#include "jobs/launcher.h"

struct toolsets;

struct toolsets *toolsets_create(const struct allocation *allocation, const char *launcher_setting);
void toolsets_destroy(struct toolsets *toolsets);

typedef struct toolsets Toolsets;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Toolsets, toolsets_destroy)

/* The point's own: with its modules loaded and its env keys set. */
char **toolsets_environment(struct toolsets *toolsets, const struct point *point, GError **error);

const struct launcher *toolsets_launcher(struct toolsets *toolsets, const struct point *point,
                                         GError **error);

/* For a user's MPI program. The launcher was tried with Shoal's MPI; under it, a program of another
 * MPI may run as separate copies, so such a one must prove its ranks with extract.ranks. */
bool toolsets_check_mpi(struct toolsets *toolsets, const struct point *point, const char *program,
                        const char *const *environment, GError **error);
