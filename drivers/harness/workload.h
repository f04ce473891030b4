/* A driver's workload as the harness holds it: checked, and with every field that it knows. */
#pragma once

#include "common/model/description.h"
#include "drivers/harness/shipped.h"

/* Of the structs in the shoal.h that a driver was compiled with. */
struct sizes {
    size_t workload, key, metric, variant;
};

#define OWN_SIZES                                                                                  \
    ((struct sizes){sizeof(struct shoal_workload), sizeof(struct shoal_key),                       \
                    sizeof(struct shoal_metric), sizeof(struct shoal_variant)})

struct hosted_workload {
    struct shoal_workload driver;
    struct description *description; /* with the harness's own metrics */
    struct option_spec *metrics;     /* the driver's alone */
};

/* Fails for a driver that is incomplete, or newer than this library. */
struct hosted_workload *workload_create(const struct shoal_workload *driver, struct sizes sizes,
                                        GError **error);

void workload_destroy(struct hosted_workload *workload);

typedef struct hosted_workload Workload;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workload, workload_destroy)

/* Some of our keys and columns came later than users' drivers, whose own names outrank them. The
 * first says if the driver has a key or metric of a name; the second copies all keys but its own,
 * and leaves the energy to a driver that reports it. */
bool workload_has_name(const struct hosted_workload *workload, const char *name);
struct keys workload_our_keys(const struct hosted_workload *workload, const struct keys *keys);

/* A table of keys as an option table that borrows its texts. Freed with g_free. */
struct option_spec *workload_options(const struct shoal_key *keys, size_t key_size);

/* Completes a point whose counts are set. With `here`, also asks if this machine can run it. */
bool workload_resolve(const struct hosted_workload *workload, struct keys *keys, bool here,
                      double *memory, GError **error);

/* A point to hand to a driver. It lasts until the end of the block. */
#define DRIVER_POINT(...) ((struct shoal_point){.error = &(GError *){NULL}, __VA_ARGS__})
#define WORKLOAD_POINT(workload, ...)                                                              \
    DRIVER_POINT(.key_table = description_keys((workload)->description),                           \
                 .metric_table = (workload)->metrics, __VA_ARGS__)

/* The verdict on a call into the driver, which returned `fine`. Follows each such call. */
bool workload_check_call(struct shoal_point *point, bool fine, const char *call, GError **error);
