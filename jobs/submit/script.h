/* The text of the scripts that sbatch gets. */
#pragma once

#include "jobs/submit/pack.h"

/* `name` is the script's, as in submission.h. */
char *script_for_job(const char *folder, const char *name, const struct packed_job *job,
                     const struct partition *partition);
char *script_for_report(const char *folder, const char *name, const struct partition *partition);
