/* What a study is made of: experiments, their points, and each point's launches. */
#pragma once

#include "common/options.h"
#include "common/record.h"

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

/* A key or a metric of an experiment. */
struct column {
    char *name;
    enum role role;
    char *unit;   /* may be empty */
    bool grows;   /* follows the processor count in a weak-scaling series */
    bool charted; /* a metric that gets a chart of its own */
};

/* A section of a sweep file. */
struct experiment {
    char *name, *workload;
    char *work_unit;    /* what `work` counts; may be empty */
    GPtrArray *columns; /* struct column */
    GPtrArray *points;  /* struct point, borrowed; experiments may share points */
};

struct experiment *experiment_create(const char *name, const char *workload, const char *work_unit);
void experiment_destroy(struct experiment *experiment);

/* Adds a column, or replaces the one of that name. */
struct column *experiment_set_column(struct experiment *experiment, const char *name,
                                     enum role role, const char *unit);
const struct column *experiment_column(const struct experiment *experiment, const char *name);

struct repetition {
    double seconds;
    double work; /* NaN if the program declares none */
};

/* One start of the program. Only a launch that is ok has repetitions. */
struct launch {
    uint32_t round;   /* from 1 */
    uint32_t attempt; /* its place among the point's launches, failed ones included */
    enum status status;
    double elapsed;       /* wall seconds, start-up included */
    GArray *repetitions;  /* struct repetition */
    char *checksum;       /* NULL if the program gives none */
    char *cause, *log;    /* why it is not ok, and its log, relative to the folder; or NULL */
    struct record *notes; /* metrics, phase times and placement: further columns of timings.csv */
    struct record *trace; /* when, where and from what: started, run, launcher, extra keys */
};

struct launch *launch_create(uint32_t round, enum status status);
void launch_destroy(struct launch *launch);

/* The launch's sample: the median of its repetitions. */
double launch_seconds(const struct launch *launch);

enum { POINT_ID_SIZE = 17 };

struct point {
    char id[POINT_ID_SIZE];        /* stands for problem, method and resources */
    char problem[POINT_ID_SIZE];   /* equal for points that must agree on the checksum */
    uint32_t slot;                 /* its number in the folder, which never changes */
    struct experiment *experiment; /* the first that holds it, borrowed */
    struct record *values;         /* every key, resolved, with `workload` and `parallel` */
    struct record *request;        /* the keys that the sweep set, as it set them */
    GPtrArray *launches;           /* struct launch, oldest first */
    bool mismatch;                 /* its problem has more than one answer */
};

struct point *point_create(struct experiment *experiment);
void point_destroy(struct point *point);

/* Mismatch; else pending with no launch; else as its last launch, but ok rather than skipped or
 * pending if it has samples. A point that is ok may still lack rounds: see point_is_finished. */
enum status point_status(const struct point *point);

/* NULL if there is none. */
const struct launch *point_last_launch(const struct point *point);

/* How many of its launches are ok, and the wall seconds that those took. */
uint32_t point_rounds(const struct point *point);
double point_spent(const struct point *point);

/* The samples of the launches that are ok, as an array of double. */
GArray *point_samples(const struct point *point);

/* Whether it has the rounds that its measuring keys ask for. */
bool point_is_finished(const struct point *point);

/* Whether a key asks a launch for something further: pictures, counters, an extracted value. */
bool point_is_extra_key(const struct point *point, const char *key);

/* "strong: variant=mpi size=1024 cores=4", from the keys that the sweep set. */
char *point_title(const struct point *point);

/* Sets `mismatch` on all points of each problem whose checksums differ: as numbers where a point
 * has a `tolerance`, else as text. */
void points_verify(GPtrArray *points);
