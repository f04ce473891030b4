/* The terms that the search may use, and how likely each is before any data is seen. */
#pragma once

#include "common/forecast/law.h"

#include <stdint.h>

/* What a key is to the cost. */
enum key_kind {
    KIND_NONE,   /* there is no such key */
    KIND_STRONG, /* workers that share a fixed problem */
    KIND_WEAK,   /* workers, with a problem that grows in step */
    KIND_SIZE,   /* any other number */
};

struct key_course {
    enum key_kind kind;
    double least; /* its smallest value */
    double slope; /* of log cost against log key, over all the data */
};

enum { MOST_TERMS = 255 };

struct terms {
    size_t count;
    struct term terms[MOST_TERMS];
    double odds[MOST_TERMS]; /* that a law has this term */

    /* The terms of the Universal Scalability Law are likelier together than their odds say. */
    struct {
        uint8_t terms[3];
        double gain; /* 1 for keys to which it does not apply */
    } usl;
};

void terms_choose(struct terms *terms, const struct key_course keys[LAW_KEYS]);

/* The odds of one sum, given by its terms' rising indexes; and of all with up to `count` terms. */
double terms_odds(const struct terms *terms, const uint8_t *sum, size_t count);
double terms_total_odds(const struct terms *terms, size_t count);
