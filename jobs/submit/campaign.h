/* Sends what is missing of a sweep to SLURM. */
#pragma once

#include "common/results/results.h"
#include "jobs/submit/pack.h"

/* What a submission would add to the queue. */
struct campaign {
    GArray *queue;         /* struct queued: the folder's jobs that are there already */
    GArray *jobs;          /* struct job */
    size_t done, queued;   /* points that need no new job */
    size_t without_a_slot; /* points that need one, when max_jobs allows none */
};

/* `points` are among those of `results`. */
struct campaign *campaign_plan(const struct results *results, const GPtrArray *points,
                               const struct partition *partition, GError **error);
void campaign_destroy(struct campaign *campaign);

typedef struct campaign Campaign;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Campaign, campaign_destroy)

/* A point for each build that `points` need, but for the builds that queued jobs need too: those
 * may not change under them. `points` need not be among those of `results`. */
GPtrArray *campaign_builds(const GArray *queue, const struct results *results,
                           const GPtrArray *points);

void campaign_print(const struct campaign *campaign, const struct partition *partition);

/* Writes the scripts and lists of a submission, and returns the scripts' paths, the report's last.
 */
GPtrArray *campaign_write(const struct campaign *campaign, const struct partition *partition,
                          const char *folder, const char *submission, GError **error);

/* Submits those. If sbatch refuses one, the jobs before it stay queued and still get their report.
 */
bool campaign_submit(const struct campaign *campaign, const struct partition *partition,
                     const char *folder, const GPtrArray *scripts, bool with_report,
                     GError **error);

/* Whether jobs are queued with no report to follow them. */
bool campaign_lacks_report(const struct campaign *campaign);
