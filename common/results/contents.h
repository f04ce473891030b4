/* What a results folder holds, in memory. */
#pragma once

#include "common/model/point.h"
#include "common/model/run.h"

struct results {
    char *folder;
    GPtrArray *experiments; /* struct experiment */
    GPtrArray *points;      /* struct point, in the order in which they were first planned */
    GHashTable *by_id;      /* id -> struct point */
    GPtrArray *runs;        /* struct run, oldest first */
};

/* With nothing in it, and nothing on disk. */
struct results *results_create(const char *folder);
void results_destroy(struct results *results);

typedef struct results Results;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Results, results_destroy)

/* Takes a point, whose id is set, and adds it to its experiment too. */
void results_add_point(struct results *results, struct point *point);

/* The number of a point's next round. It follows the last one, even if some before that are lost.
 */
uint32_t results_next_round(const struct point *point);
