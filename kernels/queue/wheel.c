/* A hierarchical timing wheel, whose buckets are chains of small arrays.
 *
 * Read times as numbers of DIGIT_BITS-bit digits. An entry lies on the level of the highest digit
 * in which its due time differs from `now`, in the bucket for its value of that digit. So the
 * buckets, level after level, are in order of time, each on level 0 holds one due time, and entries
 * that are due together share a bucket, in order of arrival. When `now` reaches a bucket above
 * level 0, its entries are dealt out to the levels below. No two entries are ever compared. */
#include "kernels/queue/prefetch.h"
#include "kernels/queue/simulation.h"

#include <stdlib.h>

enum {
    DIGIT_BITS = 8,
    LEVEL_BUCKETS = 1 << DIGIT_BITS,
    BUCKETS = (64 + DIGIT_BITS - 1) / DIGIT_BITS * LEVEL_BUCKETS,
    CHUNK_ENTRIES = 62,
};

struct chunk {
    struct queue_entry entries[CHUNK_ENTRIES];
    struct chunk *next;
};

/* All chunks of a bucket but its last are full. An empty bucket has no chunk, and NULL pointers. */
struct bucket {
    struct queue_entry *write, *end; /* the room left in the last chunk */
    struct chunk *first;
    uint64_t earliest;
};

struct queue {
    /* The entries left in the open chunk, which has left its bucket. They are due `now`. */
    const struct queue_entry *read, *stop;
    struct chunk *open;
    uint64_t now; /* when the last entry taken out was due */

    struct chunk *spare;
    size_t count, chunks;

    uint64_t filled_words;         /* a bit for each word of `filled` that is not 0 */
    uint64_t filled[BUCKETS / 64]; /* a bit for each bucket that is not empty */
    struct bucket buckets[BUCKETS];
};

_Static_assert(BUCKETS <= 64 * 64, "filled_words must cover every bucket");

static struct queue *create(void) {
    return calloc(1, sizeof(struct queue));
}

static void free_chain(struct chunk *chunk) {
    while (chunk) {
        struct chunk *next = chunk->next;
        free(chunk);
        chunk = next;
    }
}

static void destroy(struct queue *queue) {
    if (!queue)
        return;
    for (size_t index = 0; index < BUCKETS; index++)
        free_chain(queue->buckets[index].first);
    free_chain(queue->spare);
    free(queue->open);
    free(queue);
}

static void recycle(struct queue *queue, struct chunk *chunk) {
    chunk->next = queue->spare;
    queue->spare = chunk;
}

/* Holds enough chunks for `count` entries however they are spread, so that only a push can fail:
 * the full ones, a part-filled one for each bucket in use, and the open one. */
static bool reserve(struct queue *queue, size_t count) {
    const size_t needed = count / CHUNK_ENTRIES + (count < BUCKETS ? count : BUCKETS) + 1;
    for (; queue->chunks < needed; queue->chunks++) {
        struct chunk *chunk = malloc(sizeof *chunk);
        if (!chunk)
            return false;
        recycle(queue, chunk);
    }
    return true;
}

static struct chunk *last_chunk(const struct bucket *bucket) {
    return (struct chunk *)(bucket->end - CHUNK_ENTRIES);
}

/* Gives a bucket a further chunk, or its first one for an entry that is due at `due`. */
static void extend(struct queue *queue, size_t index, uint64_t due) {
    struct bucket *bucket = &queue->buckets[index];
    struct chunk *chunk = queue->spare;
    queue->spare = chunk->next;
    chunk->next = NULL;
    if (bucket->first) {
        last_chunk(bucket)->next = chunk;
    } else {
        bucket->first = chunk;
        bucket->earliest = due;
        queue->filled[index / 64] |= UINT64_C(1) << index % 64;
        queue->filled_words |= UINT64_C(1) << index / 64;
    }
    bucket->write = chunk->entries;
    bucket->end = chunk->entries + CHUNK_ENTRIES;
}

static inline void append(struct queue *queue, size_t index, struct queue_entry entry) {
    struct bucket *bucket = &queue->buckets[index];
    if (__builtin_expect(bucket->write == bucket->end, false))
        extend(queue, index, entry.due);
    *bucket->write++ = entry;
}

