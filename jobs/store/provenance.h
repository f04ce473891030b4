/* Where results come from: the keys of a run in common/results/contents.h. */
#pragma once

#include "common/record.h"

/* What the user asked for: command, directory, sweep and sweep_commit. `sweep` is the kept copy,
 * and `sweep_folder` where the original lies. */
struct record *provenance_of_request(const char *command, const char *sweep,
                                     const char *sweep_folder);

/* The machine that we are on: host, cpu, topology, governor and system. */
struct record *provenance_of_machine(void);

/* Adds the build, the time, the job if there is one, and a name that no other run has. */
void provenance_start_run(struct record *run);

/* The time in UTC, as in ISO 8601. */
char *provenance_now(void);
