/* Whether one set of launches is slower than another. */
#pragma once

#include "common/model/sampling.h"

enum { RATIO_FEWEST_SAMPLES = 3 };

struct ratio {
    struct estimate value; /* with too few samples it has no interval */
    bool is_paired;        /* it comes from the ratios within rounds, not from the two medians */
};

/* New over old. Where a sample is 0 or below, it is 1 plus the difference as a share of the old
 * median's size. The intervals of all `comparisons` hold together 95% of the time. */
struct ratio ratio_of(const struct measurement *old, const struct measurement *new,
                      size_t comparisons);

/* For a metric that is better higher, so that above 1 means worse. 0 and below become infinite. */
struct estimate ratio_inverse(struct estimate ratio);

enum verdict { VERDICT_FASTER, VERDICT_SLOWER, VERDICT_SAME, VERDICT_INCONCLUSIVE, VERDICTS };

const char *verdict_name(enum verdict verdict);

/* `threshold` is a share: 0.05. */
enum verdict ratio_verdict(struct estimate ratio, double threshold);
bool ratio_is_regression(struct estimate ratio, double threshold);
