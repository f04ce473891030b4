/* Which old point each new one is to be compared with. */
#pragma once

#include "analysis/study/study.h"

/* The points of a study that meet a condition, which may be NULL. */
struct side {
    const struct study *study;
    const char *condition;
};

struct matches {
    GPtrArray *old, *new; /* struct entry: all points of each side */
    GHashTable *like;     /* from a new one to its old one, if it has one */
};

/* Points match in all keys but those that set the sides apart, which are named in `notes`. */
bool matches_find(struct matches *matches, struct side old, struct side new, GPtrArray *notes,
                  GError **error);
void matches_clear(struct matches *matches);

typedef struct matches Matches;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Matches, matches_clear)
