/* What the library itself asks of the program's MPI, which it is not linked with. This needs mpi.h,
 * whose prototypes the wrappers in calls.c must not see. */
#pragma once

#include "drivers/rank/profile/interpose.h"
#include "drivers/rank/profile/sites.h"
#include "drivers/rank/profile/timers.h"

/* Which arguments of a call give the size of its data. Only those are named that mean something
 * on every rank and with MPI_IN_PLACE, since asking for the size of any other type is an error. */
struct payload {
    enum {
        PAYLOAD_NOTHING,
        PAYLOAD_BUFFER,  /* count times type */
        PAYLOAD_MESSAGE, /* the same, unless the rank `other` is MPI_PROC_NULL */
        PAYLOAD_ROOTED,  /* the same, except at the root `other`, which the communicator follows */
        PAYLOAD_FROM_EACH, /* the same for each rank of the communicator `other` */
        PAYLOAD_COUNTS,    /* an array has a count for each rank of the communicator `other` */
    } kind;
    uint8_t count, type, other;
};

/* After MPI_Init, called from `caller`. False if this MPI is not the kind that Shoal was built
 * with; then the other functions must not be called. */
bool world_start(const void *caller);

/* For a call that has succeeded. */
int64_t world_bytes(struct payload payload, const word arguments[MAX_ARGUMENTS], bool is_fortran);

/* Before MPI_Finalize: brings all ranks' totals to the first, which writes them. */
void world_finish(const struct totals *totals, const struct sites *own,
                  const char *const *functions);
