/* Makes launches of logs that the user has. */
#pragma once

#include "jobs/store/recorder.h"

struct log_tally {
    guint added, known;
};

/* Adds a launch to the point for each of its logs that it does not have yet. `logs` holds struct
 * log_file. */
bool logs_add(struct recorder *recorder, struct point *point, const GPtrArray *logs,
              struct log_tally *tally, GError **error);

/* Whether a point has a launch of the file with this absolute path, as it is or when it was
 * shorter. */
bool logs_hold(const struct point *point, const char *path);
