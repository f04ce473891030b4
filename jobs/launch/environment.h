/* The environment that a list of modules gives. Each is worked out once, when a point first needs
 * it, and so is each failure. */
#pragma once

#include "common/model/point.h"
#include "jobs/allocation/launcher.h"
#include "jobs/workloads/placeholders.h"

struct environments;

struct environments *environments_create(void);
void environments_destroy(struct environments *environments);

typedef struct environments Environments;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Environments, environments_destroy)

/* With the point's modules loaded. */
const char *const *environments_of_modules(struct environments *environments,
                                           const struct point *point, GError **error);

/* A copy of that, with its threads and its env keys set too. */
char **environments_of_point(struct environments *environments, const struct point *point,
                             const struct places *places, GError **error);
