/* The median of launches, its exact interval, and when there are launches enough. */
#pragma once

#include "common/model/metric.h"

/* Fewer samples than this admit no distribution-free 95% interval. */
enum { SAMPLING_FEWEST = 6 };

struct estimate {
    double median;
    double low, high; /* the 95% interval; NaN below SAMPLING_FEWEST samples */
};

/* Both sort the samples. With none, everything is NaN. */
double sampling_median(double *samples, size_t count);
struct estimate sampling_estimate(double *samples, size_t count);

/* NULL if the array is empty. */
static inline double *doubles_of(const GArray *array) {
    return (double *)array->data;
}

static inline const struct sample *measurement_sample(const struct measurement *measurement,
                                                      guint index) {
    return &g_array_index(measurement->samples, struct sample, index);
}

/* Whether all its samples have a logarithm. */
bool measurement_is_positive(const struct measurement *measurement);

/* The measurement may be NULL. The interval is wider where its samples drift. */
double measurement_median(const struct measurement *measurement);
struct estimate measurement_estimate(const struct measurement *measurement);

/* As drift_inflation. Samples without a pass are in no known order, and get 1. */
double measurement_inflation(const struct measurement *measurement, double risk);

/* Whether its samples move with time, and by enough to matter. */
bool measurement_drifts(const struct measurement *measurement);

struct stopping_rule {
    uint64_t rounds;  /* 0 is auto */
    double precision; /* how far the interval may reach from the median, as a share of it */
    double budget;    /* seconds of launches */
};

/* From the keys `rounds`, `precision` and `budget`. */
struct stopping_rule sampling_rule(const struct record *values);

bool sampling_is_precise(struct estimate estimate, double precision);

/* Whether a point with these samples, whose launches took `spent` seconds, is finished. */
bool sampling_is_enough(const struct stopping_rule *rule, double *samples, size_t count,
                        double spent);

/* The same, but an interval that drift has widened must be precise too. */
bool measurement_is_enough(const struct measurement *measurement, const struct stopping_rule *rule,
                           double spent);
