/* Calls to SLURM's commands, and the forms in which they write. */
#pragma once

#include "common/record.h"

bool slurm_is_installed(void);

/* The lines that a command prints. Settings of ours that would change its meaning or its format are
 * kept from it. A failure is `unfinished`, since it may pass. `cluster` is NULL for the usual one.
 */
char **slurm_call(const char *cluster, const char *const *arguments, GError **error);

/* The error for a command that exited with 0, but printed `lines` and not what it was asked for. */
bool slurm_unclear(const char *command, char *const *lines, GError **error);

/* `scontrol show KIND [NAME]`, as a record for each partition, node or reservation. There is at
 * least one, and each has all the `needed` fields, the first of which starts its line. */
GPtrArray *slurm_show(const char *cluster, const char *kind, const char *name,
                      const char *const *needed, GError **error);

/* This user's jobs and array tasks, each as a GStrv. `fields` are letters of squeue's --format, of
 * which the first is i. */
GPtrArray *slurm_list_jobs(const char *cluster, const char *fields, GError **error);

/* The seconds in a time limit such as 30, 10:00, 1:30:00 or 2-12; infinite for UNLIMITED. */
bool slurm_parse_time(const char *text, double *seconds);

/* Rounded up to minutes, as SLURM would: 01:30:00, 2-12:00:00. */
char *slurm_format_time(double seconds);

/* The job id among what `sbatch --parsable` and the site's notices print. NULL if there is
 * none, or more than one number could be it. */
char *slurm_find_job_id(char *const *lines);
