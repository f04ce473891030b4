/* What Shoal and the preloaded trace, drivers/rank/trace/, agree on. A process that starts MPI
 * appends an entry to the file of its host in a folder, before MPI_Init and again after it. If it
 * sees that the launch is in vain, it ends there. */
#pragma once

#include <stdbool.h>

#define WORLD_FOLDER "SHOAL_WORLD"
#define WORLD_RANKS "SHOAL_WORLD_RANKS"     /* how many there must be; unset for one */
#define WORLD_LIBRARY "SHOAL_WORLD_LIBRARY" /* the real path of the MPI, if no other will do */

enum { WORLD_STARTING = 0, WORLD_UNKNOWN = -1 };

struct world_entry {
    int size; /* of MPI_COMM_WORLD, or one of the above */
    bool has_stopped;
    char library[1024], version[128]; /* each may be empty */
};
