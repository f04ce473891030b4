/* How a value grows with a size: its exponent, and the one law that may be named for it. */
#pragma once

#include "common/statistics/law.h"
#include "common/statistics/sampling.h"

enum { GROWTH_FEWEST = 4 };

struct growth {
    /* The slope on logarithmic axes, apart from a fixed cost or a jump. NaN with too few sizes. */
    struct estimate exponent;

    /* The nearest simple law, if its own slope over these sizes lies in the exponent's interval. */
    bool has_law;
    struct factor law;

    double from;  /* the least size that all this holds for, or 0 if it holds for all */
    double fixed; /* what is spent at any size, or 0 */

    /* The value jumps between two sizes, as where a cache ends. All are 0 if it does not. */
    struct jump {
        double before, after;
        double factor; /* the ratio of the two values */
    } jump;
};

/* The sizes rise. Points whose size or value is not positive are passed over. */
struct growth growth_fit(const double *sizes, const double *values, size_t count);
