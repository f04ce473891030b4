/* The files of one `shoal submit`, in the folder jobs/. For submission 003 these are
 *
 *   003.request        what was asked for: provenance, the partition and the launcher
 *   003.files          the digests of its programs and inputs
 *   003.started        empty; made by the first of its jobs that starts
 *   003-2.sbatch       the script of its second job or array
 *   003-2-0.points     the points of that one's task 0, whose log is logs/job-003-2-0.log
 *   003-3-more.sbatch  a third, which goes on with the points of the second if that leaves any
 *   003-build.sbatch   with `build = job`, the script that builds; its one task is 003-build-0
 *   003-report.sbatch  the script that builds the report
 *   003/catalogue.csv  after a dry run only: points that the folder gets if a script is run
 *
 * The file `cluster` names the one that the folder's jobs go to, if that was given. */
#pragma once

#include "common/results/results.h"

/* The path of one of those files, from its name and suffix. */
char *submission_path(const char *folder, const char *name, const char *suffix);

/* Whether anything was ever submitted from the folder. */
bool submission_exists(const char *folder);

/* Starts the next submission, and returns its name. */
char *submission_create(const char *folder, const struct run *request, GError **error);

/* NULL for the usual cluster. */
char *submission_read_cluster(const char *folder);
bool submission_write_cluster(const char *folder, const char *cluster, GError **error);

bool submission_write_points(const char *folder, const char *task, const GPtrArray *points,
                             GError **error);

/* The tasks that measure points, of all submissions, oldest first. */
GPtrArray *submission_list_tasks(const char *folder);

/* The partitions that a task's script names; interned, or NULL. */
const char *submission_read_partition(const char *folder, const char *task);

#define SUBMISSION_FOLLOW_UP "-more"

/* Whether a task goes on with the points of another. */
bool submission_task_follows(const char *task);

/* Those of a task's points that the results hold. A task that follows another does not get those
 * that have failed, since nobody has mended them meanwhile. */
GPtrArray *submission_read_points(const struct results *results, const char *task, GError **error);

/* Whether a task builds what its points need, rather than measure them. */
bool submission_task_builds(const char *task);

/* The task's log. If it never started, that of the build that it waited for, or else NULL. */
char *submission_find_log(const char *folder, const char *task);

/* These take the name of any task of the submission. */
bool submission_read_request(const char *folder, const char *task, struct run *request,
                             GError **error);
char *submission_file(const char *folder, const char *task, const char *suffix);
