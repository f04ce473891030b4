/* What a law of strong scaling says about the use of more cores. */
#pragma once

#include "analysis/study/fits.h"

enum scaling_law { LAW_PERFECT, LAW_AMDAHL, LAW_USL, LAW_OTHER };

/* Core counts are infinite where the law never gets there. */
struct limits {
    enum scaling_law law; /* the likeliest */
    struct estimate serial_fraction;

    /* Of the USL: time(p) = time(1) (1 + contention (p - 1) + coherence p (p - 1)) / p. */
    double contention, coherence;

    double most_speedup;     /* by Amdahl's law, against the series' base */
    struct estimate best_at; /* more cores make it worse */
    struct estimate half_at; /* efficiency is down to a half; 0 if it is where the law begins */
};

/* Of a sound fit along the processors of a strong section. */
struct limits fit_limits(const struct fit *fit);

/* Whether the interval of such a count is narrow enough for the count to be stated. */
static inline bool limit_is_known(struct estimate cores) {
    return cores.low > 0 && cores.high < 4 * cores.low;
}
