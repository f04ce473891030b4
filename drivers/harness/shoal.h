/* Shoal's harness, for your own kernels.
 *
 * A driver describes a workload and hands it to shoal_main, which supplies the command line, the
 * binding, the timing, the counters and the output. `shoal init --kernel NAME` writes one to start
 * from. Build with `pkg-config --cflags --libs shoal`.
 *
 * A later Shoal may add functions, constants, and fields at the end of a struct. Zero always means
 * the default, so name the fields that you set. Built drivers go on working as they are. */
#ifndef SHOAL_H
#define SHOAL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__
#define SHOAL_PRINTF __attribute__((__format__(__printf__, 2, 3)))
#else
#define SHOAL_PRINTF
#endif

/* ---- What a workload consists of ---- */

enum shoal_type { SHOAL_COUNT, SHOAL_REAL, SHOAL_DURATION, SHOAL_FLAG, SHOAL_CHOICE, SHOAL_TEXT };

enum shoal_role {
    SHOAL_PROBLEM,   /* changes the answer */
    SHOAL_METHOD,    /* must not change the answer, and checksums are compared across it */
    SHOAL_MEASURING, /* says how to measure; takes one value and does not tell points apart */
    SHOAL_OUTPUT     /* asks `observe` for files; likewise */
};

/* A setting, for the command line and for sweeps. */
struct shoal_key {
    const char *name;
    enum shoal_type type;
    enum shoal_role role;
    const char *fallback; /* the default; NULL leaves the key unset */
    double min, max;      /* inclusive; a max of 0 means no limit */
    const char *choices;  /* "a|b|c"; for a number, the words that may replace it: "auto" */
    const char *unit;
    bool grows;     /* weak scaling changes it with the number of cores */
    bool shorthand; /* only stands for other keys, which `resolve` sets from it */
    bool list;      /* its value is a whole list, such as "0,10,100" */
    bool late;      /* unless given it reaches `resolve` unset, which may choose another default */
    const char *help;
};

enum shoal_better { SHOAL_NEITHER, SHOAL_LOWER, SHOAL_HIGHER };

/* Something that `finish` reports. It gets a column, and a number also an interval. */
struct shoal_metric {
    const char *name;
    enum shoal_type type;
    enum shoal_better better;
    const char *unit;
    const char *label; /* for axes and tables; the name unless set */
    bool charted;      /* gets a chart of its own */
    const char *help;
};

enum shoal_parallel { SHOAL_SERIAL, SHOAL_THREADS, SHOAL_RANKS, SHOAL_HYBRID };

/* One way to solve the problem. */
struct shoal_variant {
    const char *name, *summary;
    enum shoal_parallel parallel;
};

/* ---- The point that is being run ---- */

struct shoal_point;

/* The value of one of the workload's keys, or of `variant`, `cores`, `ranks`, `threads`, `gpus` or
 * `output` (the folder for files). Unset, it is NULL, 0 or NaN; a word such as "auto" is 0 or NaN
 * too. A flag is "yes" or "no". Durations are in seconds. Any other name fails the launch. */
const char *shoal_text(const struct shoal_point *point, const char *key);
uint64_t shoal_count(const struct shoal_point *point, const char *key);
double shoal_real(const struct shoal_point *point, const char *key);
bool shoal_is(const struct shoal_point *point, const char *key, const char *text);

/* This process's rank; 0 without MPI. */
uint32_t shoal_rank(const struct shoal_point *point);

/* In `resolve`, these set a key; a NULL text unsets it. In `finish` they report one of the
 * workload's metrics, or one of the following. With several ranks, rank 0 reports for all.
 *   work         what a repetition did, counted in `work_unit`
 *   checksum     the answer, which all repetitions and variants must agree on. Reals may differ by
 *                the share that the key `tolerance` gives, if the workload has that key
 *   bytes        read and written in a repetition
 *   working_set  the bytes that all workers together keep going over */
void shoal_set_text(struct shoal_point *point, const char *name, const char *text);
void shoal_set_count(struct shoal_point *point, const char *name, uint64_t value);
void shoal_set_real(struct shoal_point *point, const char *name, double value);

