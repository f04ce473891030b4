/* The manifests of a results folder, which keep two builds out of one median. A launch that is ok
 * binds its label to its manifest, and a launch that differs from that is refused. */
#pragma once

#include "jobs/manifest/written.h"
#include "jobs/store/folder.h"
#include "jobs/store/submitted.h"

struct manifests;

/* `run` says where the points will run; on a login node it has no CPU, and it may be NULL.
 * `submitted` is borrowed, and NULL outside a submitted job. */
struct manifests *manifests_open(const struct folder *folder, const struct run *run,
                                 const struct submitted *submitted, GError **error);
/* For a submission, whose machines each have their own settings. The name is interned, or NULL. */
void manifests_add_machine(struct manifests *manifests, const char *machine, const struct run *run);
void manifests_close(struct manifests *manifests);

typedef struct manifests Manifests;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Manifests, manifests_close)

/* What is known of a launch before it starts. */
struct inspection {
    struct review review;
    struct manifest *manifest;

    /* For the launch to fill with entries as in common/trace.h. NULL if this run knows already what
     * the point starts. */
    GString *trace;
    bool is_spoilt; /* by the trace, so that the launch says nothing about the point */
};

void inspection_destroy(struct inspection *inspection);

typedef struct inspection Inspection;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Inspection, inspection_destroy)

/* Before a launch. Fails, with the ways out, if anything differs from what its label is bound to.
 * `environment` is where the point's program is looked for; NULL is ours. `launcher` is the one
 * that was found for it, or NULL. */
struct inspection *manifests_inspect(struct manifests *manifests, const struct point *point,
                                     enum launch_kind kind, const char *const *environment,
                                     const char *launcher, GError **error);

/* The same for each point, as far as that can be done without loading modules. */
bool manifests_check(struct manifests *manifests, const GPtrArray *points, GError **error);

/* Those of a point's files that its label is bound to, with the digests that they then had. */
struct manifest *manifests_measured_files(const struct manifests *manifests,
                                          const struct point *point);

/* After a launch: stores its manifest, and notes that and the compiler in the launch. Fails if a
 * launch that is ok turns out to be of another build, and then it must not be kept. */
bool manifests_record(struct manifests *manifests, struct inspection *inspection,
                      struct launch *launch, GError **error);

/* This run's further launches of the point get no trace. */
void manifests_stop_tracing(struct manifests *manifests, const struct point *point);

/* A launch may have been rejected by an extract, a `require` or a formula that has been corrected
 * since. If all that produced it is unchanged, the planned point accepts it; and unless `run` was
 * NULL, it binds its label. `stored` is the same point, with its launches judged by the plan. Call
 * it once manifests_check has passed. */
bool manifests_accept(struct manifests *manifests, struct point *planned,
                      const struct point *stored, GError **error);

/* For launches from before manifests named their partition. It is not stored. */
void manifests_assume_partition(struct manifests *manifests, const struct point *point,
                                const char *partition);

/* Notes what a submission's points are to measure. */
bool manifests_submit(struct manifests *manifests, const char *submission, const GPtrArray *points,
                      GError **error);

/* Until it is measured, a queued point binds its label to what was submitted. */
bool manifests_check_queued(const struct manifests *manifests, const struct point *point,
                            const struct submitted *submitted, GError **error);
