/* A kind of workload: all that the planner and the launch know of it. workloads.h finds one. */
#pragma once

#include "common/model/description.h"
#include "common/model/point.h"
#include "common/reading/evidence.h"
#include "jobs/system/process.h"
#include "jobs/workloads/placeholders.h"

/* A workload's verdict on one point. */
struct resolution {
    double memory; /* bytes, over all ranks */
    char *refusal; /* NULL if it can run */
};

/* Something valid that is hardly what the sweep's author meant. */
struct advice {
    const char *key;
    char *text;
};

/* How one launch starts its program, before anything is wrapped round it. */
struct invocation {
    struct places *places; /* from places_create */
    char *workdir;
    const char *output; /* the folder for what the point leaves for the report */
    enum launch_kind kind;
    GPtrArray *words;
    GHashTable *earlier_files; /* path -> struct file_state, of those that hold its results */
    GArray *outputs; /* struct output: the evidence, once a program without a harness has run */
};

struct workload {
    /* Shoal's harness binds the workers and times the kernel, and prints nothing for people. */
    bool has_harness;

    /* `name` is the value of the key `workload`, and `folder` the sweep file's. NULL without an
     * error is a name that it does not know. */
    struct description *(*describe)(const char *name, const char *folder, GError **error);

    /* Adds the columns and metrics that follow from the keys of any one request. */
    void (*declare)(struct experiment *experiment, const struct keys *request);

    /* Adjusts a point's values, which have their defaults, and says what the program uses. */
    enum parallel (*complete)(const struct description *description, struct keys *keys);

    /* Checks a key, which may be unset, against the other values of a point. May be NULL. */
    bool (*check)(const char *key, const struct keys *keys, GError **error);

    /* Finishes the values of all points, which now have their processors, and fills in a resolution
     * for each. With `here` it also refuses what this machine cannot run. May be NULL. */
    bool (*resolve)(const GPtrArray *points, bool here, struct resolution *resolutions,
                    GError **error);

    /* Appends struct advice. May be NULL. */
    void (*advise)(const struct experiment *experiment, const char *const *environment,
                   GArray *advice);

    /* Where the point's driver is. NULL for a workload whose program is named by `command`. */
    char *(*driver_path)(const struct point *point);

    /* Adds the words, once the working folder is ready. */
    bool (*stage)(const struct point *point, struct invocation *invocation, GError **error);

    /* Fills a launch from a program that ended well after `seconds`. */
    bool (*read)(const struct point *point, const struct invocation *invocation,
                 const struct process *process, double seconds, struct launch *launch,
                 GError **error);
};
