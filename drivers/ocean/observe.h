/* Pictures of the ocean and its census, taken in a run of their own. */
#pragma once

#include "drivers/harness/shoal.h"
#include "kernels/ocean/ocean.h"

/* Whether the keys `snapshots` or `census` ask for anything. */
bool observing(const struct shoal_point *point);

/* Makes the folder `output`, or says why it cannot be written. */
bool observe_prepare(struct shoal_point *point);

/* Takes an ocean from generation 0 as far as is asked. Every rank calls it, and rank 0 writes. */
bool observe(struct ocean *ocean, const struct ocean_model *model, struct shoal_point *point);
