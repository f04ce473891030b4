/* Tells the files that launches write themselves from those that somebody else has changed. A
 * launch marks the former in its manifest, and a label lets a marked file change. */
#pragma once

#include "jobs/manifest/manifest.h"

/* What a launch's files are judged by. */
struct review {
    const struct point *point;
    const char *results;
    struct digests *digests;
    const struct manifest *label;    /* what its label is bound to; may be NULL */
    const struct manifest *previous; /* of the point's last good launch; may be NULL */
    struct timespec start;           /* of the launch, `prepare` included */
};

/* A copy of a manifest, without the files that the label lets change. */
struct manifest *written_leave_out(const struct manifest *manifest, const struct review *review);

/* Takes out of a new trace the marks of files that were opened for writing, but left as they were.
 */
void written_drop_idle_marks(struct manifest *traced, const struct review *review);

/* Once `prepare` has ended, and once the launch has, these mark the files that it wrote. The second
 * returns source code that has changed although the trace saw no write, or NULL. */
void written_mark_prepared(struct manifest *manifest, const struct review *review);
const struct manifest_entry *written_mark(struct manifest *manifest, const struct review *review);

/* Leaves only the mark of each marked file. Fails if one is code that the point's last launch found
 * in place, and that has not been written by a launch into what it is now. */
bool written_settle(struct manifest *manifest, const struct review *review, GError **error);

/* Compares two traces of a point. Fails if source code has been put in place or removed since. */
bool written_check_sources(const struct manifest *before, const struct manifest *now,
                           const struct review *review, GError **error);
