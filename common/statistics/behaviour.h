/* What a count does over time: whether it peaks, dies out or settles. */
#pragma once

#include <stddef.h>

/* What it does not do is NaN. */
struct behaviour {
    double peak, peak_at;     /* its highest value, if it rises to that and ends clearly lower */
    double peaks;             /* how often it rises clearly and falls again */
    double dies_at;           /* it is 0 from here on, and was not before */
    double level, settles_at; /* it stays near this level from here on, and is not 0 */
    double last;              /* always known */
};

/* Of `count` rows, at least one, that lie `stride` numbers apart. */
struct behaviour behaviour_of(const double *times, const double *values, size_t stride,
                              size_t count);