static inline void place(struct queue *queue, struct queue_entry entry) {
    const uint64_t differing = entry.due ^ queue->now;
    if (__builtin_expect(differing < LEVEL_BUCKETS, true)) {
        append(queue, entry.due % LEVEL_BUCKETS, entry);
        return;
    }
    const size_t level = (size_t)(63 - __builtin_clzll(differing)) / DIGIT_BITS;
    const size_t index = level * LEVEL_BUCKETS + (entry.due >> level * DIGIT_BITS) % LEVEL_BUCKETS;
    append(queue, index, entry);
    uint64_t *earliest = &queue->buckets[index].earliest;
    *earliest = entry.due < *earliest ? entry.due : *earliest;
}

static size_t first_filled(const struct queue *queue) {
    const size_t word = (size_t)__builtin_ctzll(queue->filled_words);
    return word * 64 + (size_t)__builtin_ctzll(queue->filled[word]);
}

/* Makes a bucket's first chunk the open one. Chunks lie anywhere in memory, where the processor
 * would not look ahead by itself. */
static void open_chunk(struct queue *queue, size_t index) {
    struct bucket *bucket = &queue->buckets[index];
    struct chunk *chunk = bucket->first;
    if (queue->open)
        recycle(queue, queue->open);
    queue->open = chunk;
    queue->read = chunk->entries;
    if (chunk->next) {
        queue->stop = chunk->entries + CHUNK_ENTRIES;
        bucket->first = chunk->next;
        prefetch(chunk->next, sizeof *chunk);
        return;
    }
    queue->stop = bucket->write;
    *bucket = (struct bucket){0};
    queue->filled[index / 64] &= ~(UINT64_C(1) << index % 64);
    queue->filled_words &= ~((uint64_t)(queue->filled[index / 64] == 0) << index / 64);
}

static void deal_out(struct queue *queue, size_t index) {
    while (queue->buckets[index].first) {
        open_chunk(queue, index);
        for (const struct queue_entry *entry = queue->read; entry != queue->stop; entry++)
            place(queue, *entry);
    }
}

static bool peek(const struct queue *queue, uint64_t *due) {
    if (queue->count == 0)
        return false;
    *due = queue->read != queue->stop ? queue->now : queue->buckets[first_filled(queue)].earliest;
    return true;
}

/* Opens the chunk with the earliest entry, unless that is due after `until`: `now` must not pass a
 * time for which an entry may yet be pushed. */
__attribute__((noinline)) static bool turn(struct queue *queue, uint64_t until) {
    if (!queue->filled_words)
        return false;
    const size_t index = first_filled(queue);
    if (queue->buckets[index].earliest > until)
        return false;
    queue->now = queue->buckets[index].earliest;
    if (index >= LEVEL_BUCKETS)
        deal_out(queue, index);
    open_chunk(queue, queue->now % LEVEL_BUCKETS);
    return true;
}

static inline bool front(struct queue *queue, uint64_t until, struct queue_entry *entry) {
    if (__builtin_expect(queue->read == queue->stop, false) && !turn(queue, until))
        return false;
    *entry = *queue->read;
    return entry->due <= until;
}

static bool push(struct queue *queue, struct queue_entry entry) {
    if (!reserve(queue, queue->count + 1))
        return false;
    queue->count++;
    place(queue, entry);
    return true;
}

static bool pop(struct queue *queue, struct queue_entry *entry) {
    if (!front(queue, UINT64_MAX, entry))
        return false;
    queue->read++;
    queue->count--;
    return true;
}

static inline void replace(struct queue *queue, struct queue_entry entry) {
    queue->read++;
    place(queue, entry);
}

static void advance(struct queue *queue, uint64_t until, struct queue_tally *tally) {
    queue_simulate(queue, until, tally, front, replace);
}

const struct queue_variant queue_wheel = {
    .name = "wheel",
    .summary = "hierarchical timing wheel",
    .entry_bytes = sizeof(struct queue_entry) + 1, /* with its share of a chunk's link */
    .create = create,
    .destroy = destroy,
    .push = push,
    .peek = peek,
    .pop = pop,
    .advance = advance,
};
