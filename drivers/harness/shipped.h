/* What the drivers in this tree have beyond shoal.h: Shoal's own keys as typed fields, the probe
 * that their kernels take, and a second form of the command line. */
#pragma once

#include "common/keys.h"
#include "drivers/harness/shoal.h"
#include "kernels/probe.h"

/* Borrows all that it points to, but for the error. */
struct shoal_point {
    struct keys *keys;
    const struct option_spec *key_table, *metric_table; /* what the driver declares */
    struct record *results; /* where metrics go; NULL while keys may be set instead */
    uint32_t rank;
    GError **error; /* the first since the last call into the driver; even a reader may cause it */
};

/* The kernels know nothing of drivers/. */
struct shoal_probe {
    struct probe kernel;
};

/* A bare value: its name in the usage, and the workload's key that it sets. */
struct position {
    const char *name, *key;
};

/* Bare values in a fixed order, then `key=value`. */
struct bare_form {
    const char *summary, *example;    /* for --help; the example is the arguments, or NULL */
    const struct position *positions; /* ends with a nameless one */
    const char *const *workload_keys; /* those that may follow them; ends with NULL */
    const struct shoal_key *own_keys; /* which only this form takes */

    /* It is for watching: on a terminal, no arguments ask for its usage, and each run gets a new
     * `seed` unless one is given. */
    bool is_show;

    /* The point has passed the workload's `resolve`, and fits the memory at hand. */
    bool (*run)(struct shoal_point *point);
};

/* Stands in for shoal_main, and leaves it any command line that starts with a key, a flag or a
 * sweep file. */
int bare_main(const struct shoal_workload *driver, const struct bare_form *form, int argc,
              char **argv);
