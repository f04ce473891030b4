/* What the launcher that started this process says of it, before any MPI is running. */
#pragma once

#include <glib.h>
#include <stdint.h>

struct origin {
    const char *launcher; /* NULL if the process was started alone */
    uint32_t rank, size;
    uint32_t local_rank, local_size; /* on this node; the size is 0 if the launcher does not say */
};

struct origin origin_from_environment(void);
