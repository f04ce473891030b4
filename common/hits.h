/* Where a launch's threads were found, as counts for each address. Each rank's sampler adds its own
 * to its node's file, and `shoal` then adds up the nodes. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* The CPU time between two samples of a thread. It is prime, so it keeps step with no timer. */
enum { SAMPLE_NANOSECONDS = 1009001 };

/* Beyond this, the rarest addresses are joined with the rest of their file. */
enum { MOST_HITS = 1 << 16 };

struct hit {
    uint64_t object; /* a GQuark: a path that can be read here, or else only a name */
    uint64_t offset; /* in that file; 0 for anywhere in it */
    uint64_t count;
    uint64_t of_main; /* those in main threads */
    /* A rank, or in a program of one rank a thread, that has at least `lead` more of the count than
     * all others together. So a sum needs no list of the workers. */
    uint64_t worker, lead;
};

static inline void hit_add(struct hit *sum, const struct hit *hit) {
    sum->count += hit->count;
    sum->of_main += hit->of_main;
    const bool is_same = sum->worker == hit->worker;
    sum->worker = hit->lead > sum->lead ? hit->worker : sum->worker;
    sum->lead =
        is_same ? sum->lead + hit->lead : MAX(sum->lead, hit->lead) - MIN(sum->lead, hit->lead);
}

struct hit_table {
    GArray *hits; /* struct hit */
    uint64_t ranks;
    uint64_t marked;     /* the ranks that were told their span; the others give their whole life */
    double span;         /* the longest, in seconds */
    double seen, missed; /* CPU seconds of whole lives, and those that could not be sampled */
    double memory;       /* the bytes of the fullest node */
    double largest;      /* those of the largest process, with all the pages that it shares */
    const char *problem; /* why a rank has no samples; interned, and "" if all have */
};

struct hit_table *hit_table_create(void);
void hit_table_destroy(struct hit_table *table);

typedef struct hit_table HitTable;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HitTable, hit_table_destroy)

void hit_table_add(struct hit_table *table, struct hit hit);

/* Adds a rank's to the file of a host in the folder. */
bool hit_table_save(const struct hit_table *table, const char *folder, const char *host,
                    GError **error);

/* Those of all hosts, with one hit for each address, in the order of the files and offsets. */
struct hit_table *hit_table_load(const char *folder, GError **error);

/* Whose code a library holds, or a function of a static program is. A symbol's name means nothing
 * unless its file also defines the one that `*proof` gets. */
enum code_owner { OWNER_PROGRAM, OWNER_SYSTEM, OWNER_MPI, OWNER_OPENMP, OWNER_PROFILER };

enum code_owner owner_of_object(const char *path);
enum code_owner owner_of_symbol(const char *symbol, const char **proof);
