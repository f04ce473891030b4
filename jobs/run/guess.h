/* How long a launch will take of a point that has had none, by the points that have. */
#pragma once

#include "common/model/point.h"

struct guesses;

/* From all that these points' experiments have measured. Nothing is fitted before it is asked for.
 */
struct guesses *guesses_create(const GPtrArray *points);
void guesses_destroy(struct guesses *guesses);

/* Wall seconds, forecast from the points that differ from it in one numeric key, or in a resource
 * and one other. NaN if those allow no forecast. */
double guesses_launch_seconds(struct guesses *guesses, const struct point *point);
