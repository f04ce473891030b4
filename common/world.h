/* What shoal-place and the preloaded trace, drivers/rank/trace/, agree on. Each process that
 * starts MPI appends two ints to the file that the variable names: WORLD_STARTING, and after that
 * the size of MPI_COMM_WORLD or WORLD_UNKNOWN. */
#pragma once

#define WORLD_VARIABLE "SHOAL_WORLD"

enum { WORLD_STARTING = 0, WORLD_UNKNOWN = -1 };

/* In the answer of `shoal-place --collect`, if the ranks were seen to form one run. */
#define WORLD_SEEN "world_seen"
