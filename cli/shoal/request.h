/* What `run`, `plan` and `submit` share: their arguments, and the way from those to a folder. */
#pragma once

#include "cli/shoal/flags.h"
#include "jobs/plan/plan.h"
#include "jobs/slurm/settings.h"
#include "jobs/store/fingerprints.h"

struct request {
    char *command; /* as it was typed */
    char *folder;
    char **only;
    gboolean is_fresh, has_no_build;
    struct sweep *sweep;
    struct slurm_settings slurm;
};

/* `usage` has the command's summary, example and own flags. */
struct request *request_parse(struct usage usage, int argc, char **argv, GError **error);
void request_destroy(struct request *request);

typedef struct request Request;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Request, request_destroy)

struct plan *request_plan(const struct request *request, const struct capacity *capacity,
                          GError **error);

/* Opens the folder, after setting the old one aside for --fresh. */
struct folder *request_open_folder(const struct request *request, GError **error);

/* Keeps the sweep in the folder, and returns the provenance so far. */
struct record *request_provenance(const struct request *request, const struct folder *folder,
                                  GError **error);

/* What the folder would hold with the plan in it, with nothing written, and in `points` the plan's
 * share of that. The plan's own points are spent. */
struct results *request_preview(const struct request *request, struct plan *plan,
                                GPtrArray **points, GError **error);
