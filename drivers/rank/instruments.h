/* What is measured beside the time, on each rank. The harness and shoal-place both go through the
 * table in instruments.c, so a new instrument is one file and one row there. */
#pragma once

#include "drivers/rank/gpus.h"

/* This process, as one rank of a launch. */
struct rank {
    const struct keys *keys;
    bool is_driver;                /* the measured code runs in this process, and not in a child */
    const struct gpu_choice *gpus; /* NULL without any */
    struct binding *binding;
    struct rank_report *report;
    GPtrArray *peers;     /* the latest reports of this node's ranks, in their order */
    double child_seconds; /* the CPU time of the child, once it has ended */
    double working_set;   /* the bytes that all ranks together go over; 0 if unknown */
    void **states;        /* of each instrument that is open */
};

/* With its binding and its first report. `given` is as for binding_create. Borrows `gpus`. */
struct rank *rank_create(const struct keys *keys, uint32_t number, hwloc_const_bitmap_t given,
                         const struct gpu_choice *gpus, GError **error);
void rank_destroy(struct rank *rank);

typedef struct rank Rank;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rank, rank_destroy)

/* Takes the reports. */
void rank_set_peers(struct rank *rank, GPtrArray *reports);

/* Those of the peers that are on this rank's node, itself among them. It borrows them. */
GPtrArray *rank_node(const struct rank *rank);

/* Whether this is the rank that measures what its whole node shares. */
bool rank_leads_node(const struct rank *rank);

/* What an instrument is started and stopped around. For a user's program, each is all of it. */
enum period {
    PERIOD_LAUNCH,     /* all of a driver's warm-up and timed repetitions */
    PERIOD_REPETITION, /* its first timed one, so that totals are the same however many follow */
    PERIOD_SAMPLE,     /* each timed one in turn */
};

/* A reading that `open` may set: how long the timed repetitions together should last. */
#define SECONDS_WANTED "seconds_wanted"

/* The calls come in this order, and any may be NULL. The first five cannot fail: they put what they
 * find, or why they found nothing, into the readings of the rank's report. */
struct instrument {
    bool (*is_wanted)(const struct rank *rank); /* if not, it gets only the last two */
    enum period period;
    size_t state_size; /* the state starts as zeros */

    /* The CPUs are chosen, and no thread or program has started. This may be slow. */
    void (*open)(const struct rank *rank, void *state);
    void (*start)(const struct rank *rank, void *state);
    void (*stop)(const struct rank *rank, void *state);
    void (*close)(const struct rank *rank, void *state);

    /* Loads the CPUs itself, once the measured code has left them. Only one launch of a point has
     * this, and only on the rank that leads each node. */
    void (*benchmark)(const struct rank *rank);

    /* Adds what the reports of one node's ranks come to. */
    void (*sum_up)(const GPtrArray *node, const struct keys *keys, struct sums *sums);

    /* Makes columns of the sums of all nodes, or fails the launch. It may read the columns of the
     * rows above its own. */
    bool (*conclude)(const struct sums *sums, const struct keys *keys, struct record *columns,
                     GError **error);
};

extern const struct instrument placement_instrument, gpus_instrument, other_work_instrument,
    counters_instrument, energy_instrument, ceiling_instrument;

/* Each makes that call of all instruments. */
void instruments_open(struct rank *rank);
void instruments_start(const struct rank *rank, enum period period);
void instruments_stop(const struct rank *rank, enum period period);
void instruments_close(struct rank *rank);
bool instruments_have_benchmark(const struct rank *rank);
void instruments_benchmark(const struct rank *rank);
bool instruments_conclude(const struct sums *sums, const struct keys *keys, struct record *columns,
                          GError **error);

/* The reports may be of several nodes. */
void instruments_sum_up(const GPtrArray *reports, const struct keys *keys, struct sums *sums);

/* The last two calls of one instrument, on the reports at hand. */
bool instrument_judge(const struct instrument *instrument, const GPtrArray *reports,
                      const struct keys *keys, struct record *columns, GError **error);
