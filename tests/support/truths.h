/* Known laws with random weights, and how well they are forecast from noisy points. */
#pragma once

#include "common/statistics/forecast.h"

enum truth_class {
    TRUTH_SEARCHED, /* a sum of the search's terms */
    TRUTH_OUTSIDE,  /* smooth, but no such sum */
    TRUTH_KNEE,
};

struct truth {
    const char *name;
    enum truth_class class;
    enum key_kind kinds[LAW_KEYS];
    double (*value)(const double keys[LAW_KEYS], const double dice[3]); /* dice are in [0, 1) */
    double most_error;                                                  /* the target; 0 if none */
    bool rate;
};

/* The last has no name. */
extern const struct truth truths[];

struct trial {
    double declined; /* a share of all trials */
    double error;    /* the median, of those not declined */
    double coverage; /* a share of those */
};

/* Seven doublings of each key (five of each of two), each launch off by 2%, and a forecast four
 * times beyond them in every key. */
struct trial truth_try(const struct truth *truth, size_t trials, size_t launches, guint32 seed);
