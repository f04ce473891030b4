/* What `run`, `plan` and `submit` share: the way from their arguments to a plan and a folder. */
#pragma once

#include "common/error.h"
#include "jobs/actions/actions.h"
#include "jobs/plan/plan.h"
#include "jobs/slurm/settings.h"

/* Of the points that a plan drops, so many are told of before the rest is run or submitted. */
enum { DROPS_SHOWN = 8 };

struct request {
    const struct sweep_arguments *arguments;
    char *folder;
    struct sweep *sweep;
    struct slurm_settings slurm;
    struct plan *plan; /* after request_plan */
};

struct request *request_read(const struct sweep_arguments *arguments, GError **error);
void request_destroy(struct request *request);

typedef struct request Request;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Request, request_destroy)

bool request_plan(struct request *request, const struct capacity *capacity, GError **error);

/* Opens the folder, after setting the old one aside for --fresh. */
struct folder *request_open_folder(const struct request *request, GError **error);

/* Keeps the sweep in the folder, and fills in what the run was asked for. */
bool request_provenance(const struct request *request, const struct folder *folder, struct run *run,
                        GError **error);

/* What the folder would hold with the plan in it, with nothing written, and in `points` the plan's
 * share of that. */
struct results *request_preview(const struct request *request, GPtrArray **points, GError **error);
