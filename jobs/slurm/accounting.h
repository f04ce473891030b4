/* The limits of a job's QOS and account. SLURM may accept a job above them, and never start it. */
#pragma once

#include "jobs/slurm/settings.h"

/* Writes them into a partition as scontrol shows it, as if they were its own MaxTime, MinNodes,
 * MaxNodes and MaxCPUsPerNode, and adds MaxCPUs and MaxGPUs. It says what it changes. If the
 * accounting database does not answer, it says that, and changes nothing. */
void accounting_limit_partition(struct record *partition, const struct record *config,
                                const struct slurm_settings *settings);
