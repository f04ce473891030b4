/* Jobs of jobs/sweep.sbatch that have left no trace in their results folder yet. */
#pragma once

#include "jobs/slurm/queue.h"

/* Adds to `queue` those whose arguments lead to `folder`, which need not exist. Jobs whose
 * arguments SLURM does not show are named on stderr and left out. */
bool batch_add_jobs(GArray *queue, const char *folder, GError **error);
