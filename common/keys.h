/* The keys of a point. Shoal's own are typed fields, each with a row in one of the tables below.
 * Those that a user or a workload names are text in a record. */
#pragma once

#include "common/options.h"

/* The values are bit sets: hybrid is ranks and OpenMP's threads. */
enum parallel {
    PARALLEL_SERIAL,
    PARALLEL_THREADS,
    PARALLEL_RANKS,
    PARALLEL_HYBRID,
    PARALLEL_POOL, /* `parallel = threads`: threads or processes that the program places itself */
};
enum bind { BIND_COMPACT, BIND_SPREAD, BIND_NONE };
enum gpu_bind { GPU_BIND_CLOSEST, GPU_BIND_NONE };
enum hosts { HOSTS_UNSET, HOSTS_EACH, HOSTS_PAIRS };
enum scaling { SCALING_STRONG, SCALING_WEAK };
enum search_mode { SEARCH_UNSET, SEARCH_BEST, SEARCH_OFF };
enum keep { KEEP_UNSET, KEEP_NO, KEEP_YES };
enum inspect { INSPECT_NO, INSPECT_YES, INSPECT_PHASES };

enum { KEYS_MOST_FIELDS = 72 };

/* The tables' help says what each field means. One that is not set is 0, NaN, false or NULL, and a
 * count that is "auto" is 0. Texts are interned, and lists are parted by commas. */
struct keys {
    /* The problem and the method. */
    const char *workload, *variant, *label;
    const char *command, *build, *prepare, *modules;
    const char *workdir, *files, *stdin_file;
    const char *methods, *words;
    enum scaling scaling;
    bool imported;

    /* The resources. */
    enum parallel parallel;
    uint64_t cores, ranks, threads, nodes, ranks_per_node;
    enum bind bind;
    bool smt, oversubscribe;
    const char *machine; /* may be a driver's own key; see point_machine */
    uint64_t gpus, ranks_per_gpu;
    uint64_t gpus_per_node; /* worked out, and only if `gpus` is not a driver's own key */
    enum gpu_bind gpu_bind;
    enum hosts hosts; /* see point_has_hosts */

    /* Which points there are, and when each has launches enough. */
    const char *zip, *exclude, *baseline, *objective;
    uint64_t rounds;
    double precision, budget, timeout, stop_above;
    double estimate; /* worked out for this point; see ESTIMATE_KEY */
    enum search_mode search;

    /* What a launch measures, checks and keeps. */
    uint64_t repeat, warmup;
    const char *counters, *from, *require, *expect, *watch, *package, *output;
    const char *profile; /* see keys_profiles */
    uint64_t stop_after; /* 0 is `steady` if keys_has it */
    double tolerance;
    bool ceiling, energy;
    enum keep keep;

    /* What a sweep tells a driver of the launch at hand. */
    const char *experiment;
    uint64_t round;
    enum inspect inspect;

    const char *sweep_dir; /* the sweep file's folder; no part of the id, so a study can be moved */
    const char *driver_path; /* of the user's own driver, as the sweep gave it */

    struct record *own;            /* all other keys: a workload's, and the families */
    bool is_set[KEYS_MOST_FIELDS]; /* tells `smt = no` from a point that says nothing of smt */
};

/* The name of a field's key, for lists of names. The compiler checks that the field exists. */
#define KEY_NAME(field) (&#field[0 * offsetof(struct keys, field)])

#define KEY_STDIN "stdin"
#define KEY_DRIVER_PATH "driver_path"
/* A point holds the value of this key as `shoal.estimate`, which leaves the name to its user. */
#define ESTIMATE_KEY "estimate"
/* A point that was stored in format 1 has this in place of `sweep_dir`: where its workdir led. */
#define KEY_FORMAT_1_FOLDER "folder"

/* What every driver takes, and what a sweep tells it about the launch at hand. */
extern const struct option_spec launch_keys[], round_keys[];
/* What only a sweep acts on, and what only `workload = command` has. */
extern const struct option_spec sweep_keys[], command_keys[];

/* Whether it is one of sweep_keys, and no driver may have a key or metric of that name. */
bool key_is_kept_for_sweeps(const char *name);

/* Whether it is a key of Shoal's that a user's own of that name outranks; and whether these keys
 * have a param or a metric that does so. */
bool key_yields(const char *name);
bool keys_hide(const struct keys *keys, const char *name);

/* With no key set. */
struct keys keys_create(void);
struct keys keys_copy(const struct keys *keys);
struct keys keys_of_record(const struct record *values);
void keys_clear(struct keys *keys);

typedef struct keys Keys;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Keys, keys_clear)

/* Any key as canonical text, for a name that comes from a user or a file. NULL is unset. A text
 * that Shoal's key of that name cannot hold, such as a foreign file's `precision = double`, is kept
 * as one of the user's own. */
const char *keys_get(const struct keys *keys, const char *name);
void keys_set(struct keys *keys, const char *name, const char *text);
double keys_number(const struct keys *keys, const char *name); /* NaN if it is none */
void keys_merge(struct keys *keys, const struct record *values);
struct record *keys_to_record(const struct keys *keys);
/* Takes a NULL-terminated list of tables. */
void keys_fill_defaults(struct keys *keys, const struct option_spec *const *tables);

/* These take a field's address. A field is set by assigning to it; if the value is 0 or false, mark
 * it too. */
bool keys_has(const struct keys *keys, const void *field);
void keys_mark(struct keys *keys, const void *field);
void keys_unset(struct keys *keys, const void *field);

/* The launches that `profile` asks for, where `yes` stands for `usual`. */
uint64_t keys_profiles(const struct keys *keys, uint64_t usual);

/* Whether a key is among those that `zip` pairs. */
bool keys_are_zipped(const struct keys *keys, const char *name);

/* For `for (struct key key = {0}; keys_next(keys, &key);)`, which visits all that are set. */
struct key {
    const char *name, *text;
    const char *member; /* from keys_next_in */
    size_t next;
};
bool keys_next(const struct keys *keys, struct key *key);

/* A key such as `extract.rate` is the member "rate" of a family. */
enum family {
    FAMILY_PARAM,
    FAMILY_ENV,
    FAMILY_TEMPLATE,
    FAMILY_EXTRACT,
    FAMILY_REDUCE,
    FAMILY_FROM,
    FAMILY_DERIVE,
    FAMILY_UNIT,
    FAMILY_BETTER,
};

char *family_key(enum family family, const char *member);
/* NULL if the key is not of that family. */
const char *family_member(enum family family, const char *key);
/* What a user calls a key: "cc" for "param.cc". */
const char *key_without_param(const char *key);
/* A member's text, or NULL. */
const char *keys_member(const struct keys *keys, enum family family, const char *member);
/* As keys_next, but only the members of a family, in the order in which they were set. */
bool keys_next_in(const struct keys *keys, enum family family, struct key *key);
