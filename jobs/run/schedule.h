/* Which points need a launch, in what order, and what that may cost. */
#pragma once

#include "jobs/run/cost.h"

/* Whether it lacks rounds, has demands, or last failed. A skipped point does too: whether it is
 * skipped again is for schedule_is_too_large to say. */
bool schedule_needs_round(const struct point *point);

/* The same, or it lacks profiles, which come after its rounds. */
bool schedule_needs_launch(const struct point *point);

/* The series of `stop_above` among a folder's points: those that differ only in size or, where
 * an experiment's size does not vary, in the problem key that takes the most numbers. */
struct schedule;

struct schedule *schedule_create(const GPtrArray *points);
void schedule_destroy(struct schedule *schedule);

typedef struct schedule Schedule;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Schedule, schedule_destroy)

/* To be told whenever the launches of a point have changed. */
void schedule_note_launches(struct schedule *schedule, const struct point *point);

/* The points that will be compared with it, and itself: those that solve its problem. */
const GPtrArray *schedule_peers(const struct schedule *schedule, const struct point *point);

/* Where it and its peers lie along their series, which must start from small to large. With no
 * series, below all others. */
double schedule_place(const struct schedule *schedule, const struct point *point);

/* If the point has no sample yet and a smaller one of its series took too long: why. Else NULL. */
char *schedule_is_too_large(const struct schedule *schedule, const struct point *point);

/* Whether running the sweep again would do anything about this point. */
bool schedule_is_open(const struct schedule *schedule, const struct point *point);

/* The first point of its series, or itself: such points must stay together in one job. */
const struct point *schedule_leader(const struct schedule *schedule, const struct point *point);

/* What is still to run of it, with a forecast from its experiment's other points. */
struct cost schedule_cost(const struct schedule *schedule, const struct point *point);

/* Whether its next launch is worth starting when only these seconds are left. */
bool schedule_has_time(const struct schedule *schedule, const struct point *point, double seconds);
