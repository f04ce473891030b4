/* The processors that a sweep is planned for, and how a point fits them. */
#include "jobs/allocation/capacity.h"

#include <inttypes.h>
#include <string.h>

#include "common/error.h"
#include "common/number.h"

uint64_t capacity_max(const struct capacity *capacity, const char *key, bool smt) {
    const uint64_t per_node = smt ? capacity->threads : capacity->cores;
    if (strcmp(key, KEY_NAME(cores)) == 0 || strcmp(key, KEY_NAME(ranks)) == 0)
        return capacity->nodes * per_node;
    if (strcmp(key, KEY_NAME(threads)) == 0 || strcmp(key, KEY_NAME(ranks_per_node)) == 0)
        return per_node;
    if (strcmp(key, KEY_NAME(gpus)) == 0) /* with none, the points are dropped with the reason */
        return MAX(capacity->nodes * capacity->gpus, 1);
    return strcmp(key, KEY_NAME(nodes)) == 0 ? capacity->nodes : 0;
}

static uint64_t divide_up(uint64_t a, uint64_t b) {
    return (a + b - 1) / b;
}

/* `ranks`, or `cores` with the threads, may say how many share a GPU. 0 if neither does. */
static uint64_t ranks_asked(const struct keys *keys, enum parallel parallel) {
    if (keys->ranks || (parallel == PARALLEL_HYBRID && !keys->threads))
        return keys->ranks;
    return keys->cores / resources_threads(keys, parallel);
}

uint64_t capacity_gpus_for(const struct capacity *capacity, const struct keys *keys,
                           enum parallel parallel) {
    if (!(parallel & PARALLEL_RANKS))
        return capacity->gpus;
    const uint64_t all = (keys->nodes ? keys->nodes : capacity->nodes) * capacity->gpus;
    const uint64_t ranks = ranks_asked(keys, parallel);
    return ranks ? MIN(divide_up(ranks, MAX(keys->ranks_per_gpu, 1)), all) : all;
}

static bool spread_over_nodes(const struct capacity *capacity, struct keys *keys,
                              enum parallel parallel, GError **error) {
    const uint64_t gpus = keys->gpus, asked = ranks_asked(keys, parallel);
    const uint64_t each = keys->ranks_per_gpu ? keys->ranks_per_gpu : MAX(asked / gpus, 1);
    if (asked && asked != gpus * each)
        return bad_input(error,
                         "%" PRIu64 " ranks are not %" PRIu64 " for each of %" PRIu64 " GPUs",
                         asked, each, gpus);
    keys->ranks = gpus * each;
    if (each > 1)
        keys->ranks_per_gpu = each;
    const uint64_t room = keys->smt ? capacity->threads : capacity->cores;
    const uint64_t with_cores =
        keys->oversubscribe ? capacity->gpus : room / (each * resources_threads(keys, parallel));
    const uint64_t most = keys->ranks_per_node ? divide_up(keys->ranks_per_node, each)
                                               : CLAMP(with_cores, 1, capacity->gpus);
    keys->nodes = keys->nodes ? keys->nodes : divide_up(gpus, most);
    keys->gpus_per_node = divide_up(gpus, keys->nodes);
    if (keys->ranks_per_node > keys->ranks && keys->nodes == 1)
        keys->ranks_per_node = keys->ranks;
    /* Launchers deal out ranks, and could part those of one GPU. */
    return (gpus >= keys->nodes && (each == 1 || gpus % keys->nodes == 0)) ||
           bad_input(error, "%" PRIu64 " GPUs do not fill %" PRIu64 " nodes evenly", gpus,
                     keys->nodes);
}

bool capacity_fit_gpus(const struct capacity *capacity, struct keys *keys, enum parallel parallel,
                       GError **error) {
    if (!capacity->gpus)
        return bad_input(error, "it needs a GPU, and %s has none", capacity->name);
    keys->gpus_per_node = keys->gpus;
    if (!(parallel & PARALLEL_RANKS))
        keys_unset(keys, &keys->ranks_per_gpu);
    else if (!spread_over_nodes(capacity, keys, parallel, error))
        return false;
    return keys->gpus_per_node <= capacity->gpus ||
           bad_input(error, "it needs %" PRIu64 " GPUs on one node, and %s has %" PRIu64,
                     keys->gpus_per_node, capacity->name, capacity->gpus);
}

bool capacity_fit(const struct capacity *capacity, struct keys *keys, enum parallel parallel,
                  GError **error) {
    const bool has_ranks = parallel & PARALLEL_RANKS, may_share = keys->oversubscribe;
    const uint64_t room = keys->smt ? capacity->threads : capacity->cores;
    const uint64_t threads = resources_threads(keys, parallel);
    const uint64_t asked_nodes = has_ranks ? keys->nodes : 1;
    const uint64_t asked_per_node = has_ranks ? keys->ranks_per_node : 0;
    const uint64_t per_node = asked_per_node          ? asked_per_node
                              : capacity->hides_cores ? 1
                                                      : MAX(room / threads, 1);

    if (has_ranks && (asked_nodes || asked_per_node) && !keys->cores && !keys->ranks)
        keys->ranks = MAX(asked_nodes, 1) * per_node;
    if (!resources_resolve(keys, parallel, error))
        return false;

    const uint64_t ranks = keys->ranks;
    uint64_t nodes = asked_nodes ? asked_nodes : divide_up(ranks, per_node);
    if (may_share && !asked_nodes && !asked_per_node)
        nodes = MIN(nodes, capacity->nodes);
    const uint64_t fullest = divide_up(ranks, nodes);
    keys->nodes = nodes;
    keys->ranks_per_node = fullest;

    if (ranks < nodes || (asked_nodes && asked_per_node && fullest != asked_per_node))
        return bad_input(error, "%" PRIu64 " ranks do not fill %" PRIu64 " nodes%s", ranks, nodes,
                         asked_per_node ? " at that ranks_per_node" : "");
    if (nodes > capacity->nodes && (asked_nodes || asked_per_node || capacity->nodes > 1))
        return bad_input(error, "it needs %" PRIu64 " nodes, and %s has %" PRIu64, nodes,
                         capacity->name, capacity->nodes);
    const uint64_t workers = (nodes > capacity->nodes ? ranks : fullest) * threads;
    if (workers > room && !may_share)
        return bad_input(error,
                         "it needs %" PRIu64 " cores on one node, and %s has %" PRIu64
                         " (oversubscribe = yes lets workers share)",
                         workers, capacity->name, room);
    return true;
}

bool capacity_holds(const struct capacity *capacity, const struct keys *keys, double memory,
                    GError **error) {
    const double share = memory / (double)keys->nodes;
    return share <= capacity->memory ||
           bad_input(error, "it needs %s of memory on one node, and %s has %s",
                     number_bytes(share).text, capacity->name, number_bytes(capacity->memory).text);
}
