/* How a processor count becomes ranks and threads. */
#include "common/model/resources.h"

#include <inttypes.h>

#include "common/error.h"

static const char *const names[] = {"serial", "openmp", "mpi", "hybrid"};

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

enum parallel resources_parallel(const struct record *values) {
    enum parallel parallel = PARALLEL_SERIAL;
    parallel_from_name(record_get(values, "parallel"), &parallel);
    return parallel;
}

uint64_t resources_threads(const struct record *values, enum parallel parallel) {
    enum { HYBRID_THREADS = 2 };
    const uint64_t cores = record_count(values, "cores"), ranks = record_count(values, "ranks");
    const uint64_t threads = record_count(values, "threads");
    if (!(parallel & PARALLEL_THREADS))
        return 1;
    if (parallel == PARALLEL_THREADS)
        return cores ? cores : MAX(threads, 1);
    if (threads)
        return threads;
    return cores && ranks ? MAX(cores / ranks, 1) : HYBRID_THREADS;
}

bool resources_resolve(struct record *values, enum parallel parallel, GError **error) {
    const uint64_t cores = record_count(values, "cores");
    const uint64_t threads = resources_threads(values, parallel);
    uint64_t ranks = 1;
    if (parallel & PARALLEL_RANKS) {
        ranks = record_count(values, "ranks");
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
    record_set(values, "parallel", parallel_name(parallel));
    record_set_count(values, "cores", ranks * threads);
    record_set_count(values, "ranks", ranks);
    record_set_count(values, "threads", threads);
    return true;
}
