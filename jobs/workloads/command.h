/* The user's own program as a workload. */
#pragma once

#include "jobs/workloads/workload.h"

#define COMMAND_WORKLOAD "command"

extern const struct workload command_workload;
