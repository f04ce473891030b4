/* The points that a sweep comes to on a machine, and those that it must drop. */
#pragma once

#include "common/results/results.h"
#include "jobs/allocation/capacity.h"
#include "jobs/plan/sweep.h"

struct drop {
    char *title, *reason;
    const char *place; /* in the sweep file, borrowed */
};

struct plan {
    struct results *results; /* the points, as yet with no launches */
    GArray *drops;           /* struct drop */
};

/* `only` names the experiments to plan, or is NULL for all. Fails if no point is left. */
struct plan *plan_create(const struct sweep *sweep, const char *const *only,
                         const struct capacity *capacity, const char *folder, GError **error);
void plan_destroy(struct plan *plan);

typedef struct plan Plan;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_destroy)

/* A line for each of the first `most` dropped points, and a count of the rest. */
void plan_print_drops(const struct plan *plan, size_t most, FILE *out);
