/* A results folder's jobs in SLURM's queue. They are known by their names, which hold a hash of the
 * folder's path, so there is no list of ids that a crash could leave wrong. */
#pragma once

#include "common/results/results.h"

/* A job, or one task of an array. */
struct queued {
    char *id;     /* 17, or 17_3 */
    char *task;   /* as in submission.h; NULL for a build, a report or jobs/sweep.sbatch */
    char *state;  /* PENDING, RUNNING, ... */
    char *reason; /* why it waits */
    bool is_build, is_report;
    bool is_ending; /* it will run nothing more */
};

/* What the name of each of the folder's jobs starts with. */
char *queue_name_prefix(const char *folder);

/* An array of struct queued. SLURM is asked only if the folder has ever had a job. */
GPtrArray *queue_read(const struct results *results, GError **error);

/* Adds the jobs of jobs/sweep.sbatch whose arguments lead to `folder`, which need not exist yet.
 * Jobs whose arguments SLURM does not show are named on stderr and left out. */
bool queue_add_waiting_sweeps(GPtrArray *queue, const char *folder, GError **error);

/* Returns the folder's queue once it is empty. */
GPtrArray *queue_wait(const struct results *results);

/* For each point that a job has still to see to, that job: struct point -> struct queued. */
GHashTable *queue_holders(const GPtrArray *queue, const struct results *results);

/* Cancels the reports among them, or all, and checks that they end. */
bool queue_cancel(const GPtrArray *queue, const char *folder, bool only_reports, GError **error);
