/* The GPUs of a launch. Each rank works out for itself which are its own and which cores lie near
 * them, and the reports of all ranks are then checked against the plan. */
#pragma once

#include "common/gpu_pool.h"
#include "drivers/rank/placement.h"

struct gpu_choice {
    struct gpu_pool *pool;
    uint64_t on_node; /* the point has so many here, and they are the first of the pool */
    uint64_t ranks_per_gpu;
    bool sees_all; /* of those, and not only its own */
    struct origin origin;
};

/* Hides all other GPUs from this process and its children, so it must come before any GPU runtime
 * starts, and before MPI, which may start one. NULL unless `gpus` is set. */
struct gpu_choice *gpus_choose(const struct keys *keys, const struct origin *origin,
                               bool has_ranks);
void gpus_destroy(struct gpu_choice *choice);

typedef struct gpu_choice GpuChoice;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GpuChoice, gpus_destroy)

/* Cuts the CPUs that the rank was given down to those that it is to use, if `gpu_bind` says so. */
void gpus_draw_near(const struct gpu_choice *choice, const struct keys *keys,
                    struct binding *binding);

/* Adds what the rank sees to the readings of its report. */
void gpus_report(const struct gpu_choice *choice, const struct keys *keys, struct record *readings);

void gpus_sum_up(const GPtrArray *node, const struct keys *keys, struct sums *sums);

/* On the sums of one node or of all. Fails if a GPU has more ranks than planned, or if all ranks
 * together have another number of GPUs. Sets the columns `gpu_placement` and `gpu_model`. */
bool gpus_conclude(const struct sums *sums, const struct keys *keys, struct record *columns,
                   GError **error);
