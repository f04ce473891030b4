/* The entries that say where a launch runs, and what starts its ranks. */
#pragma once

#include "common/model/run.h"
#include "jobs/manifest/manifest.h"

/* Adds the CPU, the partition and the constraint, as far as the run knows
 * them. `label` is what the point's label is bound to, or NULL. */
void site_add_settings(struct manifest *manifest, const struct run *run,
                       const struct manifest *label);

/* Adds the setting `launcher`, and the launcher that was found by it. Either may be NULL. */
void site_add_launcher(struct manifest *manifest, const char *setting, const char *launcher,
                       const struct point *point, const struct manifest *label);

/* Adds the MPI that an environment gives to the manifest's programs, if the point has ranks. */
void site_add_mpi(struct manifest *manifest, const struct point *point,
                  const char *const *environment);
