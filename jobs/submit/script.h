/* The batch scripts that `shoal submit` writes. */
#pragma once

#include "jobs/submit/pack.h"

/* `folder` is absolute, and `name` the script's, as in submission.h. */
char *script_for_job(const char *folder, const char *name, const struct job *job,
                     const struct partition *partition);
char *script_for_report(const char *folder, const char *name, const struct partition *partition);
