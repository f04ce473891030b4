/* One start of a program, and what came of it. */
#pragma once

#include "common/model/metric.h"

enum status {
    STATUS_OK,
    STATUS_FAILED,
    STATUS_TIMEOUT,
    STATUS_SKIPPED,
    STATUS_PENDING,
    STATUS_MISMATCH,
};

const char *status_name(enum status status);
bool status_from_name(const char *name, enum status *status);

struct repetition {
    double seconds;
    double work; /* NaN if the program declares none */
};

/* Only a launch that is ok has repetitions and observations. */
struct launch {
    uint32_t round;   /* its number among the point's launches that are ok, from 1 */
    uint32_t attempt; /* its place among all of them, failed ones included */
    uint32_t pass;    /* the round of its run, which launches of other points share; 0 if unknown */
    enum status status;
    bool is_profile;      /* it ran under the profiler, so it is no round and has no repetitions */
    double elapsed;       /* wall seconds, start-up included */
    GArray *repetitions;  /* struct repetition */
    GArray *observations; /* struct observation: all else that it measured */
    char *checksum;       /* NULL if the program gives none */
    char *cause, *log;    /* why it is not ok, and its log, relative to the folder; or NULL */
    struct record *notes; /* what Shoal saw of it, such as placement and timer_resolution */
    struct record *trace; /* when, where and how: started, run, launcher, and the keys it served */
};

struct launch *launch_create(uint32_t round, enum status status);
void launch_destroy(struct launch *launch);

typedef struct launch Launch;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Launch, launch_destroy)

/* `at` is from coordinates_intern. A metric is observed at most once at each. */
void launch_observe(struct launch *launch, const char *metric, const char *at, double value);

/* The value of a metric that has no coordinates, or NaN. Of time and work it is the median over
 * the repetitions. */
double launch_value(const struct launch *launch, const char *metric);

/* Removes the observations of a metric. */
void launch_forget(struct launch *launch, const char *metric);
