/* Intervals from two to five launches, which borrow the noise of the other points of a series. */
#pragma once

#include "common/statistics/sampling.h"

/* An interval, and what it is made from. */
struct pooled {
    struct estimate estimate;
    bool is_log;        /* the samples are positive, and the next two are of their logarithms */
    double mean, error; /* the error is the mean's */
    double freedom;     /* of the error */
    double risk;        /* that Student's interval may take */
    struct estimate extremes; /* the median, with the least and the most that a sample stands for */
};

/* Whether it has more than one sample, but too few for measurement_estimate to give an interval. */
static inline bool measurement_has_few(const struct measurement *measurement) {
    return measurement && measurement->samples->len > 1 &&
           measurement->samples->len < SAMPLING_FEWEST;
}

/* A struct pooled for each measurement of a series. They come in the series' order, and each has at
 * least two samples. If `is_rounded`, a sample stands for all values that round to its digits, so
 * equal samples from a coarse timer do not pass for exact. */
GArray *pooled_series(const GPtrArray *measurements, bool is_rounded);

/* Its estimate again, for intervals that must hold together in so many comparisons. */
struct estimate pooled_among(const struct pooled *pooled, size_t comparisons);
