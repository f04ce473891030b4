/* Hands a script to SLURM. */
#pragma once

#include <glib.h>

/* Submits a script of a results folder, says so, and returns the job's id. `after` is a dependency,
 * or NULL. */
char *sbatch_submit(const char *folder, const char *script, const char *after, GError **error);
