/* A driver as a workload: a program with Shoal's harness, known only by its command line. */
#pragma once

#include "jobs/workloads/workload.h"

extern const struct workload driver_workload;

/* The program shoal-WORKLOAD beside this one. */
char *driver_path(const char *workload);

/* The descriptions of all such programs. */
GPtrArray *driver_describe_installed(void);
