/* The laws that describe a series of measurements, with the knees between them. */
#pragma once

#include "common/statistics/law.h"
#include "common/statistics/sampling.h"

/* The values that a key must take, alone or as one of two; and those that must follow a knee. */
enum { FIT_FEWEST = 4, FIT_FEWEST_OF_TWO = 3, FIT_FEWEST_AFTER_KNEE = 3 };

enum { FIT_DRAWS = 400 };

/* An interval whose top is more times its bottom says nothing. */
enum { FIT_WIDEST = 10 };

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
    FIT_FAILED_CHECK,
    FIT_BEFORE_KNEE, /* these two are of one target, and only from law_fit_judge */
    FIT_TOO_WIDE,
};

/* A measured value beside what a fit made of it. */
struct law_fit_check {
    struct datum point;
    struct estimate expected; /* NaN if there was no check */
};

struct law_fit {
    enum law_verdict verdict;
    size_t keys;
    bool rate;
    double least[LAW_KEYS], most[LAW_KEYS]; /* of the points that the laws describe */

    /* The law changes between these two values of a key, and only what follows is described. */
    struct {
        size_t key;
        double before, after; /* 0 without a knee */
    } knee;

    struct law best;
    double scatter;                 /* of the points about it, as a share */
    struct law_fit_check worst;     /* the point that is furthest from it */
    struct law_fit_check held_back; /* the largest point, by a fit that did not see it */

    /* The doubt: laws that the points allow, and how far off any law may be after one doubling. */
    struct law *draws;
    double drift;
    size_t first_own, own; /* the draws that agree with `knee` */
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

/* Never NULL. Points with a key that is not positive are passed over. The same data always gives
 * the same forecast. */
struct law_fit *law_fit_create(const struct law_fit_data *data);
void law_fit_destroy(struct law_fit *laws);

typedef struct law_fit LawFit;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LawFit, law_fit_destroy)

/* Whether a forecast for this target can be defended. */
enum law_verdict law_fit_judge(const struct law_fit *laws, const double keys[LAW_KEYS]);

/* These need `draws`, which every verdict has but the two that set nothing else. */

/* The value with its 95% interval, in the unit of the measurements. */
struct estimate law_fit_at(const struct law_fit *laws, const double keys[LAW_KEYS]);

/* For `draw` up to FIT_DRAWS: laws that hold all the way from `least` to `most`. */
static inline const struct law *law_fit_law(const struct law_fit *laws, size_t draw) {
    return &laws->draws[laws->first_own + draw * laws->own / FIT_DRAWS];
}

/* The median and 95% interval of a figure that was worked out for each draw. Sorts them. */
struct estimate law_fit_interval(double figures[FIT_DRAWS]);

/* Of the points at most one doubling beyond the data, the one whose measurement would narrow the
 * interval at `target` most. Returns the share of the interval's width that would be left. */
double law_fit_next_point(const struct law_fit *laws, const double target[LAW_KEYS],
                          double next[LAW_KEYS]);
