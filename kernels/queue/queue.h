/* Priority queues that schedule game entities. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* A queue orders entries by `due` alone, and only carries the rest. */
struct queue_entry {
    uint64_t due;
    uint32_t id, period;
};

/* The updates made so far. It starts as zeros. */
struct queue_tally {
    uint64_t updates, checksum;
};

/* Each variant defines its own. */
struct queue;

/* Entries come out by due time, and those due together in the order in which they went in. */
struct queue_variant {
    const char *name, *summary;
    size_t entry_bytes; /* the most that an entry takes in a large queue */
    bool linear;        /* an operation takes time in proportion to the entries */

    struct queue *(*create)(void); /* NULL without memory */
    void (*destroy)(struct queue *queue);

    /* The entry must not be due before the last one taken out. Without memory this returns false
     * and leaves the queue as it was. */
    bool (*push)(struct queue *queue, struct queue_entry entry);

    /* The earliest due time, and the entry that has it. Both return false on an empty queue. */
    bool (*peek)(const struct queue *queue, uint64_t *due);
    bool (*pop)(struct queue *queue, struct queue_entry *entry);

    /* Updates each entry that is due at or before `until`, and puts it back a period later: the
     * loop of simulation.h. Periods must be at least 1, and must not take `until` past 2^64 - 1. */
    void (*advance)(struct queue *queue, uint64_t until, struct queue_tally *tally);
};

/* In alphabetical order, ending with NULL. */
extern const struct queue_variant *const queue_variants[];

/* NULL if no variant has this name. */
static inline const struct queue_variant *queue_variant_named(const char *name) {
    const struct queue_variant *const *variant = queue_variants;
    while (*variant && strcmp((*variant)->name, name) != 0)
        variant++;
    return *variant;
}