/* Both give a reason and return false, for `return shoal_fail(point, ...)`. The first is for values
 * that cannot work (exit code 2), the second for a launch that went wrong (exit code 1). */
bool shoal_refuse(struct shoal_point *point, const char *format, ...) SHOAL_PRINTF;
bool shoal_fail(struct shoal_point *point, const char *format, ...) SHOAL_PRINTF;

/* ---- Where a kernel's time goes ---- */

struct shoal_probe;

enum shoal_phase { SHOAL_COMPUTE, SHOAL_HALO, SHOAL_WAIT, SHOAL_REDUCE };

/* Each thread makes its own calls, with its number within the rank. Its time counts from
 * shoal_thread_begins, at first as SHOAL_COMPUTE.
 * Timed repetitions read no clock for these. They are optional, except that a thread which is not
 * OpenMP's is bound to its CPU by its first call. The probe may be NULL. */
void shoal_thread_begins(struct shoal_probe *probe, uint32_t thread);
void shoal_thread_enters(struct shoal_probe *probe, uint32_t thread, enum shoal_phase phase);
void shoal_thread_ends(struct shoal_probe *probe, uint32_t thread);

/* ---- The driver ---- */

/* A kernel and its data, ready to be run again and again. Each driver defines its own. */
struct shoal_trial;

/* With a variant that uses ranks, MPI is running (MPI_THREAD_FUNNELED) and every rank of
 * MPI_COMM_WORLD makes each call from `create` on. If a call fails on any rank, the harness prints
 * one error and ends them all, so a call must not fail between its own collectives. Only `name`,
 * `variant_at`, `create` and `run` are required. */
struct shoal_workload {
    const char *name, *summary;
    const char *work_unit; /* "cell updates" */
    const char *example;   /* arguments, for the end of --help */

    const struct shoal_key *keys; /* both tables end with a row that has no name */
    const struct shoal_metric *metrics;

    const char *default_variant;                                     /* the first unless set */
    bool (*variant_at)(size_t index, struct shoal_variant *variant); /* false past the last */

    /* Completes or refuses a point without running it, the same on any machine, and gives the bytes
     * that all ranks together will hold. It must grow the problem `scale` times, which is the
     * number of cores under weak scaling, else 1. Without it, keys that grow are multiplied. */
    bool (*resolve)(struct shoal_point *point, uint64_t scale, double *memory);

    /* Whether this machine can run the point. */
    bool (*supported)(struct shoal_point *point);

    /* Untimed, once. OpenMP's threads are bound already, so first touch works. The point lasts
     * until `destroy`. */
    struct shoal_trial *(*create)(struct shoal_point *point);
    void (*destroy)(struct shoal_trial *trial);

    /* A repetition is these three, and only `run` is timed. */
    bool (*reset)(struct shoal_trial *trial, struct shoal_point *point);
    void (*run)(struct shoal_trial *trial, struct shoal_probe *probe);
    bool (*finish)(struct shoal_trial *trial, struct shoal_point *point);

    /* Stands in for `run` in the untimed repetition that gives the phases. */
    void (*inspect)(struct shoal_trial *trial, struct shoal_probe *probe);

    /* Writes pictures and the like to the folder `output`, which it makes if it needs it. It is
     * called after `reset`, untimed, in one launch of each point. */
    bool (*observe)(struct shoal_trial *trial, struct shoal_point *point);
};

/* The sizes tell the library which fields the driver was compiled with. Call shoal_main. */
int shoal_main_sized(const struct shoal_workload *workload, int argc, char **argv,
                     size_t workload_size, size_t key_size, size_t metric_size,
                     size_t variant_size);

/* The whole of a driver's `main`; returns the exit code. */
static inline int shoal_main(const struct shoal_workload *workload, int argc, char **argv) {
    return shoal_main_sized(workload, argc, argv, sizeof(struct shoal_workload),
                            sizeof(struct shoal_key), sizeof(struct shoal_metric),
                            sizeof(struct shoal_variant));
}

#ifdef __cplusplus
}
#endif

#endif
