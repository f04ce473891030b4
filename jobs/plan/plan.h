/* The points that a sweep comes to on a machine, and those that it must drop. */
#pragma once

#include "common/results/results.h"
#include "jobs/allocation/capacity.h"
#include "jobs/plan/targets.h"

struct drop {
    char *title, *reason;
    const char *place; /* in the sweep file, borrowed */
};

struct plan {
    struct results *results; /* the points, as yet with no launches */
    GArray *drops;           /* struct drop */
};

/* Each target must have its capacity. Fails if no point is left. */
struct plan *plan_create(const struct targets *targets, const char *folder, GError **error);
void plan_destroy(struct plan *plan);

typedef struct plan Plan;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_destroy)

/* A line for each of the first `most` dropped points, and a count of the rest. */
void plan_print_drops(const struct plan *plan, size_t most, FILE *out);
