/* Memory on cache lines of its own, so that games on different threads never share one. */
#pragma once

#include <stdlib.h>
#include <string.h>

/* Zeroed, and released with free. NULL without memory. */
static inline void *lines_allocate(size_t bytes) {
    const size_t pair = 128; /* prefetchers fetch lines two at a time */
    const size_t rounded = (bytes + pair - 1) / pair * pair;
    void *memory = aligned_alloc(pair, rounded);
    return memory ? memset(memory, 0, rounded) : NULL;
}
