/* A manifest says what produced a launch: its programs, its inputs, its CPU and so on. Launches of
 * one label must agree wherever their manifests have an entry of the same kind and name.
 *
 * In all of these, `results` is the absolute path of the results folder. */
#pragma once

#include "common/model/point.h"
#include "jobs/system/digests.h"

/* Each has a row in manifest.c. */
enum entry_kind {
    ENTRY_FOLDER,    /* of the sweep, by command */
    ENTRY_CPU,       /* its model */
    ENTRY_GPU,       /* likewise */
    ENTRY_PARTITION, /* or a list of them, which count as one */
    ENTRY_CONSTRAINT,
    ENTRY_LAUNCHER,
    ENTRY_MPI,       /* where its mpirun and its library lie */
    ENTRY_PROGRAM,   /* or script */
    ENTRY_LIBRARY,   /* that a program is linked with */
    ENTRY_PLUGIN,    /* a library that a program opens */
    ENTRY_INPUT,     /* a file that a key names, or that a launch reads */
    ENTRY_FILE_LIST, /* the names that a pattern matches */
    ENTRY_EXTRACT,   /* the rule that reads the time or the checksum */
    ENTRY_DERIVE,    /* a derived number that a command uses */
    ENTRY_TRACE,     /* says only that a trace has seen what the point starts */

    /* Marks for files that the label's launches write themselves, and which may therefore change.
     */
    ENTRY_WRITTEN,
    ENTRY_PREPARED, /* a file that a key names, and `prepare` writes */
    ENTRY_KIND_COUNT,
};

static inline bool entry_kind_is_mark(enum entry_kind kind) {
    return kind == ENTRY_WRITTEN || kind == ENTRY_PREPARED;
}

/* The word for a kind in files. An unknown word gives ENTRY_KIND_COUNT. */
const char *entry_kind_word(enum entry_kind kind);
enum entry_kind entry_kind_of_word(const char *word);

/* A manifest interns its entries' texts. */
struct manifest_entry {
    enum entry_kind kind;
    const char *name;  /* the same wherever the study lies; "" for a kind with only one entry */
    const char *value; /* of a file, its digest, which is NULL until manifest_hash */
    const char *path;  /* of a file, where it is now; not stored */
    bool is_traced;    /* seen in a launch, rather than known from the keys */
};

/* Of a file that is watched although no key names it. */
enum { LARGEST_SOURCE = 16 << 20 };

#define TRACE_ENTRY ((struct manifest_entry){ENTRY_TRACE, "", "yes", .is_traced = true})

struct manifest {
    GPtrArray *entries; /* in the order in which they first came */
    GHashTable *index;
};

struct manifest *manifest_create(void);
void manifest_destroy(struct manifest *manifest);

typedef struct manifest Manifest;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Manifest, manifest_destroy)

/* These replace an entry of the same kind and name. */
void manifest_set(struct manifest *manifest, struct manifest_entry entry);
void manifest_merge(struct manifest *manifest, const struct manifest *other);

void manifest_remove(struct manifest *manifest, guint index);

/* The entry of that kind and name, or NULL. The manifest may be NULL. */
const struct manifest_entry *manifest_find(const struct manifest *manifest,
                                           const struct manifest_entry *like);

/* Whether an entry of that kind has this interned value, under whatever name. */
bool manifest_has_value(const struct manifest *manifest, enum entry_kind kind, const char *value);

/* Gives each file its digest, but for marks. One that cannot be read goes, since its launch will
 * say so. */
void manifest_hash(struct manifest *manifest, struct digests *digests);

/* Files get their times from a clock that moves in steps of a few milliseconds. After this, none of
 * the user's files in the manifest seems to have been touched just now. */
void manifest_wait_for_clock(const struct manifest *manifest);

/* Whether a build may have made this file: it lies among the builds, or is a compiled program or
 * library below the sweep file's folder. */
bool manifest_may_be_built(const struct manifest_entry *file, const struct point *point,
                           const char *results);

/* Sixteen hex digits, which stand for its entries in any order; interned. */
const char *manifest_id(const struct manifest *manifest);

/* "program ./solver" */
char *manifest_describe(const struct manifest_entry *entry);

/* Whether each name of one list, such as "a,b", is in another. */
bool manifest_list_is_within(const char *part, const char *whole);

/* The first entry of `now` that disagrees with its namesake in `then`, which may be NULL. */
const struct manifest_entry *manifest_first_change(const struct manifest *then,
                                                   const struct manifest *now);

/* Fails with "The ENTRY CHANGE since the points were measured DETAIL", and the ways out. */
bool manifest_refuse(const struct manifest_entry *entry, const char *change, const char *detail,
                     const struct point *point, const char *results, GError **error);

/* These fail, with the ways out, if `now` differs from what produced the earlier launches. The
 * first compares values with those of the point's label, which may be NULL. The second compares two
 * traces of the point, and finds a file that stands in for another. */
bool manifest_check(const struct manifest *label, const struct manifest *now,
                    const struct point *point, const char *results, GError **error);
bool manifest_check_replacements(const struct manifest *before, const struct manifest *now,
                                 const struct point *point, const char *results, GError **error);

/* What is known before a launch, from the point's keys. `environment` is where programs are looked
 * for; NULL is ours. */
struct manifest *manifest_of_keys(const struct point *point, const char *results,
                                  const char *const *environment);

/* What a trace has seen, as in common/trace.h: programs, libraries, small files that were read, and
 * marks for those that were opened for writing. `with_references` adds git's branches and tags. */
struct manifest *manifest_of_trace(const GString *trace, const struct point *point,
                                   const char *results, bool with_references);

/* The name that a trace gives to a file; NULL for one that does not count. */
char *manifest_name_of_path(const char *traced, const struct point *point, const char *results);

/* The traced entries of a stored manifest, which may be NULL, with their paths. */
struct manifest *manifest_traced_part(const struct manifest *stored, const struct point *point,
                                      const char *results);
