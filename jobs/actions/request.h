/* A sweep that a user asks for, on its way from the arguments to the points of a results folder. */
#pragma once

#include "common/error.h"
#include "jobs/plan/plan.h"
#include "jobs/store/manifests.h"
#include "jobs/submit/partition.h"

/* Reports are made by analysis/, which jobs/ does not use, so the caller passes the function in. */
typedef bool report_writer(const char *folder, GError **error);

struct request {
    /* The arguments. */
    const char *const *typed; /* the whole command line after `shoal` */
    char *path;               /* of the results folder */
    char **only;
    gboolean is_fresh, has_no_build, has_no_report;
    report_writer *write_report;

    /* What the steps below add, in their order. */
    struct sweep *sweep;
    struct targets *targets;
    GArray *partitions; /* struct partition, for each target of a submission */
    struct plan *plan;
    struct results *preview; /* what is stored, judged by the plan; NULL for a new folder */
    struct folder *folder;
    struct manifests *manifests;
    GPtrArray *points; /* the plan's, as the folder holds them */
};

void request_clear(struct request *request);

typedef struct request Request;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

/* From `[FILE.ini] [[SECTION.]key=value ...]`. A `path` that is NULL becomes results/NAME. */
bool request_read(struct request *request, const char *const *operands, GError **error);

/* These find the targets, with their capacities: for launches that start here, for jobs, and for
 * launches that are made elsewhere, as far as the sweep names a machine for them. */
bool request_target_here(struct request *request, const struct allocation *allocation,
                         bool takes_default, GError **error);
bool request_target_slurm(struct request *request, bool may_imagine, GError **error);
bool request_target_named(struct request *request, GError **error);

/* Tells on stderr of the first `drops_shown` points that are dropped. */
enum { DROPS_SHOWN = 8 };
bool request_plan(struct request *request, size_t drops_shown, GError **error);

/* Opens the folder, after setting the old one aside for --fresh. */
bool request_open_folder(struct request *request, GError **error);

/* Fails if the plan would mix two builds under one label. `run` is as for manifests_open; a
 * submission has NULL, since its partitions tell. */
bool request_check_builds(struct request *request, const struct run *run, GError **error);

/* What the jobs in a partition are asked for. */
struct run request_of_partition(const struct partition *partition);
bool request_store_points(struct request *request, GError **error);

/* Keeps the sweep in the folder, and fills in what the run was asked for. */
bool request_provenance(const struct request *request, struct run *run, GError **error);

/* What the folder would hold with the plan in it, with nothing written, and in `points` the plan's
 * share of that. */
struct results *request_preview(const struct request *request, GPtrArray **points, GError **error);
