/* A request for memory that the processor would not think of fetching by itself. */
#pragma once

#include <stddef.h>

enum { CACHE_LINE = 64 };

/* Always inlined, because gcc sees no effect in a call to it and drops the call. */
__attribute__((always_inline)) static inline void prefetch(const void *start, size_t bytes) {
    for (size_t offset = 0; offset < bytes; offset += CACHE_LINE)
        __builtin_prefetch((const char *)start + offset);
}
