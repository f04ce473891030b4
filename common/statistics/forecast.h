/* What a series of measurements says about points that were not measured. */
#pragma once

#include "common/statistics/law.h"
#include "common/statistics/sampling.h"

/* The values that a key must take, alone or as one of two; and those that must follow a knee. */
enum { FORECAST_FEWEST = 4, FORECAST_FEWEST_OF_TWO = 3, FORECAST_FEWEST_AFTER_KNEE = 3 };

enum { FORECAST_DRAWS = 400 };

/* An interval whose top is more times its bottom says nothing. */
enum { FORECAST_WIDEST = 10 };

struct forecast_data {
    enum key_kind kinds[LAW_KEYS];
    bool rate; /* higher is better, so that the laws describe the inverse */
    const struct datum *points;
    size_t count;
};

enum forecast_verdict {
    FORECAST_SOUND,
    FORECAST_TOO_FEW,      /* nothing else is set */
    FORECAST_NOT_POSITIVE, /* a value is zero, negative or out of all range; likewise */
    FORECAST_POOR_FIT,     /* see `worst` */
    FORECAST_LATE_KNEE,    /* too few points follow it */
    FORECAST_FAILED_CHECK,
    FORECAST_BEFORE_KNEE, /* these two are of one target, and only from forecast_judge */
    FORECAST_TOO_WIDE,
};

/* A measured value beside what a fit made of it. */
struct forecast_check {
    struct datum point;
    struct estimate expected; /* NaN if there was no check */
};

struct forecast {
    enum forecast_verdict verdict;
    size_t keys;
    bool rate;
    double least[LAW_KEYS], most[LAW_KEYS]; /* of the points that the laws describe */

    /* The law changes between these two values of a key, and only what follows is described. */
    struct {
        size_t key;
        double before, after; /* 0 without a knee */
    } knee;

    struct law best;
    double scatter;                  /* of the points about it, as a share */
    struct forecast_check worst;     /* the point that is furthest from it */
    struct forecast_check held_back; /* the largest point, by a fit that did not see it */

    /* The doubt: laws that the points allow, and how far off any law may be after one doubling. */
    struct law *draws;
    double drift;
    size_t first_own, own; /* the draws that agree with `knee` */
};

/* The values that a key takes, as doubles in rising order. */
GArray *data_values(const struct datum *points, size_t count, size_t key);

/* A datum's `error`, from its 95% interval. */
static inline double forecast_error(struct estimate estimate) {
    return (estimate.high - estimate.low) / (4 * estimate.median);
}

/* Never NULL. Points with a key that is not positive are passed over. The same data always gives
 * the same forecast. */
struct forecast *forecast_create(const struct forecast_data *data);
void forecast_destroy(struct forecast *forecast);

typedef struct forecast Forecast;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Forecast, forecast_destroy)

/* Whether a forecast for this target can be defended. */
enum forecast_verdict forecast_judge(const struct forecast *forecast, const double keys[LAW_KEYS]);

/* These need `draws`, which every verdict has but the two that set nothing else. */

/* The value with its 95% interval, in the unit of the measurements. */
struct estimate forecast_at(const struct forecast *forecast, const double keys[LAW_KEYS]);

/* For `draw` up to FORECAST_DRAWS: laws that hold all the way from `least` to `most`. */
static inline const struct law *forecast_law(const struct forecast *forecast, size_t draw) {
    return &forecast->draws[forecast->first_own + draw * forecast->own / FORECAST_DRAWS];
}

/* The median and 95% interval of a figure that was worked out for each draw. Sorts them. */
struct estimate forecast_interval(double figures[FORECAST_DRAWS]);

/* Of the points at most one doubling beyond the data, the one whose measurement would narrow the
 * interval at `target` most. Returns the share of the interval's width that would be left. */
double forecast_next_point(const struct forecast *forecast, const double target[LAW_KEYS],
                           double next[LAW_KEYS]);
