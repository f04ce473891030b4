/* One launch of one point, from its command line to its result. It goes through the stages in the
 * table in launch.c. */
#pragma once

#include "jobs/launch/copies.h"
#include "jobs/launch/environment.h"
#include "jobs/store/manifests.h"
#include "jobs/workloads/workload.h"

/* One launch in the making. */
struct attempt {
    /* Given by whoever asks for it. */
    const struct folder *folder;
    const struct allocation *allocation;
    struct environments *environments;
    const struct point *point;
    double time_left; /* seconds until the job must stop */
    enum launch_kind kind;
    const char *host;  /* of a point with `hosts`: "n1" or "n1+n2". Else NULL */
    const char *nodes; /* the same for a launcher, "n1,n2"; NULL where there is no choice */
    struct copies *copies;
    struct mpi_choice *mpi;        /* NULL for a point without ranks */
    struct inspection *inspection; /* learns which files it uses and writes */
    GString *evidence;             /* gets its outputs, packed */

    /* Filled in on the way. */
    const struct workload *workload;
    struct launch *launch;
    GString *log;
    char **environment;
    struct invocation invocation;
    GPtrArray *wrappers; /* the words that go before the program's, outermost first */
    bool is_pinned;      /* to one CPU, with no wrapper */
    enum leftover_rule leftover_rule;
    struct process *process; /* the program's, or that of a step before it which failed */
    bool has_run;            /* so that process is the program's */
    char *command_line;      /* of that process */
    double seconds;          /* the program's wall time */
    struct load *load;       /* on the machine meanwhile; NULL if that cannot be seen */
    char *trace_path;        /* NULL without a trace */
    GPtrArray *scratch;      /* paths to remove at the end */
};

/* Whatever goes wrong makes a launch that is not ok. NULL means that it was cut short from outside,
 * or had the wrong launcher, and says nothing about the point. `log` gets what is worth keeping, if
 * anything. */
struct launch *attempt_run(struct attempt attempt, GString *log);

/* ---- For the stages ---- */

/* Any of these may be NULL. All `before` run in order, and one of them runs the program. If
 * they end well, so do all `after`. `tidy` always runs, also for a stage that was not reached. */
struct stage {
    bool (*before)(struct attempt *attempt, GError **error);
    bool (*after)(struct attempt *attempt, GError **error);
    void (*tidy)(const struct attempt *attempt);
};

extern const struct stage build_stage, folder_stage, prepare_stage, launcher_stage, place_stage,
    placement_stage, trace_stage, profile_stage, ceiling_stage, load_start_stage, load_stop_stage;

/* After a launch, whose `error` may be set already, and is replaced if the ranks were not one run.
 * False if the launch is to be repeated with another launcher. */
bool world_review(struct attempt *attempt, GError **error);

/* A path that all nodes see, and that nothing has yet; its folder may be missing too. Whatever is
 * there at the end is removed. The same name gives the same path. */
const char *attempt_scratch(struct attempt *attempt, const char *name);

/* Runs a process in the launch's environment and folder, within the time that is left. Takes the
 * words. Fails, with the cause, if it does not end well. */
bool attempt_execute(struct attempt *attempt, char **words, struct process_request request,
                     GError **error);
