/* Where the experiments of a sweep are to run, and the keys that they get from there. */
#pragma once

#include <stdio.h>

#include "jobs/allocation/allocation.h"
#include "jobs/plan/machines.h"
#include "jobs/plan/sweep.h"
#include "jobs/slurm/settings.h"

/* A machine, or the lack of one. Its points with GPUs and those without have a target each, since
 * they may get other nodes and never share a job. */
struct target {
    const struct machine *machine; /* or NULL */
    struct ini_section *section;   /* the sweep's [slurm], laid over the machine's */
    struct slurm_settings slurm;
    struct capacity capacity; /* for whoever plans to fill in */
};

struct targets {
    const struct sweep *sweep;
    GPtrArray *all;      /* struct target */
    GArray *experiments; /* struct sweep_experiment: each that is chosen, once for each machine */
    struct machines *machines;
    GPtrArray *merged; /* the sections that hold lists of modules from two files */
};

struct target_choice {
    const char *const *only; /* the names of experiments, or NULL for all */
    bool takes_default;      /* the machine that has `default = yes` */
    const char *results;     /* the folder that gets the points; NULL if it starts empty */
    /* If the points are to run here, a job leaves out the machines of other partitions. */
    const struct allocation *allocation;
};

struct targets *targets_create(const struct sweep *sweep, const struct target_choice *choice,
                               GError **error);
void targets_destroy(struct targets *targets);

static inline struct target *target_at(const struct targets *targets, guint index) {
    return targets->all->pdata[index];
}

/* Those of the points that are for this target. */
GPtrArray *target_points(const struct target *target, const GPtrArray *points);

/* Fails unless one run, on one kind of node, can stand for all the machines. */
bool targets_check_alike(const struct targets *targets, GError **error);

/* A line for each machine, with the file that it is from. */
void targets_print(const struct targets *targets, FILE *out);

/* The sweep as one file, with the sections of its machines as comments. */
char *targets_sweep_text(const struct targets *targets);
