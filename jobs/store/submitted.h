/* What a submission's files were when it was made, so that a job that starts tomorrow measures
 * those or stops. Of a file that a key names, the digest is known. Any other, such as a program
 * behind a script, must not have been touched before the submission's first job started. */
#pragma once

#include "common/model/run.h"
#include "jobs/manifest/manifest.h"

/* Notes the files that these points' keys name. */
bool submitted_write(const char *results, const char *submission, const GPtrArray *points,
                     struct digests *digests, GError **error);

struct submitted;

/* `task` is any of the submission's. `starts` says that this is one of its jobs. After a dry run,
 * nothing was submitted, and all checks pass. */
struct submitted *submitted_read(const char *results, const char *task, bool starts,
                                 GError **error);
void submitted_destroy(struct submitted *submitted);

typedef struct submitted Submitted;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Submitted, submitted_destroy)

/* What was asked for. */
const struct run *submitted_request(const struct submitted *submitted);

/* The first file of a point's manifest that is not what was submitted, or NULL. One that `label` is
 * bound to is left to that check. */
const struct manifest_entry *submitted_first_change(const struct submitted *submitted,
                                                    const struct manifest *files,
                                                    const struct manifest *label,
                                                    const struct point *point);

/* In a job: fails if there is such a file. */
bool submitted_check(const struct submitted *submitted, const struct manifest *files,
                     const struct manifest *label, const struct point *point, GError **error);
