/* A sweep as the user gave it: a file, with the command line laid over it. */
#pragma once

#include "common/sweep/ini.h"
#include "jobs/workloads/workload.h"

/* A section, with all that it inherits. */
struct sweep_experiment {
    const struct sweep *sweep;
    const struct ini_section *section;
    const struct workload *workload;
    const struct description *description;
    const struct option_spec *tables[5];         /* its keys; ends with NULL */
    GPtrArray *entries;                          /* struct ini_entry, borrowed: each key's winner */
    bool is_one_of_several, has_other_workloads; /* in the same sweep */
    const struct target *target;                 /* only in the copies that struct targets holds */
};

struct sweep {
    char *path;   /* NULL without a file */
    char *name;   /* the file's, or else the workload's */
    char *folder; /* the file's, or else the current one; absolute */
    struct ini *ini;
    GArray *experiments;      /* struct sweep_experiment */
    GHashTable *descriptions; /* workload -> struct description */
    struct record *idle;      /* for each line, how many experiments have no use for it */
};

/* From `[FILE.ini] [key=value | SECTION.key=value ...]`. Checks keys, but not yet their values. */
struct sweep *sweep_read(const char *const *arguments, GError **error);
void sweep_destroy(struct sweep *sweep);

typedef struct sweep Sweep;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sweep, sweep_destroy)

/* NULL if the experiment does not set the key. */
const struct ini_entry *sweep_entry(const struct sweep_experiment *experiment, const char *key);

/* Whether it sets this key of Shoal's, and not its driver's key of the same name. */
bool sweep_sets_shoals(const struct sweep_experiment *experiment, const char *key);

/* Where the key is set, or else where the experiment starts. */
const char *sweep_place(const struct sweep_experiment *experiment, const char *key);
