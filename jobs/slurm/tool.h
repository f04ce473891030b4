/* Calls to SLURM's commands, and the forms in which they write. */
#pragma once

#include <glib.h>
#include <stdbool.h>

bool slurm_is_installed(void);

/* The lines that a command prints. Settings of ours that would change its meaning or its format are
 * kept from it. A failure is `unfinished`, since it may pass. */
char **slurm_call(const char *const *arguments, GError **error);

/* The seconds in a time limit such as 30, 10:00, 1:30:00 or 2-12; infinite for UNLIMITED. */
bool slurm_parse_time(const char *text, double *seconds);

/* Rounded up to minutes, as SLURM would: 01:30:00, 2-12:00:00. */
char *slurm_format_time(double seconds);

/* The job id among what `sbatch --parsable` and the site's notices print, or NULL. */
char *slurm_find_job_id(char *const *lines);
