/* The ocean: fish and sharks on a torus, as a cellular automaton. docs/ocean.md has the rules.
 *
 * A variant decides how the grid is shared out, and a stencil how rows are stored and stepped.
 * Every pairing computes the same ocean. */
#pragma once

#include "kernels/ocean/core/ocean.h"
#include "kernels/ocean/stencils/dispatch.h"

extern const struct ocean_variant *const ocean_variants[];
