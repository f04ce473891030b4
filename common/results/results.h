/* A results folder, read whole: the only thing that jobs and analysis share. */
#pragma once

#include "common/model/point.h"

enum { RESULTS_FORMAT = 2 };

#define RESULTS_JOURNALS "launches"

struct results {
    char *folder;
    GPtrArray *experiments; /* struct experiment */
    GPtrArray *points;      /* struct point, in the order in which they were first planned */
    GHashTable *by_id;      /* id -> struct point */

    /* A struct record for each command or job that launched something, oldest first. Its keys,
     * where known: run, started, command, directory, sweep (the sweep as run, a path within the
     * folder), sweep_commit, version, commit, compiler, flags, mpi, launcher, host, hosts, cpu,
     * topology, governor, system, job. */
    GPtrArray *runs;
};

/* With nothing in it, and nothing on disk. */
struct results *results_create(const char *folder);
void results_destroy(struct results *results);

typedef struct results Results;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Results, results_destroy)

/* Whether this is a results folder, of any format. */
bool results_exist(const char *folder);

/* Reads the points and every finished launch, and verifies checksums. Safe while jobs write. */
struct results *results_load(const char *folder, GError **error);

/* The steps of that, for those who write: the catalogue lies between them. */
bool results_check_format(const char *folder, GError **error);
bool results_read_launches(struct results *results, GError **error);

/* Makes an existing folder a results folder. */
bool results_mark(const char *folder, GError **error);

/* Takes a point, whose id is set, and adds it to its experiment too. */
void results_add_point(struct results *results, struct point *point);

/* Where a point's pictures and census are, if it has any. */
char *results_output_folder(const struct results *results, const struct point *point);
