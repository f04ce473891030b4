/* The sum of the first `size` random numbers. */
#pragma once

#include "kernels/probe.h"

struct sum_variant {
    const char *name, *summary;
    uint64_t (*run)(uint64_t size, uint64_t seed, struct probe *probe);
};

/* The build writes this list from the names of the files. It ends with NULL. */
extern const struct sum_variant *const sum_variants[];
