/* Packs points into few jobs, each of the size and the time that its points need. */
#pragma once

#include "jobs/run/schedule.h"
#include "jobs/submit/partition.h"

/* One script: a job, or an array of jobs of one shape. */
struct packed_job {
    uint64_t nodes;
    uint64_t cores;    /* physical, on each node */
    uint64_t gpus;     /* likewise */
    GPtrArray *tasks;  /* for each, the array of its points */
    double limit;      /* seconds */
    bool is_mixed;     /* some of its points need less, but max_jobs allowed no more jobs */
    bool is_build;     /* it builds what its points need, and measures nothing */
    bool is_follow_up; /* it has the points of the job before it, and runs if that one leaves any */
    bool may_run_out;  /* of time, with no job to follow it */
};

/* Removes the points of which no job could finish a launch. Fails if there are any, and says what
 * would help. */
bool pack_remove_hopeless(GPtrArray *points, const struct schedule *schedule,
                          const struct partition *partition, GError **error);

/* An array of struct packed_job with at most `slots` tasks in all. */
GArray *pack_jobs(const GPtrArray *points, const struct schedule *schedule,
                  const struct partition *partition, uint64_t slots);

/* Puts a job for these builds, which it takes, before the others. */
void pack_add_build(GArray *jobs, GPtrArray *builds, const struct partition *partition);

/* The time limit of the job that builds the report. */
double pack_report_seconds(const struct partition *partition);

/* An exclusive job would be given its node's GPUs, which a build has no use for. */
static inline bool job_is_exclusive(const struct packed_job *job,
                                    const struct partition *partition) {
    return partition->settings.exclusive && !(job->is_build && partition->capacity.gpus);
}

/* The most that jobs can cost. */
struct bill {
    guint jobs;
    double node_hours, core_hours, gpu_hours;
};

/* Prints a table of the jobs, and adds them to the bill. The total includes the report's job. */
void pack_print(const GArray *jobs, const struct partition *partition, struct bill *bill);
void pack_print_total(const struct bill *bill, const struct partition *of_report);
