/* One start of a program. What happened is evidence, which a journal keeps. Its status follows from
 * that and from the sweep as it is today, and is never stored. */
#pragma once

#include "common/model/metric.h"

/* Among the notes: what a profile lacks, and why. */
#define PROFILE_NOTE "profile_note"
/* Among the notes: why a launch that counts lacks a metric. */
#define EXTRACT_NOTE "extract_note"
/* Among the notes: the rule by which Shoal ended it, and that it never met `steady`. */
#define CUT_NOTE "cut_by"
#define UNSTEADY_NOTE "steady_note"
/* Among the notes: the partition that its job got. */
#define PARTITION_NOTE "partition"
/* Among the notes of a point with `hosts`: its host or pair; and in the launch that stands for its
 * round, the seconds of the whole round. */
#define HOST_NOTE "host"
#define WHOLE_ROUND_NOTE "round_seconds"
/* Among the notes: the model of its GPUs. */
#define GPU_MODEL_NOTE "gpu_model"

enum status {
    STATUS_OK,
    STATUS_FAILED,
    STATUS_TIMEOUT,
    STATUS_SKIPPED,
    STATUS_PENDING,
    STATUS_MISMATCH,
};

const char *status_name(enum status status);
bool status_from_name(const char *name, enum status *status);

static inline bool status_is_failure(enum status status) {
    return status == STATUS_FAILED || status == STATUS_TIMEOUT;
}

struct repetition {
    double seconds;
    double work; /* NaN if the program declares none */
};

/* What an extract found that is no number, such as PASSED. The texts are interned. */
struct word {
    const char *name, *at, *text;
};

enum launch_kind {
    LAUNCH_ROUND,   /* gives its point a sample */
    LAUNCH_PROFILE, /* runs under the profiler, so it has no repetitions */
};

enum ending {
    ENDING_EXIT,      /* with `code`, which is 0 if all went well */
    ENDING_SIGNAL,    /* by the signal `code` */
    ENDING_TIMEOUT,   /* at the point's `timeout` */
    ENDING_JOB,       /* when its job's time ran out */
    ENDING_UNSTARTED, /* the build, the inputs or `prepare` failed, or there is no such program */
    ENDING_FAILED,    /* somehow: older journals and copies of timings.csv say no more */

    /* Shoal chose not to launch: */
    ENDING_SKIPPED, /* a smaller point was too slow already */
    ENDING_OUTRUN,  /* a search found a better point */
    ENDING_WON,     /* a search found all others outrun */
};

enum extraction_result {
    EXTRACTION_FOUND,
    EXTRACTION_MISSED,  /* no match */
    EXTRACTION_INVALID, /* a match that is no value, such as a NaN */
    EXTRACTION_CUT,     /* the launch was cut before there was a value */
    EXTRACTION_UNKEPT,  /* what the rule reads was not kept */
};

/* How one `extract.` key has read a launch. The texts are interned. */
struct extraction {
    const char *name;
    const char *rule; /* a digest, from rules_of */
    enum extraction_result result;
    const char *fault; /* NULL if it found a value */
};

/* Texts that are const are interned. Any text may be NULL. */
struct launch {
    /* Which one it is. */
    enum launch_kind kind;
    uint32_t round;   /* its number among the point's rounds, from 1; a failed one is tried again */
    uint32_t attempt; /* its place among all the point's launches */
    uint32_t pass;    /* the round of its run, which launches of other points share; 0 if unknown */
    const char *run;  /* the id of that run, which tells the machine */

    /* What produced it. */
    const char *started, *launcher;
    const char *compiler, *flags; /* of the program; lists parted by "; " */
    const char *manifest;         /* an id */
    const char *source,
        *source_digest;    /* of an imported launch: its log's path, and "LENGTH MD5" */
    const char *replaces;  /* the source_digest of a log that has since grown into this one */
    struct record *served; /* on-demand keys that it was the first to serve, and printed units */

    /* How it went. */
    enum ending ending;
    uint64_t code;
    char *fault;        /* what went wrong */
    char *log;          /* relative to the folder */
    double elapsed;     /* wall seconds, start-up included */
    double wall;        /* those of the user's program alone; else NaN */
    double own_cpu;     /* the seconds that Shoal took to read it and to store the one before */
    double spare;       /* of `elapsed`, the steps beyond those that `stop_after` asks for */
    double other_work;  /* CPU seconds that others took of its cores; NaN if unknown */
    bool has_old_clock; /* its repetition includes the start of the launcher and the binding */

    uint64_t evidence_offset, evidence_length; /* in its run's file; no length if nothing is kept */

    /* What was read from it. A point empties these in a launch that is not ok. */
    GArray *repetitions;  /* struct repetition */
    GArray *observations; /* struct observation: all else that it measured */
    GArray *words;        /* struct word */
    char *checksum;
    struct record *notes;  /* what Shoal saw of it, such as placement and timer_resolution */
    GArray *extractions;   /* struct extraction; these stay in a launch that is not ok */
    const char *converted; /* an extract that went by a unit after its group; not stored */
    bool is_reread;        /* by other rules than when it was new */
    bool was_rejected;     /* by `extract.`, `derive.` or `require`, when it was new */

    /* From launch_judge. */
    enum status status;
    char *cause;    /* why it is not ok */
    bool may_count; /* it was rejected, passes now, and fails only for not having been accepted */
};

/* A round that ends in the plainest way that gives this status. */
struct launch *launch_create(uint32_t round, enum status status);
void launch_destroy(struct launch *launch);

typedef struct launch Launch;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Launch, launch_destroy)

/* Sets status and cause from how it ended. launch_judge goes on from there. */
void launch_judge_ending(struct launch *launch);

/* Whether it is a round whose program ended well, whatever can be read from it. */
static inline bool launch_ended_well(const struct launch *launch) {
    return launch->kind == LAUNCH_ROUND && launch->ending == ENDING_EXIT && !launch->code &&
           !launch->fault;
}

/* Adds a clause to its PROFILE_NOTE. */
void launch_note_profile(struct launch *launch, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Both are NULL if there is none. `name` is interned. */
const struct extraction *launch_extraction(const struct launch *launch, const char *name);
const struct extraction *launch_first_unkept(const struct launch *launch);

static inline bool launch_was_cut(const struct launch *launch) {
    return record_get(launch->notes, CUT_NOTE);
}

/* Whether it gives its point a sample. */
static inline bool launch_is_sample(const struct launch *launch) {
    return launch->status == STATUS_OK && launch->kind == LAUNCH_ROUND;
}

/* `at` is from coordinates_intern. A metric is observed at most once at each. */
void launch_observe(struct launch *launch, const char *metric, const char *at, double value);

/* The value of a metric that has no coordinates, or NaN. Of time and work it is the median over
 * the repetitions. */
double launch_value(const struct launch *launch, const char *metric);

/* Removes the observations and words of a metric. */
void launch_forget(struct launch *launch, const char *metric);

/* Removes its repetitions, observations, words and checksum. */
void launch_forget_all(struct launch *launch);
