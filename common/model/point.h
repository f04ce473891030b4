/* A value for each problem, method and resource key, with all that was measured there. The plan,
 * the results folder and the analysis all hold these. */
#pragma once

#include "common/keys.h"
#include "common/model/experiment.h"
#include "common/model/launch.h"

enum { POINT_ID_SIZE = 17 };

/* Where a search that has ended leaves a point. */
enum standing { STANDING_OPEN, STANDING_OUTRUN, STANDING_WON };

struct point {
    char id[POINT_ID_SIZE];        /* stands for problem, method and resources */
    char problem[POINT_ID_SIZE];   /* equal for points that must agree on the checksum */
    uint32_t slot;                 /* its number in the folder, which never changes */
    struct experiment *experiment; /* the first that holds it, borrowed */
    struct keys keys;              /* every key, resolved */
    struct record *request;        /* the keys that the sweep set, as it set them */
    bool mismatch;                 /* its problem has more than one answer */
    enum standing standing;        /* from searches_judge */
    bool is_unchanged;             /* what produced its last launch, as this command has found */
    bool has_new_hosts;            /* this command has more nodes than it was measured on */
    double unbooked_cpu;           /* the seconds that storing its last launch took, in this run */
    GSList *accepted; /* the attempts that were rejected when they were new, and later accepted */

    /* Kept by point_add_launch and point_add_sample. */
    GPtrArray *launches;     /* struct launch, oldest first */
    GPtrArray *measurements; /* struct measurement, in the order in which they first came */
    GHashTable *index;       /* of those, once they are many */
    struct record *served;   /* the on-demand keys that a launch has served, as they then were */
    const struct launch *missed; /* the first that counted once, and fails by today's sweep */
    uint32_t rounds;             /* launches that are ok, and not profiles */
    uint32_t profiles;
    double spent;      /* the wall seconds of those rounds, as far as `stop_after` needs them */
    double own_cpu;    /* the seconds that Shoal took for them, which count against `budget` too */
    double other_work; /* the CPU seconds that others took of its cores meanwhile */
};

struct point *point_create(struct experiment *experiment);
void point_destroy(struct point *point);

/* Sets a key as a sweep does, in both `keys` and `request`. NULL unsets it. */
void point_ask(struct point *point, const char *key, const char *text);

/* Takes the newest launch and judges it. If it is ok, makes samples of it, derived ones too. */
void point_add_launch(struct point *point, struct launch *launch);

/* Lets a launch that was rejected count whenever it passes. Call it before that launch is added. */
void point_accept(struct point *point, uint32_t attempt);
void point_clear_launches(struct point *point);

/* Files a column that a driver or a journal of format 1 gave as text: a number is an observation,
 * and anything else a note. So is the timer's resolution, which tells nothing of the program. */
void point_read_column(const struct point *point, struct launch *launch, const char *name,
                       const char *text);

/* For values that come without a launch, from a foreign file. `at` is from coordinates_intern. */
void point_add_sample(struct point *point, const char *metric, const char *at,
                      struct sample sample);

/* NULL if it has no sample there. */
const struct measurement *point_measurement(const struct point *point, const char *metric,
                                            const char *at);

/* Whether its program has a path of the user's, and was not built with Shoal. */
bool point_runs_users_program(const struct point *point);

/* The name of the metric that it is judged by, and which way that is better. */
const char *point_objective(const struct point *point);
bool point_is_better_higher(const struct point *point);

/* Whether the sweep itself gives a metric of this name, which Shoal's own then yields to. */
bool point_defines(const struct point *point, const char *metric);

/* Mismatch; else pending with no launch; else as its deciding launch, but ok rather than skipped or
 * pending if it has samples. A point that is ok may still lack rounds: see point_is_finished. */
enum status point_status(const struct point *point);

/* NULL if there is none. */
const struct launch *point_last_launch(const struct point *point);

/* The launch that gives the point its status and cause: the last, or one that misses a `require`
 * that was added after it. */
const struct launch *point_deciding_launch(const struct point *point);

/* From the keys `rounds`, `precision` and `budget`, for launches as long as its own so far, or of
 * `each` seconds. */
struct stopping_rule point_stopping_rule(const struct point *point);
struct stopping_rule point_stopping_rule_for(const struct point *point, double each);

/* Whether its objective has the samples that its measuring keys ask for, at every coordinate;
 * or whether more are of no use, since a stored launch fails it. */
bool point_is_finished(const struct point *point);

/* Whether it has `search = best`; whether that search has ended its rounds, which finishes it; and
 * whether it did so because another point is better. */
bool point_is_searched(const struct point *point);
bool point_is_decided(const struct point *point);
bool point_is_outrun(const struct point *point);

/* Whether other work took enough of its cores' time to show in its own. */
bool point_is_disturbed(const struct point *point);

/* The column in which ranks tell of it. point_read_column knows it. */
#define RANKS_OTHER_WORK "shoal.other_work"

/* Whether it asks for more launches under the profiler than it has; and how many, if a launch takes
 * `each` seconds. */
bool point_lacks_profiles(const struct point *point);
uint64_t point_profiles_left(const struct point *point, double each);

/* Whether it fails by what a rule finds in its stored output. Another launch would
 * print the same, so it gets none. */
bool point_awaits_rule(const struct point *point);

/* On-demand keys ask a launch for something further: pictures, counters, a value from output that
 * was not kept. Adding or changing one costs one more launch, which then notes them all. */
bool point_is_on_demand(const struct point *point, const char *key);
bool point_has_demands(const struct point *point);
void point_note_demands(const struct point *point, struct launch *launch);

/* "strong: variant=mpi size=1024 cores=4", from the keys that the sweep set. */
char *point_title(const struct point *point);

/* Its section of machines.ini; NULL if it has none, or if `machine` is its driver's own key. */
const char *point_machine(const struct point *point);

/* Tells a key of Shoal's from a driver's key of the same name. */
bool point_key_has_role(const struct point *point, const char *key, enum role role);

/* Whether it runs on each host or on pairs, and `hosts` is not its driver's own key. hosts.h has
 * the rest. The second is NULL for any other point. */
bool point_has_hosts(const struct point *point);
const char *point_host_of(const struct point *point, const struct launch *launch);

/* Whether a launch is a sample of the point as a whole, and not only of one host. */
bool point_counts_launch(const struct point *point, const struct launch *launch);
