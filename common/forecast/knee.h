/* Whether one law holds for a whole series, or another takes over, as where a cache ends. */
#pragma once

#include "common/forecast/search.h"

enum { MOST_TAILS = 25 };

/* The points from one value of a key onwards, and the chance that the last law begins there. */
struct tail {
    size_t key;
    double before, from; /* the values on both sides of the knee; 0 for the whole series */
    size_t values;       /* how many the key takes in the tail */
    double chance;
    struct law_search *search;
};

struct tails {
    size_t count;
    struct tail tails[MOST_TAILS]; /* the first is the whole series */
};

void tails_find(struct tails *tails, const enum key_kind kinds[LAW_KEYS],
                const struct datum *points, size_t count, double noise);
void tails_clear(struct tails *tails);

/* The values that a key takes, as doubles in rising order. */
GArray *data_values(const struct datum *points, size_t count, size_t key);
