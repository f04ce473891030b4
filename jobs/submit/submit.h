/* Sends what is missing of a sweep to SLURM: the jobs that it needs, their scripts, and sbatch. */
#pragma once

#include "common/results/results.h"
#include "jobs/submit/partition.h"

/* What one `shoal submit` adds to the queue. */
struct submission {
    const char *folder; /* absolute, once the scripts are written */
    const struct partition *partition;
    GPtrArray *queue;      /* struct queued: the folder's jobs that are there already */
    GArray *jobs;          /* struct job */
    GPtrArray *scripts;    /* their paths once they are written, and last the report's */
    size_t done, queued;   /* points that need no new job */
    size_t without_a_slot; /* points that need one, when max_jobs allows none */
};

/* `points` are among those of `results`. */
struct submission *submit_prepare(const struct results *results, const GPtrArray *points,
                                  const struct partition *partition, GError **error);
void submission_destroy(struct submission *submission);

typedef struct submission Submission;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Submission, submission_destroy)

/* A point for each build that `points` need, but for the builds that queued jobs need too: those
 * may not change under them. `points` need not be among those of `results`. */
GPtrArray *submit_builds(const GPtrArray *queue, const struct results *results,
                         const GPtrArray *points);

void submit_print(const struct submission *submission);

/* Whether jobs are queued with no report to follow them. */
bool submit_lacks_report(const struct submission *submission);

/* Writes the scripts and lists of points. `folder` is absolute, and `number` is from
 * submission_create. */
bool submit_write(struct submission *submission, const char *folder, const char *number,
                  GError **error);

/* Submits those. If sbatch refuses one, the jobs before it stay queued and still get their report.
 */
bool submit_send(const struct submission *submission, bool with_report, GError **error);
