/* A sorted linked list, searched from the head: the simplest queue, and linear in each push. */
#include "kernels/queue/simulation.h"

#include <stdlib.h>

struct node {
    struct node *next;
    struct queue_entry entry;
};

struct queue {
    struct node *head;
};

static struct queue *create(void) {
    return calloc(1, sizeof(struct queue));
}

static struct node *unlink_head(struct queue *queue) {
    struct node *node = queue->head;
    queue->head = node->next;
    return node;
}

static void destroy(struct queue *queue) {
    while (queue && queue->head)
        free(unlink_head(queue));
    free(queue);
}

/* Going past the entries that are due at the same time keeps them in order of arrival. */
static void insert(struct queue *queue, struct node *node, struct queue_entry entry) {
    struct node **link = &queue->head;
    while (*link && (*link)->entry.due <= entry.due)
        link = &(*link)->next;
    *node = (struct node){.next = *link, .entry = entry};
    *link = node;
}

static bool push(struct queue *queue, struct queue_entry entry) {
    struct node *node = malloc(sizeof *node);
    if (!node)
        return false;
    insert(queue, node, entry);
    return true;
}

static bool peek(const struct queue *queue, uint64_t *due) {
    if (!queue->head)
        return false;
    *due = queue->head->entry.due;
    return true;
}

static bool front(struct queue *queue, uint64_t until, struct queue_entry *entry) {
    if (!queue->head || queue->head->entry.due > until)
        return false;
    *entry = queue->head->entry;
    return true;
}

static bool pop(struct queue *queue, struct queue_entry *entry) {
    if (!front(queue, UINT64_MAX, entry))
        return false;
    free(unlink_head(queue));
    return true;
}

static void replace(struct queue *queue, struct queue_entry entry) {
    insert(queue, unlink_head(queue), entry);
}

static void advance(struct queue *queue, uint64_t until, struct queue_tally *tally) {
    queue_simulate(queue, until, tally, front, replace);
}

const struct queue_variant queue_list = {
    .name = "list",
    .summary = "sorted linked list, searched from the head",
    .entry_bytes = sizeof(struct node) + sizeof(size_t), /* with malloc's own word */
    .linear = true,
    .create = create,
    .destroy = destroy,
    .push = push,
    .peek = peek,
    .pop = pop,
    .advance = advance,
};
