/* What finishes a study that its jobs have left unfinished. */
#pragma once

#include "jobs/status/status.h"

/* Prints the command for those of the entries that no job or run will see to, with a longer time
 * if they need one. */
void advice_print(const struct results *results, const GArray *entries, FILE *out);

/* The same at the end of a job, which knows what was asked of it. */
void advice_print_in_job(const struct results *results, const GArray *entries,
                         const struct run *request, FILE *out);
