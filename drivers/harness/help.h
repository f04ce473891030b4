/* A driver's --help. */
#pragma once

#include "drivers/harness/workload.h"

/* A second form of the command line. */
struct help_form {
    const char *usage, *example; /* arguments */
    const char *summary;
    const struct option_spec *keys; /* which only this form takes */
};

/* `program` is the driver as it was started. `form` may be NULL. */
void help_print(const struct hosted_workload *workload, const char *program,
                const struct help_form *form);
