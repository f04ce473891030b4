/* Finds out where a run's results come from. Each function fills a part of the run. */
#pragma once

#include "common/model/run.h"
#include "jobs/allocation/allocation.h"

/* What the user asked for. `sweep_folder` is where the sweep's file lies. */
void provenance_of_request(struct run *run, const char *command, const char *sweep_folder);

/* The machine that we are on. */
void provenance_of_machine(struct run *run);

/* Shoal's build, the time, the job if there is one, and the id. */
void provenance_start_run(struct run *run, const struct allocation *allocation);

/* The time in UTC, as in ISO 8601; interned. */
const char *provenance_now(void);
