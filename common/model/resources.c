/* How a processor count becomes ranks and threads. */
#include "common/model/resources.h"

#include <inttypes.h>

#include "common/error.h"

static const char *const names[] = {"serial", "openmp", "mpi", "hybrid", "threads"};

const char *parallel_name(enum parallel parallel) {
    return names[parallel];
}

bool parallel_from_name(const char *name, enum parallel *parallel) {
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (g_strcmp0(name, names[i]) == 0) {
            *parallel = (enum parallel)i;
            return true;
        }
    }
    return false;
}

uint64_t resources_threads(const struct keys *keys, enum parallel parallel) {
    enum { HYBRID_THREADS = 2 };
    const uint64_t cores = keys->cores, ranks = keys->ranks;
    const uint64_t threads = keys->threads;
    if (parallel == PARALLEL_THREADS || parallel == PARALLEL_POOL)
        return cores ? cores : MAX(threads, 1);
    if (parallel != PARALLEL_HYBRID)
        return 1;
    if (threads)
        return threads;
    return cores && ranks ? MAX(cores / ranks, 1) : HYBRID_THREADS;
}

bool resources_resolve(struct keys *keys, enum parallel parallel, GError **error) {
    const uint64_t cores = keys->cores;
    const uint64_t threads = resources_threads(keys, parallel);
    uint64_t ranks = 1;
    if (parallel & PARALLEL_RANKS) {
        ranks = keys->ranks;
        if (cores && ranks && ranks * threads != cores)
            return bad_input(error,
                             "cores=%" PRIu64 " is not ranks=%" PRIu64 " times threads=%" PRIu64,
                             cores, ranks, threads);
        if (cores % threads)
            return bad_input(error,
                             "cores=%" PRIu64 " does not divide into ranks of %" PRIu64 " threads",
                             cores, threads);
        ranks = cores ? cores / threads : MAX(ranks, 1);
    }
    keys->parallel = parallel;
    keys_mark(keys, &keys->parallel);
    keys->cores = ranks * threads;
    keys->ranks = ranks;
    keys->threads = threads;
    return true;
}

void resources_assume_one(struct keys *keys) {
    uint64_t *const counts[] = {&keys->cores, &keys->ranks, &keys->threads, &keys->nodes,
                                &keys->ranks_per_node};
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        *counts[i] = MAX(*counts[i], 1);
}

bool key_is_for_place(const struct option_spec *key) {
    const size_t field = key->field.offset;
    return key->role == ROLE_RESOURCE
               ? field != offsetof(struct keys, cores)
               : field == offsetof(struct keys, counters) || field == offsetof(struct keys, energy);
}
