/* The entities of the queue workload. */
#include "kernels/queue/model/model.h"

#include "kernels/mix.h"

struct queue_entry queue_model_entity(const struct queue_model *model, uint32_t id) {
    const uint32_t period =
        id == 0 ? 1 : 1 + (uint32_t)(mix(mix(model->seed) ^ id) % model->max_period);
    return (struct queue_entry){.due = period, .id = id, .period = period};
}

struct queue *queue_model_fill(const struct queue_model *model,
                               const struct queue_variant *variant) {
    struct queue *queue = variant->create();
    for (uint64_t id = 0; queue && id <= model->size; id++) {
        if (!variant->push(queue, queue_model_entity(model, (uint32_t)id))) {
            variant->destroy(queue);
            return NULL;
        }
    }
    return queue;
}
