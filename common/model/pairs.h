/* The ratio of two measurements whose samples were taken in the same rounds. Whatever slows a whole
 * round down leaves its ratio alone. */
#pragma once

#include "common/model/sampling.h"

/* A difference below this share is not worth a verdict, however sure it is. */
#define PAIRS_NEGLIGIBLE 0.02

/* Both give new over old, from the rounds that have a sample of each. Where a sample is 0 or below,
 * that is 1 plus the difference as a share of the old median's size. The intervals of all
 * `comparisons` hold together 95% of the time.
 *
 * This one is for a finished run. It is false if the two share fewer than SAMPLING_FEWEST rounds,
 * or fewer than half of the shorter one's. */
bool pairs_ratio(const struct measurement *old, const struct measurement *new, size_t comparisons,
                 struct estimate *ratio);

/* This one holds however often it is looked at while rounds come in. It is wider for that, and has
 * no interval at first. */
struct estimate pairs_running_ratio(const struct measurement *old, const struct measurement *new,
                                    size_t comparisons);

/* How two measurements are told apart: by logarithms if they are positive, else as they are. */
struct scale {
    bool is_log;
    double unit; /* the size of the old median */
};

struct scale scale_of(const struct measurement *old, const struct measurement *new);

/* The ratio that a difference on that scale stands for. */
struct estimate scale_ratio(struct scale scale, struct estimate difference);
