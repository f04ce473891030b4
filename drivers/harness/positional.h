/* What bare.h offers, for the drivers of harness.h. */
#pragma once

#include "drivers/harness/bare.h"
#include "drivers/harness/harness.h"

struct positional_form {
    const struct position *positions;   /* ends with a nameless one */
    const char *const *workload_keys;   /* those that may follow them; ends with NULL */
    const struct option_spec *own_keys; /* which only this form takes */

    /* The values have passed the workload's `resolve`, and fit the memory at hand. */
    bool (*run)(const struct record *values, GError **error);
};

/* Stands in for harness_main, to which it leaves any command line that starts with a key, a flag or
 * a sweep file. */
int positional_main(const struct workload *workload, const struct positional_form *form, int argc,
                    char **argv);
