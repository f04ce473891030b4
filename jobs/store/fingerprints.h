/* Keeps two builds out of one median. A label's first good launches record what they were made of:
 * the kind of CPU, the ingredients that the workload knows beforehand, and the programs and
 * libraries that they really started. A launch that is made of anything else is refused. */
#pragma once

#include <time.h>

#include "jobs/store/folder.h"

struct fingerprints;

/* `cpu` is NULL where it is not yet known what will run the points. */
struct fingerprints *fingerprints_open(const struct folder *folder, const char *cpu,
                                       GError **error);
void fingerprints_close(struct fingerprints *fingerprints);

typedef struct fingerprints Fingerprints;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Fingerprints, fingerprints_close)

/* What one launch is made of. */
struct inspection {
    const struct point *point;
    struct record *found;    /* subject=value */
    struct record *paths;    /* subject=path, of the files among those */
    struct record *programs; /* subject=path */
    struct timespec start;

    /* For the launch to fill with entries as in common/trace.h. NULL if this run knows already what
     * the point starts. */
    GString *trace;
};

void inspection_destroy(struct inspection *inspection);

typedef struct inspection Inspection;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Inspection, inspection_destroy)

/* Before a launch. Fails, with the ways out, if anything differs from what is recorded.
 * `environment` is where the point's program is looked for; NULL is ours. */
struct inspection *fingerprints_inspect(struct fingerprints *fingerprints,
                                        const struct point *point, const char *const *environment,
                                        GError **error);

/* After a launch that is ok: records what is new, and notes the compiler in the launch. Fails if
 * the launch turns out to be of another build, and then it must not be kept. */
bool fingerprints_record(struct fingerprints *fingerprints, struct inspection *inspection,
                         struct launch *launch, GError **error);

/* Inspects each point whose program can be found without loading modules. */
bool fingerprints_check_all(struct fingerprints *fingerprints, const GPtrArray *points,
                            GError **error);
