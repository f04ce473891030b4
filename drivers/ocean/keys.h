/* The ocean's keys, and how their values become the kernel's parameters. */
#pragma once

#include "drivers/harness/shipped.h"
#include "kernels/ocean/ocean.h"

/* All but `variant`. */
extern const struct shoal_key ocean_keys[];

/* Derives `width` and `height` from `size`, multiplies the height by `scale`, unsets the keys that
 * the variant or the stencil ignores and refuses what cannot work, the same on any machine.
 * `memory` gets the bytes that all ranks together will hold. */
bool ocean_keys_resolve(struct shoal_point *point, uint64_t scale, double *memory);

/* From resolved values. Fails if this machine cannot run the ISA that they name. */
bool ocean_keys_to_params(struct shoal_point *point, struct ocean_params *params);
