/* Pictures of the ocean and its census, taken in a run of their own. */
#pragma once

#include "common/record.h"
#include "kernels/ocean/ocean.h"

/* Whether the keys `snapshots` or `census` ask for anything. */
bool observing(const struct record *values);

/* Makes the folder `output`, or says why it cannot be written. */
bool observe_prepare(const struct record *values, GError **error);

/* Takes an ocean from generation 0 as far as is asked. Every rank calls it, and rank 0 writes. */
bool observe(struct ocean *ocean, const struct ocean_model *model, const struct record *values,
             GError **error);
