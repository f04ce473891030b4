/* What a driver answers without running anything: --describe, --help and --resolve. */
#pragma once

#include "drivers/harness/harness.h"

struct description *protocol_describe(const struct workload *workload);
void protocol_print_help(const struct workload *workload, const struct description *description);

/* Completes a point whose counts are set. With `here`, also asks whether this machine can run it.
 */
bool protocol_resolve(const struct workload *workload, struct record *values, bool here,
                      double *memory, GError **error);

/* Answers each point on standard input with a line on standard output. */
bool protocol_resolve_all(const struct workload *workload, const struct description *description,
                          bool here, GError **error);
