/* The clock behind every time that a driver reports. */
#pragma once

#include <stdint.h>
#include <time.h>

static inline int64_t clock_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static inline double clock_seconds(int64_t nanoseconds) {
    return (double)nanoseconds / 1e9;
}

/* The shortest time that two readings can tell from none: the cost of a reading counts too. */
static inline double clock_resolution(void) {
    int64_t shortest = INT64_MAX;
    for (int i = 0; i < 16; i++) {
        const int64_t start = clock_nanoseconds();
        int64_t step = 0;
        while (step == 0)
            step = clock_nanoseconds() - start;
        shortest = step < shortest ? step : shortest;
    }
    return clock_seconds(shortest);
}
