/* Launches points, round by round, until each has what it needs. */
#pragma once

#include "jobs/allocation/allocation.h"
#include "jobs/run/race.h"
#include "jobs/store/fingerprints.h"

struct run {
    struct folder *folder;
    struct fingerprints *fingerprints;
    const struct allocation *allocation;
    const char *launcher; /* the setting */
    const struct record *provenance;
};

/* The points are the folder's own. A failed point does not stop it, and is no error here: errors
 * are what ends it early, such as a signal, the time limit, a full disk or a changed program.
 * Points that another command holds are waited for, though only briefly in a job, whose nodes would
 * idle. */
bool runner_run(const struct run *run, const GPtrArray *points, GError **error);

/* The same, but it ends a point's rounds when the race has no more use for them, and leaves it to
 * the caller to tell of failures. */
bool runner_race(const struct run *run, const GPtrArray *points, const struct race *race,
                 GError **error);

/* The machine that will run the points, as in provenance_of_machine. */
struct record *runner_machine(const struct allocation *allocation, GError **error);
