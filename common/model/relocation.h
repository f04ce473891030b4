/* One problem on several machines, whose program lies at another path on each. */
#pragma once

#include "common/model/point.h"

/* Gives one `problem` to points of different labels or sources whose problem keys differ only in
 * folders. It leaves them apart if one label has several of them, since there the folders tell
 * cases apart. */
void points_join_relocated(GPtrArray *points);

/* Whether two values of a key differ at most in where the program lies. */
bool key_is_relocated(const char *key, const char *here, const char *there);

/* Whether its program has a path of the user's, and was not built with Shoal. */
bool point_runs_users_program(const struct point *point);
