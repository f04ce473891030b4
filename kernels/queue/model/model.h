/* The entities of the queue workload. */
#pragma once

#include "kernels/queue/queue.h"

/* The player, with id 0 and period 1, and the dummies 1 to `size`. */
struct queue_model {
    uint32_t size, max_period;
    uint64_t seed;
};

/* One of the model's entities, as it first enters the queue. */
struct queue_entry queue_model_entity(const struct queue_model *model, uint32_t id);

/* A new queue that holds all of them, or NULL without memory. */
struct queue *queue_model_fill(const struct queue_model *model,
                               const struct queue_variant *variant);
