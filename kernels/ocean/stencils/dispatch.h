/* Choosing a stencil. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct ocean_stencil;

enum ocean_support { OCEAN_SUPPORTED, OCEAN_NOT_BUILT, OCEAN_CPU_LACKS };

enum ocean_support ocean_isa_support(const char *isa);

/* Each build of each stencil that runs here, `plain` first; NULL past the last. */
const struct ocean_stencil *ocean_stencil_at(size_t index);

/* "plain", "bytes" or "bits", for an ISA or for "auto", the best that this CPU has. NULL if it
 * cannot run here. `plain` has no vectors, so it takes any ISA and reports "scalar". */
const struct ocean_stencil *ocean_stencil_find(const char *name, const char *isa);

/* The same stencil and ISA with narrower vectors, if a row of this width fits in one of them. */
const struct ocean_stencil *ocean_stencil_fit(const struct ocean_stencil *stencil, uint32_t width);

/* The build that runs on every processor of this architecture. */
const struct ocean_stencil *ocean_stencil_baseline(const char *name);

const char *ocean_stencil_isa(const struct ocean_stencil *stencil);
