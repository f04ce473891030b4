/* Which points each round launches, and in what order. */
#pragma once

#include "jobs/run/schedule.h"

struct turn {
    struct point *point;
    enum launch_kind kind;
};

struct rounds;

/* The rounds of these points, which are open. */
struct rounds *rounds_create(const struct schedule *schedule, const GPtrArray *points);
void rounds_destroy(struct rounds *rounds);

typedef struct rounds Rounds;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rounds, rounds_destroy)

/* The next round, as struct turn, by the launches so far. It is empty when all is done. */
const GArray *rounds_next(struct rounds *rounds);

/* Gives a point no further turn. */
void rounds_drop(struct rounds *rounds, const struct point *point);

/* The point that has put an end to this one's rounds in a search: itself if it has won. Else NULL.
 */
const struct point *rounds_winner_over(const struct rounds *rounds, const struct point *point);

struct time_left {
    double least, most; /* seconds of launches */
};

/* `typical` stands in for the launch of a point that has had none and has no `estimate`. If it is
 * NaN and is needed, so is `most`. */
struct time_left rounds_time_left(const struct rounds *rounds, double typical);
