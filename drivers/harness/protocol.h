/* --resolve, by which `shoal` has a driver complete or refuse points without running them. */
#pragma once

#include "drivers/harness/workload.h"

/* Answers each point on standard input with a line on standard output. */
bool protocol_resolve_all(const struct hosted_workload *workload, bool here, GError **error);
