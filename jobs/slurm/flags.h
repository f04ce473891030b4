/* The flags for sbatch that a user gives in `options`. */
#pragma once

#include "common/record.h"

/* Those that bear on a plan, by their long names, however they were spelled; one without a value is
 * "". Refuses the flags that Shoal must set itself. */
struct record *sbatch_flags_parse(const char *text, GError **error);
