/* The points that --forecast asks about. */
#pragma once

#include "analysis/study/entry.h"
#include "common/statistics/law.h"

struct targets {
    size_t count;
    char *names[LAW_KEYS];
    GArray *values[LAW_KEYS]; /* double, rising */
};

/* From texts such as "cores=256,1024" or "size=1k..1M x4", which end with NULL. A key may come
 * again. */
bool targets_parse(struct targets *targets, const char *const *texts, GError **error);
void targets_clear(struct targets *targets);

typedef struct targets Targets;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Targets, targets_clear)

/* The key of a section that a name stands for, or NULL: `n` may be `param.n`, and `cores` is what
 * counts the processors. */
const char *target_key(const struct section *section, const char *name);

/* How many of that key one of `name` is in a series, such as 32 cores for a node. NaN if the two do
 * not grow in step. */
double target_scale(const GPtrArray *series, const char *name);

/* Fails on a name that no section has. */
bool targets_check(const struct targets *targets, const GPtrArray *sections, GError **error);
