/* A sorted array, with the earliest entry last. */
#include "kernels/queue/simulation.h"

#include <stdlib.h>

struct queue {
    struct queue_entry *entries;
    size_t count, capacity;
};

static struct queue *create(void) {
    return calloc(1, sizeof(struct queue));
}

static void destroy(struct queue *queue) {
    if (queue)
        free(queue->entries);
    free(queue);
}

/* Puts an entry in place of the last one, and moves it past all that are due no later. */
static void replace(struct queue *queue, struct queue_entry entry) {
    size_t hole = queue->count - 1;
    for (; hole > 0 && queue->entries[hole - 1].due <= entry.due; hole--)
        queue->entries[hole] = queue->entries[hole - 1];
    queue->entries[hole] = entry;
}

static bool push(struct queue *queue, struct queue_entry entry) {
    if (queue->count == queue->capacity) {
        const size_t capacity = 2 * queue->capacity + 1;
        struct queue_entry *entries = reallocarray(queue->entries, capacity, sizeof entry);
        if (!entries)
            return false;
        *queue = (struct queue){entries, queue->count, capacity};
    }
    queue->count++;
    replace(queue, entry);
    return true;
}

static bool peek(const struct queue *queue, uint64_t *due) {
    if (queue->count > 0)
        *due = queue->entries[queue->count - 1].due;
    return queue->count > 0;
}

static bool front(struct queue *queue, uint64_t until, struct queue_entry *entry) {
    if (queue->count > 0)
        *entry = queue->entries[queue->count - 1];
    return queue->count > 0 && entry->due <= until;
}

static bool pop(struct queue *queue, struct queue_entry *entry) {
    const bool found = front(queue, UINT64_MAX, entry);
    queue->count -= found;
    return found;
}

static void advance(struct queue *queue, uint64_t until, struct queue_tally *tally) {
    queue_simulate(queue, until, tally, front, replace);
}

const struct queue_variant queue_array = {
    .name = "array",
    .summary = "sorted array",
    .entry_bytes = 2 * sizeof(struct queue_entry),
    .linear = true,
    .create = create,
    .destroy = destroy,
    .push = push,
    .peek = peek,
    .pop = pop,
    .advance = advance,
};
