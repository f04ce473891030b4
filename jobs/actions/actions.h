/* What the subcommands of `shoal` do once their arguments are read. A function that returns an int
 * returns the exit code, and has reported any error. */
#pragma once

#include "common/table/gate.h"
#include "jobs/actions/request.h"
#include "jobs/run/race.h"

/* ---- Sweeps ---- */

int action_plan(struct request *request, bool is_for_slurm, bool is_csv);
int action_run(struct request *request);
int action_submit(struct request *request, bool is_dry, bool waits);
/* The request has been read from `operands`. */
int action_import(struct request *request, const char *const *operands, const char *pattern);

/* For `plan --slurm`: prints the jobs that `submit` would add for some points of the results. */
bool submit_preview(const struct request *request, const struct results *results,
                    const GPtrArray *points, GError **error);

/* Runs one task of a submission. */
int action_work(const char *folder, const char *task);
/* Prints the row that runner_find_machine reads from another node. */
int action_describe_machine(void);

/* Races the commands as a sweep in the empty folder `scratch`, with the `key=value` settings. Call
 * it under a guard, with an empty request. If it could start, it sets `race->experiments`, which
 * the request holds, and an error then tells what ended the race early. */
bool action_race(struct request *request, GPtrArray *commands, const GPtrArray *settings,
                 const char *scratch, struct race *race, GError **error);

/* ---- Results folders ---- */

int action_status(const GPtrArray *folders, enum gate_format format);

/* Returns once its jobs have ended. */
int action_await(const char *folder, bool has_no_report);
int action_cancel(const char *folder);
bool action_drop(const char *path, const char *condition, bool is_dry, report_writer *write_report,
                 GError **error);

/* ---- Getting started ---- */

/* The keys of these workloads, or of all if there is none, and the keys that they share. */
int action_list(const char *const *workloads, bool is_markdown);

char **shipped_sweep_names(void);

/* Writes NAME.ini, and beside it the inputs that it names. With `from` NULL it copies the shipped
 * sweep of that name, or else ocean-strong. Neither function overwrites a file. */
bool action_init_sweep(const char *name, const char *from, GError **error);
bool action_init_kernel(const char *folder, GError **error);

/* Prints each check's outcome as it comes. `values` are those of doctor_keys. */
int action_doctor(const struct record *values);
const struct option_spec *doctor_keys(void);
