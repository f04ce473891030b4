/* A binary heap in an array that doubles. */
#define ARITY 2
#include "kernels/queue/array_heap.h"

static inline size_t least_of(const heap_key *keys, size_t family) {
    return family + (keys[family + 1] < keys[family]);
}

const struct queue_variant queue_heap = {
    .name = "heap",
    .summary = "binary heap in an array that doubles",
    .entry_bytes = ENTRY_BYTES,
    .create = create,
    .destroy = destroy,
    .push = push,
    .peek = peek,
    .pop = pop,
    .advance = advance,
};
