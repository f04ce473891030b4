/* Copies of the templates, scripts and small inputs that launches have used, so that a results
 * folder tells a colleague what ran. */
#pragma once

#include "jobs/manifest/manifest.h"

#define KEPT_INPUTS_FOLDER "kept-inputs"

struct kept_inputs {
    GHashTable *seen; /* interned digests */
    size_t bytes;     /* that this run has copied */
};

/* Copies those files of a manifest that the folder lacks. A file that cannot be copied is said. */
void kept_inputs_add(struct kept_inputs *kept, const struct manifest *manifest,
                     const char *results);
