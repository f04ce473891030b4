/* What the production work would cost at each point, and which job to ask for. */
#pragma once

#include "analysis/study/study.h"

/* What a job may be charged for, the likeliest first. */
enum unit { UNIT_GPUS, UNIT_NODES, UNIT_CORES, UNITS };

/* Numbers that are not known are NaN. */
struct price {
    double counts[UNITS];
    struct estimate hours; /* on the clock */
    double efficiency;     /* none for a point that is compared only with itself */
};

/* Whether its processors are cores, ranks or threads. */
static inline bool section_counts_cores(const struct section *section) {
    return !section_counts(section, KEY_NAME(nodes)) && !section_counts(section, KEY_NAME(gpus));
}

struct price price_of(const struct entry *entry, const struct production *production);

static inline struct estimate price_in(const struct price *price, enum unit unit) {
    return estimate_times(price->hours, price->counts[unit]);
}

/* Why a section cannot be priced, and the way out; or NULL. */
const char *price_obstacle(const struct section *section);

static inline bool is_efficient(double efficiency, const struct production *production) {
    /* Rounding must not turn away a job that is exactly as efficient as asked. */
    return efficiency + 1e-9 >= production->efficiency;
}

/* Of a series along the processors: the largest job that is efficient enough, or NULL. */
const struct entry *series_choice(const GPtrArray *series, const struct production *production);

/* For each problem and machine, or the last few of many, the series whose chosen job does the work
 * soonest. A series of one point says nothing about scaling, and is passed over. */
GPtrArray *section_best_series(const struct section *section, const struct production *production);

/* Fails if production work was asked for, and the study cannot price it. */
bool prices_check(const struct study *study, GError **error);
