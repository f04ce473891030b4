/* The SLURM job that we are running in. */
#pragma once

#include "jobs/launch/allocation.h"
#include "jobs/plan/site.h"

/* Asks SLURM once. What it does not answer is reported, and left unknown. */
struct allocation allocation_current(void);

/* The same, and what a sweep is planned for: the allocation, or outside SLURM this machine. A plan
 * cannot do without an answer. */
bool allocation_with_site(struct allocation *allocation, struct site *site, GError **error);
