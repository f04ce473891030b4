/* The laws that describe a series of measurements, with the knees between them. */
#pragma once

#include "common/statistics/law.h"
#include "common/statistics/sampling.h"

/* The values that a key must take, alone or as one of two; and those that must follow a knee. */
enum { FIT_FEWEST = 4, FIT_FEWEST_OF_TWO = 3, FIT_FEWEST_AFTER_KNEE = 3 };

enum { FIT_DRAWS = 400 };

struct law_fit_data {
    enum key_kind kinds[LAW_KEYS];
    bool rate; /* higher is better, so that the laws describe the inverse */
    struct datum *points;
    size_t count;
};

enum law_verdict {
    FIT_SOUND,
    FIT_TOO_FEW,      /* nothing else is set */
    FIT_NOT_POSITIVE, /* a value is zero, negative or out of all range; likewise */
    FIT_POOR_FIT,     /* see `worst` */
    FIT_LATE_KNEE,    /* too few points follow it */
};

/* The law of a series in one key. */
struct law_fit {
    enum law_verdict verdict;
    bool rate;
    double least, most; /* of the points that the laws describe */

    /* The law changes between these two values of the key, and only what follows is described. */
    struct {
        double before, after; /* 0 without a knee */
    } knee;

    struct law best;
    double scatter; /* of the points about it, as a share */
    struct {
        double key, measured, expected;
    } worst; /* the point that is furthest from it */

    struct law *draws; /* FIT_DRAWS laws that the points allow, each as often as it is likely */
};

/* The values that a key takes, as doubles in rising order. */
GArray *data_values(const struct datum *points, size_t count, size_t key);

/* A datum's `error`, from its 95% interval. */
static inline double law_fit_error(struct estimate estimate) {
    return (estimate.high - estimate.low) / (4 * estimate.median);
}

/* The points as costs, in rising order of their keys, but for those with a key that is not
 * positive. */
GArray *law_fit_costs(const struct law_fit_data *data);

/* Whether such costs are too few, out of range, or sound. */
enum law_verdict law_fit_check(const enum key_kind kinds[LAW_KEYS], const GArray *costs);

/* Never NULL. The data have one key, and always give the same fit. */
struct law_fit *law_fit_create(const struct law_fit_data *data);
void law_fit_destroy(struct law_fit *laws);

typedef struct law_fit LawFit;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LawFit, law_fit_destroy)

/* The median and 95% interval of a figure that was worked out for each draw. Sorts them. */
struct estimate law_fit_interval(double figures[FIT_DRAWS]);
