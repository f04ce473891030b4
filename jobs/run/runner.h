/* Launches points, round by round, until each has what it needs. */
#pragma once

#include "jobs/allocation/allocation.h"
#include "jobs/run/race.h"
#include "jobs/store/manifests.h"

struct runner_setup {
    struct folder *folder;
    struct manifests *manifests;
    const struct allocation *allocation;
    const struct run *run;
    /* Ends a point's rounds when it has no more use for them, and leaves it to the caller to tell
     * of failures. NULL in a sweep. */
    const struct race *race;
};

/* The points are the folder's own. A failed point does not stop it, and is no error here: errors
 * are what ends it early, such as a signal, the time limit, a full disk or a changed program.
 * Points that another command holds are waited for, though only briefly in a job, whose nodes would
 * idle. */
bool runner_run(const struct runner_setup *setup, const GPtrArray *points, GError **error);

/* Fails if one of the points needs a round under a label that holds times of the old clock. */
bool runner_check_clock(const struct results *results, const GPtrArray *points, GError **error);

/* Fills in the machine that will run the points, as provenance_of_machine does. */
bool runner_find_machine(struct run *run, const struct allocation *allocation, GError **error);
