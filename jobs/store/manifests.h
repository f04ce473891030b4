/* The manifests of a results folder, which keep two builds out of one median. A launch that is ok
 * binds its label to its manifest, and a launch that differs from that is refused. */
#pragma once

#include "jobs/manifest/manifest.h"
#include "jobs/store/folder.h"

struct manifests;

/* `cpu` is NULL where it is not yet known what will run the points. */
struct manifests *manifests_open(const struct folder *folder, const char *cpu, GError **error);
void manifests_close(struct manifests *manifests);

typedef struct manifests Manifests;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Manifests, manifests_close)

/* What is known of a launch before it starts. */
struct inspection {
    const struct point *point;
    struct manifest *manifest;
    struct timespec start;

    /* For the launch to fill with entries as in common/trace.h. NULL if this run knows already what
     * the point starts. */
    GString *trace;
};

void inspection_destroy(struct inspection *inspection);

typedef struct inspection Inspection;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Inspection, inspection_destroy)

/* Before a launch. Fails, with the ways out, if anything differs from what its label is bound to.
 * `environment` is where the point's program is looked for; NULL is ours. */
struct inspection *manifests_inspect(struct manifests *manifests, const struct point *point,
                                     const char *const *environment, GError **error);

/* The same for each point, as far as that can be done without loading modules. */
bool manifests_check(struct manifests *manifests, const GPtrArray *points, GError **error);

/* Those of a point's files that its label is bound to, with the digests that they then had. */
struct manifest *manifests_measured_files(const struct manifests *manifests,
                                          const struct point *point);

/* After a launch: stores its manifest, and notes that and the compiler in the launch. Fails if a
 * launch that is ok turns out to be of another build, and then it must not be kept. */
bool manifests_record(struct manifests *manifests, struct inspection *inspection,
                      struct launch *launch, GError **error);

/* A point's last launch may have been rejected by a `require` or a formula that has been corrected
 * since. If all that produced it is unchanged, the planned point accepts it, and it binds its
 * label. `stored` is the same point, with its launches judged by the plan. Call it once
 * manifests_check has passed. */
bool manifests_accept(struct manifests *manifests, struct point *planned,
                      const struct point *stored, GError **error);

/* Writes what concerns some points, from one results folder into another or the same. */
bool manifests_copy(const char *from, const char *to, const GPtrArray *points, GError **error);
