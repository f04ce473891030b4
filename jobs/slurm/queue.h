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
GArray *queue_read(const struct results *results, GError **error);

/* For each point that a job has still to see to, that job: struct point -> struct queued. */
GHashTable *queue_holders(const GArray *queue, const struct results *results);

/* Cancels the reports among them, or all, and checks that they end. */
bool queue_cancel(const GArray *queue, const char *folder, bool only_reports, GError **error);
