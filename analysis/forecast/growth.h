/* How a metric grows with size: the exponent, and the term that leads at the largest size. */
#pragma once

#include "analysis/study/fits.h"

struct growth {
    struct estimate exponent; /* the slope of log value against log size, over the whole series */
    struct factor leading, runner_up;
    bool is_clear; /* nine in ten of the laws that the data allows agree on the first */

    /* While fixed costs dominate, a cost grows more slowly than its work. That cannot go on, so the
     * law that fits those sizes is none to name. */
    double work_power;
    bool trails_work;

    /* Caches bend real timings away from every law, yet one term may describe most of a series. */
    struct nearest {
        struct factor law;
        const struct entry *furthest; /* from it; NULL if no term is near */
        double ratio;                 /* of that entry's value to the law's */
        double scatter;               /* the mean miss, as a share */
    } nearest;
};

/* Of a fit along one key that has draws, and its series. */
struct growth fit_growth(const struct fit *fit, const GPtrArray *series);

/* Whether the nearest term is all that can be named. */
static inline bool growth_is_rough(const struct growth *growth, const struct fit *fit) {
    return growth->nearest.furthest && !growth->trails_work &&
           !(fit_is_sound(fit) && growth->is_clear);
}

/* "n log n", or "cannot tell n from n log n". */
char *growth_text(const struct growth *growth);
