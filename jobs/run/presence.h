/* Lets the runs on one machine know of each other, whatever their folders and users. */
#pragma once

/* Announces this run on the CPUs that it may use, and warns if another has done so. It never waits,
 * since that other run may be the one that started us. Returns a file to close at the end, or -1.
 */
int presence_announce(void);
