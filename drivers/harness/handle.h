/* The harness's side of `struct shoal_point`, through which a driver reads keys and reports. */
#pragma once

#include "common/options.h"
#include "drivers/harness/shoal.h"

/* Borrows all that it points to, but for the error. Make one with HANDLE. */
struct shoal_point {
    const struct option_spec *keys, *metrics; /* those that the driver declares */
    struct record *values;
    struct record *results; /* where metrics go; NULL while keys may be set instead */
    uint32_t rank;
    GError **trouble; /* the first since handle_check; even a reader may cause it */
};

#define HANDLE(...) ((struct shoal_point){.trouble = &(GError *){NULL}, __VA_ARGS__})

/* The verdict on a call into the driver, which returned `fine`. Follows each such call. */
bool handle_check(struct shoal_point *point, bool fine, const char *call, GError **error);
