/* A second command line for a driver: bare values in a fixed order, and then `key=value`. */
#pragma once

#include "drivers/harness/harness.h"

/* A bare value: its name in the usage, and the workload's key that it sets. */
struct position {
    const char *name, *key;
};

struct positional_form {
    const struct position *positions;   /* ends with a nameless one */
    const char *const *workload_keys;   /* those that may follow them; ends with NULL */
    const struct option_spec *own_keys; /* which only this form takes */

    /* The values have passed the workload's `resolve`, and fit the memory at hand. */
    bool (*run)(const struct record *values, GError **error);
};

/* Stands in for harness_main, to which it leaves any command line that starts with a key, a flag or
 * a sweep file. The workload's `usage` is that of this form. */
int positional_main(const struct workload *workload, const struct positional_form *form, int argc,
                    char **argv);
