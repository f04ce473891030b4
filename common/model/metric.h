/* What is measured. Time is one metric among others.
 *
 * A launch gives observations. Each becomes a sample of one of its point's measurements, and an
 * estimate (sampling.h) sums up a measurement's samples. */
#pragma once

#include "common/options.h"
#include "common/statistics/sampling.h"

/* The two metrics that every workload has. A launch holds one of each for every repetition. */
#define METRIC_TIME "seconds"
#define METRIC_WORK "work"

/* Of a launch whose repetitions are a program's steps. */
#define METRIC_TIMED_STEPS "timed_steps"
#define METRIC_SLOW_SHARE "slow_share"

/* Of a launch with `energy = yes`. The note names their source, or starts with ENERGY_NONE and says
 * why there are none. */
#define METRIC_ENERGY "energy_joules"
#define METRIC_POWER "power_watts"
#define ENERGY_NOTE "energy_note"
#define ENERGY_NONE "no energy figure: "

/* Of a launch under the profiler. Among the call sites, this function is OpenMP's region. */
#define METRIC_FUNCTIONS "function_seconds"
#define METRIC_SERIAL_FUNCTIONS "serial_function_seconds"
#define METRIC_FUNCTION_SAMPLES "function_samples"
#define REGION_FUNCTION "omp parallel"

/* The rows of METRIC_FUNCTIONS that are no function have no file. The last is the only one that is
 * not sampled. */
#define OTHER_FUNCTIONS "(other functions)"
#define NOT_SAMPLED "(idle or in the kernel)"

/* Its texts are interned, and never NULL. */
struct metric {
    const char *name, *unit;
    const char *label; /* for people; may be empty */
    const char
        *stack; /* metrics with the same one are the parts of a whole, such as "phases". The first
                   is the useful part; one without its unit is a share shown beside them. */
    const char *bounds;  /* the metric of which this is the upper limit, and on whose chart it is */
    const char *formula; /* by which it follows from other metrics */
    enum better better;
    bool charted; /* it gets a chart of its own */
};

/* What Shoal itself measures of a launch, whatever the workload. A sweep or a workload that
 * declares one of these names has its own way. */
extern const struct option_spec standard_metrics[];

/* Interns the texts, which may be NULL. */
struct metric metric_interned(struct metric metric);
struct metric metric_of_spec(const struct option_spec *spec);

/* "", "lower" or "higher". */
const char *better_name(enum better better);
bool better_from_name(const char *name, enum better *better);

/* A rate is better higher, and a time lower. */
enum better better_of_unit(const char *unit);

/* Coordinates say where in a program's table a value stands: at bytes=1024, or at kernel=Triad
 * and rank=3. They are one interned text, so equal ones are the same pointer. NULL is none. */
const char *coordinates_intern(const struct record *coordinates);
const char *coordinates_from_text(const char *text); /* a stored copy of such a text */
struct record *coordinates_record(const char *at);

/* The same with the coordinate `host` added, or taken away. `host` then gets it, or NULL. */
#define HOST_COORDINATE "host"
const char *coordinates_with_host(const char *at, const char *host);
const char *coordinates_without_host(const char *at, const char **host);

/* "kernel=Triad rank=3" */
char *coordinates_title(const char *at);

struct observation {
    const char *metric, *at; /* interned */
    double value;
    bool is_derived; /* it is worked out anew from the others, and not stored */
};

static inline bool metric_is_energy(const char *name) {
    return g_str_equal(name, METRIC_ENERGY) || g_str_equal(name, METRIC_POWER);
}
