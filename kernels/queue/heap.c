/* A binary heap in an array that doubles. */
#include "kernels/queue/rank.h"
#include "kernels/queue/simulation.h"

#include <stdlib.h>

enum { ROOT = 1, FIRST_CAPACITY = 16 };

struct node {
    struct rank rank;
    uint32_t id, period;
};

/* The heap is nodes[1] to nodes[count]; the children of i are 2i and 2i + 1. */
struct queue {
    struct node *nodes;
    size_t count, capacity;
    uint64_t arrivals;
};

static struct queue *create(void) {
    return calloc(1, sizeof(struct queue));
}

static void destroy(struct queue *queue) {
    if (queue)
        free(queue->nodes);
    free(queue);
}

static bool grow(struct queue *queue) {
    const size_t capacity = queue->capacity ? 2 * queue->capacity : FIRST_CAPACITY;
    struct node *nodes = reallocarray(queue->nodes, capacity, sizeof *nodes);
    if (!nodes)
        return false;
    queue->nodes = nodes;
    queue->capacity = capacity;
    return true;
}

static struct node arrive(struct queue *queue, struct queue_entry entry) {
    return (struct node){{.due = entry.due, .arrival = queue->arrivals++}, entry.id, entry.period};
}

static inline void sift_up(struct node *nodes, size_t hole, struct node node) {
    for (; hole > ROOT && rank_before(node.rank, nodes[hole / 2].rank); hole /= 2)
        nodes[hole] = nodes[hole / 2];
    nodes[hole] = node;
}

/* Most nodes belong near the leaves. So the hole goes all the way down, at one comparison a level
 * instead of two, and the node climbs back from there. */
static inline void replace_root(struct node *nodes, size_t count, struct node node) {
    size_t hole = ROOT;
    while (2 * hole < count) {
        size_t child = 2 * hole;
        if (4 * child + 7 <= count) {
            __builtin_prefetch(&nodes[4 * child]);
            __builtin_prefetch(&nodes[4 * child + 2].id);
            __builtin_prefetch(&nodes[4 * child + 5].rank.due);
        }
        child += rank_before(nodes[child + 1].rank, nodes[child].rank);
        nodes[hole] = nodes[child];
        hole = child;
    }
    if (2 * hole == count) {
        nodes[hole] = nodes[count];
        hole = count;
    }
    sift_up(nodes, hole, node);
}

static bool push(struct queue *queue, struct queue_entry entry) {
    if (ROOT + queue->count >= queue->capacity && !grow(queue))
        return false;
    sift_up(queue->nodes, ++queue->count, arrive(queue, entry));
    return true;
}

static bool peek(const struct queue *queue, uint64_t *due) {
    if (queue->count == 0)
        return false;
    *due = queue->nodes[ROOT].rank.due;
    return true;
}

static bool front(struct queue *queue, uint64_t until, struct queue_entry *entry) {
    if (!peek(queue, &entry->due) || entry->due > until)
        return false;
    entry->id = queue->nodes[ROOT].id;
    entry->period = queue->nodes[ROOT].period;
    return true;
}

static bool pop(struct queue *queue, struct queue_entry *entry) {
    if (!front(queue, UINT64_MAX, entry))
        return false;
    const struct node last = queue->nodes[queue->count--];
    replace_root(queue->nodes, queue->count, last);
    return true;
}

static void replace(struct queue *queue, struct queue_entry entry) {
    replace_root(queue->nodes, queue->count, arrive(queue, entry));
}

static void advance(struct queue *queue, uint64_t until, struct queue_tally *tally) {
    queue_simulate(queue, until, tally, front, replace);
}

const struct queue_variant queue_heap = {
    .name = "heap",
    .summary = "binary heap in an array that doubles",
    .entry_bytes = 2 * sizeof(struct node),
    .create = create,
    .destroy = destroy,
    .push = push,
    .peek = peek,
    .pop = pop,
    .advance = advance,
};
