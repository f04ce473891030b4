/* How the user's programs were compiled, where they or their build tell. */
#pragma once

#include "jobs/manifest/manifest.h"

/* An empty table, by which each program is read only once. */
GHashTable *compilers_create(void);

/* Sets a launch's `compiler` and `flags`, such as "solver: GNU C17 12.2.0" and "solver: -g -O2",
 * from the programs of two manifests. Files tell only in a build with libdw. */
void compilers_note(GHashTable *compilers, const struct point *point,
                    const struct manifest *declared, const struct manifest *traced,
                    struct launch *launch);
