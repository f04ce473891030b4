/* The GPUs that this process may use: those in the list that it has inherited, such as
 * CUDA_VISIBLE_DEVICES, or without one all that the machine lets it open. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Texts are interned. */
struct gpu {
    const char *entry; /* what a list calls it: "2" or "GPU-8f3a" */
    /* Its PCI address, or else the entry. A launcher may give each rank a "0" of its own. */
    const char *identity;

    /* Each is NULL where the machine does not say. */
    const char *uuid, *model;
    const char *near_cpus; /* such as "48-55,112-119" */
    void *nvml_handle;
};

struct gpu_pool {
    const struct gpu_vendor *vendor;
    GArray *gpus;       /* struct gpu, in the order of the list */
    const char *source; /* "CUDA_VISIBLE_DEVICES=2,3", or NULL without a list */
};

/* This is slow, as it looks through the machine's devices. It starts no GPU runtime. */
struct gpu_pool *gpu_pool_create(void);
void gpu_pool_destroy(struct gpu_pool *pool);

typedef struct gpu_pool GpuPool;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GpuPool, gpu_pool_destroy)

/* The number of GPUs in such a pool. */
uint32_t gpu_pool_size(void);

/* Sets the environment so that a runtime which starts later sees only the entries in a list. */
void gpu_pool_show(const struct gpu_pool *pool, const char *list);

/* The names of all vendors' lists, and NULL. */
extern const char *const gpu_pool_variables[];
