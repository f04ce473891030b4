/* The ratio of two measurements, and the verdict on it.
 *
 * A ratio is new over old. Where a sample is 0 or below, it is 1 plus the difference as a share of
 * the old median's size. The intervals of all `comparisons` hold together 95% of the time.
 *
 * Samples that were taken in the same rounds are compared in pairs. Whatever slows a whole round
 * down then leaves the ratio alone. */
#pragma once

#include "common/statistics/sampling.h"

enum { RATIO_FEWEST_SAMPLES = 3 };

/* A difference below this share is not worth a verdict, however sure it is. */
#define RATIO_NEGLIGIBLE 0.02

struct ratio {
    struct estimate value; /* with too few samples it has no interval */
    bool is_paired;        /* it comes from the ratios within rounds, not from the two medians */
};

/* The median ratio within rounds if the two share SAMPLING_FEWEST, and else that of the medians. */
struct ratio ratio_of(const struct measurement *old, const struct measurement *new,
                      size_t comparisons);

/* The same, but an old measurement of one sample is taken as exact. */
struct ratio ratio_to_reference(const struct measurement *old, const struct measurement *new,
                                size_t comparisons);

/* This one holds however often it is looked at while rounds come in. It is wider for that, and has
 * no interval at first. */
struct estimate ratio_so_far(const struct measurement *old, const struct measurement *new,
                             size_t comparisons);

/* From two independent estimates, whose errors add as squares on logarithms. It has no interval
 * unless both have one above 0. */
struct estimate ratio_of_estimates(struct estimate old, struct estimate new);

/* For a metric that is better higher, so that above 1 means worse. 0 and below become infinite. */
struct estimate ratio_inverse(struct estimate ratio);

enum verdict { VERDICT_FASTER, VERDICT_SLOWER, VERDICT_SAME, VERDICT_INCONCLUSIVE, VERDICTS };

const char *verdict_name(enum verdict verdict);

/* For a ratio in which above 1 is worse. Both other arguments are shares, such as 0.05. A
 * difference is named if its whole interval is beyond `least`, and the two are the same if it is
 * within `threshold`. */
enum verdict ratio_verdict(struct estimate worse, double least, double threshold);
bool ratio_is_regression(struct estimate worse, double threshold);

/* Whether a regression is neither shown nor ruled out: the interval holds the threshold, or there
 * is no interval. */
bool ratio_is_undecided(struct estimate worse, double threshold);
