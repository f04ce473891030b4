/* How time grows with size: the exponent, and the law that fits. */
#pragma once

#include "common/model/sampling.h"

enum { GROWTH_FEWEST_SIZES = 4 };

enum growth_verdict {
    GROWTH_CLEAR,
    GROWTH_TOO_FEW,   /* nothing else is set */
    GROWTH_POOR,      /* not even the best law describes the times */
    GROWTH_AMBIGUOUS, /* the data cannot tell the best law from the second */
};

struct growth {
    enum growth_verdict verdict;
    struct estimate exponent;    /* the slope of log time against log size */
    const char *law, *runner_up; /* "n", "n log n", "n²" or "n³" */
    double misfit;               /* of the best law: the root mean square of its log residuals */
};

/* The sizes must differ from each other. Those below 2 are passed over. */
struct growth growth_fit(const double *sizes, const double *seconds, size_t count);
