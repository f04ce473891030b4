/* A heap of 16-byte keys in an array that doubles. A variant defines ARITY, the number of children
 * of a node, before it includes this, and `least_of` after. */
#pragma once

#include "kernels/queue/prefetch.h"
#include "kernels/queue/simulation.h"

#include <stdlib.h>
#include <string.h>

/* From the top: 64 bits of due time; 32 of arrival, which orders ties; and 32 for the slot that
 * holds the rest of the entry, which stays there while its key moves. */
typedef __uint128_t heap_key;

struct slot {
    uint32_t id, period;
};

/* With the root at ARITY - 1, each family of children starts at a multiple of ARITY. */
enum { ROOT = ARITY - 1, FIRST_CAPACITY = 16 };

/* How many descendants of a node are fetched ahead: a whole generation, in four cache lines. */
enum { LOOK_AHEAD = 16 };

/* Arrivals start just short of running out, so that renumbering is no rare path. The limit on
 * capacity leaves at least half of the numbers free after it. */
static const uint32_t first_arrival = UINT32_MAX - 500;
static const size_t most_capacity = (size_t)1 << 31;

/* The heap runs from ROOT to just before `end`. Vacant keys follow, each with a free slot. They
 * come after any entry, so a family can always be compared whole. */
struct queue {
    heap_key *keys;
    struct slot *slots;
    size_t end, capacity;
    uint32_t next_arrival;
};

enum { ENTRY_BYTES = 2 * (sizeof(heap_key) + sizeof(struct slot)) };

/* Which of the ARITY keys from keys[family] on is the least. */
static inline size_t least_of(const heap_key *keys, size_t family);

static heap_key make_key(uint64_t due, uint32_t arrival, uint32_t slot) {
    return (heap_key)due << 64 | ((uint64_t)arrival << 32 | slot);
}

static heap_key vacant_key(uint32_t slot) {
    return make_key(UINT64_MAX, UINT32_MAX, slot);
}

static uint64_t due_of(heap_key key) {
    return (uint64_t)(key >> 64);
}

static uint32_t slot_of(heap_key key) {
    return (uint32_t)key;
}

static size_t first_child(size_t node) {
    return ARITY * (node - ROOT + 1);
}

static size_t first_descendant(size_t node) {
    for (size_t generation = 1; generation < LOOK_AHEAD; generation *= ARITY)
        node = first_child(node);
    return node;
}

static size_t parent(size_t node) {
    return node / ARITY + ROOT - 1;
}

static struct queue *create(void) {
    struct queue *queue = malloc(sizeof *queue);
    if (queue)
        *queue = (struct queue){.end = ROOT, .next_arrival = first_arrival};
    return queue;
}

static void destroy(struct queue *queue) {
    if (!queue)
        return;
    free(queue->keys);
    free(queue->slots);
    free(queue);
}

static bool grow(struct queue *queue) {
    if (queue->capacity == most_capacity)
        return false;
    const size_t capacity = queue->capacity ? 2 * queue->capacity : FIRST_CAPACITY;
    struct slot *slots = reallocarray(queue->slots, capacity, sizeof *slots);
    if (!slots)
        return false;
    queue->slots = slots;
    heap_key *keys = aligned_alloc(CACHE_LINE, capacity * sizeof *keys);
    if (!keys)
        return false;
    if (queue->keys)
        memcpy(keys, queue->keys, queue->capacity * sizeof *keys);
    free(queue->keys);
    queue->keys = keys;
    for (; queue->capacity < capacity; queue->capacity++)
        keys[queue->capacity] = vacant_key((uint32_t)queue->capacity);
    return true;
}

static int compare_keys(const void *left, const void *right) {
    const heap_key *a = left;
    const heap_key *b = right;
    return (*a > *b) - (*a < *b);
}

/* Numbers the arrivals afresh from 0, in the same order. A sorted array is still a heap. */
static void renumber(struct queue *queue) {
    heap_key *keys = &queue->keys[ROOT];
    const uint32_t count = (uint32_t)(queue->end - ROOT);
    qsort(keys, count, sizeof *keys, compare_keys);
    for (uint32_t index = 0; index < count; index++)
        keys[index] = make_key(due_of(keys[index]), index, slot_of(keys[index]));
    queue->next_arrival = count;
}

/* Puts an entry in a slot, and gives its key. */
static inline heap_key arrive(struct queue *queue, struct queue_entry entry, uint32_t slot) {
    if (queue->next_arrival == UINT32_MAX)
        renumber(queue);
    queue->slots[slot] = (struct slot){.id = entry.id, .period = entry.period};
    return make_key(entry.due, queue->next_arrival++, slot);
}

static inline void sift_up(heap_key *keys, size_t hole, heap_key key) {
    for (; hole > ROOT && key < keys[parent(hole)]; hole = parent(hole))
        keys[hole] = keys[parent(hole)];
    keys[hole] = key;
}

/* Most keys belong near the leaves, so the hole goes all the way down and the key climbs back.
 * While one family is compared, those that may come later are on their way from memory. */
static inline void replace_root(heap_key *keys, size_t end, heap_key key) {
    size_t hole = ROOT;
    for (size_t family = first_child(hole); family < end; family = first_child(hole)) {
        const size_t ahead = first_descendant(hole);
        if (ahead + LOOK_AHEAD <= end)
            prefetch(&keys[ahead], sizeof *keys * LOOK_AHEAD);
        const size_t least = least_of(keys, family);
        keys[hole] = keys[least];
        hole = least;
    }
    sift_up(keys, hole, key);
}

static bool push(struct queue *queue, struct queue_entry entry) {
    if (queue->end >= queue->capacity && !grow(queue))
        return false;
    const heap_key key = arrive(queue, entry, slot_of(queue->keys[queue->end]));
    sift_up(queue->keys, queue->end++, key);
    return true;
}

static bool peek(const struct queue *queue, uint64_t *due) {
    if (queue->end == ROOT)
        return false;
    *due = due_of(queue->keys[ROOT]);
    return true;
}

static inline bool front(struct queue *queue, uint64_t until, struct queue_entry *entry) {
    uint64_t due;
    if (!peek(queue, &due) || due > until)
        return false;
    const struct slot slot = queue->slots[slot_of(queue->keys[ROOT])];
    *entry = (struct queue_entry){.due = due, .id = slot.id, .period = slot.period};
    return true;
}

static bool pop(struct queue *queue, struct queue_entry *entry) {
    if (!front(queue, UINT64_MAX, entry))
        return false;
    const heap_key last = queue->keys[--queue->end];
    queue->keys[queue->end] = vacant_key(slot_of(queue->keys[ROOT]));
    if (queue->end > ROOT)
        replace_root(queue->keys, queue->end, last);
    return true;
}

/* One of the root's children is the next to come out, so their slots are fetched ahead. */
static inline void replace(struct queue *queue, struct queue_entry entry) {
    replace_root(queue->keys, queue->end, arrive(queue, entry, slot_of(queue->keys[ROOT])));
    for (size_t child = first_child(ROOT); child < first_child(ROOT + 1); child++)
        __builtin_prefetch(&queue->slots[slot_of(queue->keys[child])]);
}

static void advance(struct queue *queue, uint64_t until, struct queue_tally *tally) {
    queue_simulate(queue, until, tally, front, replace);
}
