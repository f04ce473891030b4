/* What the library itself asks of the program's MPI, which it is not linked with. */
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

/* How one of a function's names takes its arguments. */
struct convention {
    int fortran_count; /* of its arguments; 0 if it is for C */
    bool is_large;     /* its counts have 64 bits, as in MPI_Send_c */
};

/* After MPI_Init, called from `caller`. False if that was a stub's, or if the MPI is of no known
 * kind; then the other functions must not be called. */
bool world_start(const void *caller);

/* For a call that has succeeded. */
int64_t world_bytes(struct payload payload, const word arguments[MAX_ARGUMENTS],
                    struct convention convention);

/* Before MPI_Finalize: brings all ranks' totals to the first, which writes them. */
void world_finish(const struct totals *totals, const char *const *functions);
