/* One round of a point with `hosts`: a launch on each host at the same time, or on disjoint pairs
 * in a few waves. Each launch is made by a process of its own, so none can hold up another. */
#pragma once

#include "common/model/run.h"
#include "jobs/launch/launch.h"

/* A launch, and what is kept beside it. */
struct outcome {
    struct launch *launch;
    GString *log, *evidence;
};

/* An empty array of struct outcome, which owns them. */
GArray *outcomes_create(void);

/* Adds one without a launch. */
struct outcome *outcomes_add(GArray *outcomes);

/* An array of waves, each an array of names such as "n1" or "n1+n2". In a wave no host comes twice,
 * and no pair comes in two. `absent` may name other nodes of the partition. The pairs are then
 * those of the whole partition, as long as each host keeps one, so that runs can be compared. */
GPtrArray *waves_of(char *const *hosts, const struct record *absent, enum hosts kind);

/* Adds the round's outcomes, with the one that stands for the point last; or none, if the round is
 * to be repeated. A host that has failed in this run gets no launch, and once the point is
 * finished, only those that lack samples do. False if that leaves none. */
bool waves_run(struct attempt attempt, const struct run *run, GArray *outcomes);
