/* How a metric grows with size: the exponent, and the term that leads at the largest size. */
#pragma once

#include "analysis/study/fits.h"

struct growth {
    struct estimate exponent; /* the slope of log value against log size, over the whole series */
    struct factor leading, runner_up;
    bool is_clear; /* nine in ten of the laws that the data allows agree on the first */
};

/* Of a fit along one key that has draws, and its series. */
struct growth fit_growth(const struct fit *fit, const GPtrArray *series);

/* "n log n", or "cannot tell n from n log n". */
char *growth_text(const struct growth *growth);
