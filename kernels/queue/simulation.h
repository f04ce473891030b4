/* The loop that every variant's `advance` inlines, since a call for each operation would cost as
 * much as the fastest queue's own work. */
#pragma once

#include "kernels/queue/queue.h"

/* Copies the earliest entry if it is due at or before `until`. */
typedef bool queue_front(struct queue *queue, uint64_t until, struct queue_entry *entry);

/* Takes out the entry that `front` has just given, and pushes this one. As the queue does not grow,
 * that cannot fail. */
typedef void queue_replace(struct queue *queue, struct queue_entry entry);

__attribute__((always_inline)) static inline void
queue_simulate(struct queue *queue, uint64_t until, struct queue_tally *tally, queue_front *front,
               queue_replace *replace) {
    uint64_t updates = tally->updates;
    uint64_t checksum = tally->checksum;
    for (struct queue_entry entry; front(queue, until, &entry); updates++) {
        checksum = checksum * UINT64_C(0x100000001B3) + ((uint64_t)entry.id + 1);
        entry.due += entry.period;
        replace(queue, entry);
    }
    *tally = (struct queue_tally){.updates = updates, .checksum = checksum};
}
