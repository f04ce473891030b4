/* A race launches commands until each is decided against the first. */
#pragma once

#include "common/model/race.h"
#include "jobs/run/rounds.h"

/* Drops the points that need no further round. */
void race_review(const struct race *race, struct rounds *rounds);
