/* The median of launches, its exact interval, whether they drift, and when there are launches
 * enough. */
#pragma once

#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>

/* Samples of several points that have the same `run` and `pass` were taken close together, and
 * are pairs. A `pass` of 0 pairs with nothing. */
struct sample {
    double value;
    GQuark run;
    uint32_t pass;
};

/* For hash tables of samples by their round. */
guint sample_hash_round(gconstpointer sample);
gboolean sample_is_same_round(gconstpointer left, gconstpointer right);

/* The samples of one metric at one place in a point's table. */
struct measurement {
    const char *metric, *at; /* interned */
    GArray *samples;         /* struct sample, oldest first; never empty */
};

void measurement_destroy(struct measurement *measurement);

/* The values alone, as an array of double. The measurement may be NULL. */
GArray *measurement_values(const struct measurement *measurement);

/* Fewer samples than this admit no distribution-free 95% interval. */
enum { SAMPLING_FEWEST = 6 };

struct estimate {
    double median;
    double low, high; /* the 95% interval; NaN below SAMPLING_FEWEST samples */
};

#define NO_ESTIMATE ((struct estimate){NAN, NAN, NAN})

/* The factor is positive. */
static inline struct estimate estimate_times(struct estimate estimate, double factor) {
    return (struct estimate){estimate.median * factor, estimate.low * factor,
                             estimate.high * factor};
}

/* The first, with its interval widened to hold the other's. If it has none, it gets none. */
static inline struct estimate estimate_holding(struct estimate estimate, struct estimate other) {
    return (struct estimate){estimate.median, other.low < estimate.low ? other.low : estimate.low,
                             other.high > estimate.high ? other.high : estimate.high};
}

/* The same interval around another value, and widened to hold that. */
static inline struct estimate estimate_moved(struct estimate estimate, double value) {
    estimate.median = value;
    return estimate_holding(estimate, (struct estimate){value, value, value});
}

/* These sort the samples. With none, everything is NaN. */
double sampling_median(double *samples, size_t count);
struct estimate sampling_estimate(double *samples, size_t count);
struct estimate sampling_estimate_at(double *samples, size_t count, double risk);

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

/* How many times larger the variance of their centre is than that of as many independent samples.
 * They are in the order in which they were taken. Independent ones get 1, but for a share `risk`.
 */
double drift_inflation(const double *samples, size_t count, double risk);

/* Every second round reverses the one before. If a launch's place in its round decides its time,
 * the values of the two rounds lie on both sides of the truth, and none near it. Where that shows,
 * each two are replaced by their mean. Returns how many values are left. */
size_t fold_reversed_rounds(double *values, size_t count);

/* As drift_inflation. Samples without a pass are in no known order, and get 1. */
double measurement_inflation(const struct measurement *measurement, double risk);

/* Whether its samples move with time, and by enough to matter. */
bool measurement_drifts(const struct measurement *measurement);

struct stopping_rule {
    uint64_t rounds;  /* 0 is auto */
    double precision; /* how far the interval may reach from the median, as a share of it */
    double budget;    /* no further launch starts once they have taken this many seconds */
    bool is_long;     /* rounds are auto, and a launch takes over SAMPLING_LONG_LAUNCH seconds */
};

enum { SAMPLING_LONG_LAUNCH = 60 };

/* The launches that auto rounds give a point, whatever its budget. */
static inline size_t stopping_rule_fewest(const struct stopping_rule *rule) {
    return rule->is_long ? 3 : SAMPLING_FEWEST;
}

bool sampling_is_precise(struct estimate estimate, double precision);

/* Whether a point with these samples, whose launches took `spent` seconds, is finished. */
bool sampling_is_enough(const struct stopping_rule *rule, double *samples, size_t count,
                        double spent);

/* The same, but an interval that drift has widened must be precise too. */
bool measurement_is_enough(const struct measurement *measurement, const struct stopping_rule *rule,
                           double spent);
