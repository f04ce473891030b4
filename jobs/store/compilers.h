/* How the user's programs were compiled, where they or their build tell. */
#pragma once

#include "common/model/point.h"

struct compilers;

/* It reads each program once. */
struct compilers *compilers_create(void);
void compilers_destroy(struct compilers *compilers);

/* Sets `compiler` and `flags` of a launch, such as "solver: GNU C17 12.2.0" and "solver: -g
 * -O2", from the paths that are the values of `programs`. Files tell only in a build with libdw. */
void compilers_note(struct compilers *compilers, const struct point *point,
                    const struct record *programs, struct launch *launch);
