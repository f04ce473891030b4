/* The harness in terms of Shoal's own records and errors, for drivers that are built in this tree.
 * It is kept as it is, and adapter.c implements it. New drivers use shoal.h, which does more. */
#pragma once

#include "common/error.h"
#include "common/model/description.h"
#include "common/record.h"
#include "kernels/probe.h"

/* A kernel and its data, ready to be run again and again. Each driver defines its own. */
struct trial;

/* What one repetition came to. With several ranks, rank 0's counts. */
struct outcome {
    uint64_t work;
    bool has_checksum; /* if so, every repetition must give the same */
    uint64_t checksum;
    double bytes;           /* read and written by the whole repetition; 0 if not declared */
    double working_set;     /* bytes that all workers together keep going over */
    struct record *metrics; /* the harness's, to fill: a further column for each name */
};

/* With a variant that uses ranks, MPI is running (MPI_THREAD_FUNNELED) and every rank of
 * MPI_COMM_WORLD makes each call from `create` on. If a call fails on any rank, the harness prints
 * one error and ends them all, so a call must not fail between its own collectives. */
struct workload {
    const char *name, *summary;
    const char *work_unit; /* "cell updates" */

    /* The workload's own keys, `size`, `steps` and `seed` among them, and its metrics. */
    const struct option_spec *options;

    const char *default_variant;
    bool (*variant_at)(size_t index, struct variant_info *info); /* false past the last */

    /* Completes a point without running it, the same on any machine: sets derived keys, unsets
     * those that the variant ignores, and gives the bytes that all ranks together will hold. Fails
     * for a point that cannot work. `cores`, `ranks` and `threads` are set. `scale` is the
     * processor count under weak scaling, else 1. */
    bool (*resolve)(struct record *values, uint64_t scale, double *memory, GError **error);

    /* Whether this machine can run the resolved point. Optional. */
    bool (*supported)(const struct record *values, GError **error);

    /* Untimed, once. OpenMP's threads are bound already, so first touch works. */
    struct trial *(*create)(const struct record *values, GError **error);
    void (*destroy)(struct trial *trial);

    /* A repetition is these three, and only `run` is timed. `finish` fails on a broken result. */
    bool (*reset)(struct trial *trial, GError **error);
    void (*run)(struct trial *trial, struct probe *probe);
    bool (*finish)(struct trial *trial, struct outcome *outcome, GError **error);

    /* Stands in for `run` in the untimed repetition that gives the phases, and writes pictures and
     * the like to the folder `output`, which it makes if it needs it. Optional. */
    bool (*inspect)(struct trial *trial, struct probe *probe, GError **error);

    const char *usage; /* further forms of the command line, for --help. Optional. */
};

/* The whole of a driver's `main`; returns the exit code. */
int harness_main(const struct workload *workload, int argc, char **argv);
