/* A second command line for a shipped driver: bare values in a fixed order, then `key=value`. */
#pragma once

#include "drivers/harness/shoal.h"

/* A bare value: its name in the usage, and the workload's key that it sets. */
struct position {
    const char *name, *key;
};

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
