/* A four-way heap: half as deep as a binary one, and a node's children fill one cache line. */
#define ARITY 4
#include "kernels/queue/array_heap.h"

/* A knock-out in two rounds. No predictor can guess its outcome, so the mask stands in for a branch
 * in `right_key < left_key ? right : left`. */
static inline size_t least_of(const heap_key *keys, size_t family) {
    const heap_key *key = &keys[family];
    const size_t left = family + (key[1] < key[0]);
    const size_t right = family + 2 + (key[3] < key[2]);
    const heap_key left_key = key[1] < key[0] ? key[1] : key[0];
    const heap_key right_key = key[3] < key[2] ? key[3] : key[2];
    return left + ((right - left) & -(size_t)(right_key < left_key));
}

const struct queue_variant queue_dary = {
    .name = "dary",
    .summary = "four-way heap, with a node's children in one cache line",
    .entry_bytes = ENTRY_BYTES,
    .create = create,
    .destroy = destroy,
    .push = push,
    .peek = peek,
    .pop = pop,
    .advance = advance,
};
