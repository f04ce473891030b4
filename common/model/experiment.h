/* A section of a sweep file: its keys, its metrics and its points. */
#pragma once

#include "common/model/metric.h"

/* A key of an experiment. */
struct column {
    char *name;
    enum role role;
    char *unit;          /* may be empty */
    bool grows;          /* follows the processor count in a weak-scaling series */
    bool holds_versions; /* so 1.10 is no number; only a study works this out */

    /* As in the key's option_spec. Only a plan needs these, so they are not stored. */
    const char *fallback; /* interned */
    bool is_shorthand;
};

/* A file that Shoal did not write need not say whether it is weak scaling. It is then taken as
 * strong, even where one of its keys grows with the processors, which is suspect. */
enum weakness { WEAKNESS_KNOWN, WEAKNESS_UNKNOWN, WEAKNESS_SUSPECTED };

/* Keys and metrics have separate names: a metric may be called `size`. */
struct experiment {
    char *name, *workload;
    GPtrArray *columns; /* struct column */
    GArray *metrics;    /* struct metric: time, work, and then the others */
    GPtrArray *points;  /* struct point, borrowed; experiments may share points */
    enum weakness weakness;

    /* Each extract that has given a number, and the unit that was first printed with one, or "". */
    struct record *printed;
};

/* `work_unit` is what `work` counts, and may be NULL. */
struct experiment *experiment_create(const char *name, const char *workload, const char *work_unit);
void experiment_destroy(struct experiment *experiment);

/* Both add one, or change the one of that name. */
struct column *experiment_set_column(struct experiment *experiment, const char *name,
                                     enum role role, const char *unit);
void experiment_set_metric(struct experiment *experiment, struct metric metric);

/* NULL if there is none. A metric lasts until the next is set. */
const struct column *experiment_column(const struct experiment *experiment, const char *name);
const struct metric *experiment_metric(const struct experiment *experiment, const char *name);

/* Declares a metric that a launch has brought: a standard one, or else, such as a hardware
 * counter, one that is charted and not judged. */
void experiment_meet_metric(struct experiment *experiment, const char *name);
