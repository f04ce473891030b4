/* a/sweep.ini and b/sweep.ini both get results/sweep, and the same command line in each would be
 * the same point. So such a folder records whose it is. A folder that lies elsewhere than in
 * ./results was chosen by the user, for whichever sweeps. */
#pragma once

#include "jobs/store/fingerprint_file.h"

/* Sets the row, if any, that says from which folder the point's command is run. */
void homes_note(const struct folder *folder, const struct point *point, struct record *rows);

/* Fails if the command was measured from another folder, unless that is gone: then it was moved. */
bool homes_check(const struct fingerprint_file *file, const struct folder *folder,
                 const struct point *point, GError **error);
