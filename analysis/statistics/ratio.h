/* Whether one set of launches is slower than another. */
#pragma once

#include "common/model/sampling.h"

enum { RATIO_FEWEST_SAMPLES = 3 };

/* The ratio of the medians, new over old, of sorted, positive samples. The intervals of all
 * `comparisons` hold together 95% of the time. With too few samples there is no interval. */
struct estimate ratio_estimate(const GArray *old, const GArray *new, size_t comparisons);

/* The same for samples that may be 0 or below, where logarithms fail: 1 plus the difference as a
 * share of the old median's size. For a positive old median that is the ratio. */
struct estimate ratio_by_difference(const GArray *old, const GArray *new, size_t comparisons);

/* For a metric that is better higher, so that above 1 means worse. 0 and below become infinite. */
struct estimate ratio_inverse(struct estimate ratio);

enum verdict { VERDICT_FASTER, VERDICT_SLOWER, VERDICT_SAME, VERDICT_INCONCLUSIVE, VERDICTS };

const char *verdict_name(enum verdict verdict);

/* `threshold` is a share: 0.05. */
enum verdict ratio_verdict(struct estimate ratio, double threshold);
bool ratio_is_regression(struct estimate ratio, double threshold);
