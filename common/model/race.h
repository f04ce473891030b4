/* How the commands of a race stand against the first, at any time while their rounds come in. */
#pragma once

#include "common/model/point.h"
#include "common/statistics/ratio.h"

struct race {
    /* Each experiment is a command, and all have their points in the same order. */
    const GPtrArray *experiments;
    double threshold; /* a share; what differs by less is the same */
    bool is_gate;     /* it must also be known whether a slowdown clears the threshold */
    double budget;    /* seconds of launches, of all commands together */
};

/* How many points each command has. */
static inline guint race_points(const struct race *race) {
    return ((const struct experiment *)race->experiments->pdata[0])->points->len;
}

static inline const struct point *race_point(const struct race *race, guint command, guint point) {
    return ((const struct experiment *)race->experiments->pdata[command])->points->pdata[point];
}

struct race_result {
    const struct measurement *first, *other; /* of the objective; NULL if it has no sample */
    struct estimate ratio;                   /* other over first */
    struct estimate worse;                   /* the same, turned so that above 1 is worse */
    enum verdict verdict;
};

/* How a point of a later command stands against its like of the first. */
struct race_result race_result(const struct race *race, guint command, guint point);

/* Whether further rounds could still change what is said of it. */
bool race_is_open(const struct race *race, guint command, guint index);
