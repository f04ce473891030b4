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

/* Opens the folder for a plan, after setting the old one aside for --fresh. */
struct folder *request_open_folder(const struct request *request, const struct plan *plan,
                                   GError **error);

/* Keeps the sweep in the folder, and notes in a run what was asked for. */
bool request_provenance(const struct request *request, const struct folder *folder, struct run *run,
                        GError **error);

/* As folder_preview. */
struct results *request_preview(const struct request *request, const struct plan *plan,
                                GPtrArray **points, GError **error);
