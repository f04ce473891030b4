/* A driver's command line: from its arguments to the rows of one launch. */
#pragma once

#include "drivers/harness/help.h"

/* What shoal_main does once it has the workload. `form` is a further one for --help, or NULL. */
int command_line_main(const struct hosted_workload *workload, const struct help_form *form,
                      int argc, char **argv);

/* Prints an error under the name of the workload, and returns its exit code. */
int command_line_report(const char *workload, GError **error);
