/* Builds the user's program. Each build has a folder in the results, builds/NAME, and beside that
 * its log and a file that says how it ended. Launches never build: they only look at that file. */
#pragma once

#include "jobs/launch/environment.h"
#include "jobs/store/folder.h"

/* One of the points for each different build that they need. */
GPtrArray *builds_of(const GPtrArray *points, const char *results);

/* Runs those builds, one after the other, and says so on stderr. One that fails is no error here:
 * it fails the launches of its points. Errors are a request to stop, a folder that cannot be
 * written, or a build that has changed a measured program, which is then put back. The points need
 * not be the folder's own. Call it under a guard (jobs/system/guard.h). */
bool builds_run(const struct folder *folder, const GPtrArray *points, GError **error);

/* Whether the last run of the point's build ended in failure. */
bool build_has_failed(const struct point *point, const char *results);
