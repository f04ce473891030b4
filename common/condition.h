/* Conditions on a point, as in `exclude` and `baseline`: `variant = list and size > 1e5`. */
#pragma once

#include "common/record.h"

struct condition;

/* Comparisons (= != < <= > >=) joined by `and` and `or`; `and` binds tighter. */
struct condition *condition_parse(const char *text, GError **error);
void condition_destroy(struct condition *condition);

typedef struct condition Condition;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Condition, condition_destroy)

/* Numbers compare as numbers. A comparison on a key that the point lacks is false. */
bool condition_holds(const struct condition *condition, const struct record *values);

struct comparison {
    char *key, *value;
    bool less, equal, greater; /* the outcomes that make it true */
    bool after_or;
};

size_t condition_size(const struct condition *condition);
const struct comparison *condition_at(const struct condition *condition, size_t index);
