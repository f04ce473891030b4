/* Which points belong together: those that agree in a set of keys. A group has a name, which is
 * those keys with their values. */
#pragma once

#include "common/model/point.h"

/* Keys are chosen by their role, so a new key needs no entry here. */
struct key_set {
    unsigned roles; /* a bit for each enum role */
    /* Only the keys that the sweep set, as it set them, since a driver derives others from them.
     * Otherwise all, as resolved, but for those at their default. */
    bool as_asked;
    bool in_experiment;   /* points of different experiments stay apart */
    const char *along[2]; /* keys that may differ, with those that are zipped with them */
    /* Gives the part of a value that counts, or NULL if none does. May be NULL itself. */
    char *(*simplify)(const char *key, const char *value);
};

/* What makes a point itself, and what its answer depends on. Ids are made of these. */
extern const struct key_set KEYS_OF_POINT, KEYS_OF_PROBLEM;
/* The problem as the sweep wrote it. Under weak scaling, that is a core's share. */
extern const struct key_set KEYS_OF_ASKED_PROBLEM;
/* What stays the same along one key of an experiment, or along two. `second` may be NULL. */
struct key_set keys_of_series(const char *first, const char *second);

/* Both add to a group's name. A value may be NULL, which is another than "". */
void group_name_add(GString *name, const char *key, const char *value);
void group_name_add_keys(GString *name, const struct point *point, const struct key_set *set);

/* A name's digest. */
void group_id(char id[POINT_ID_SIZE], const GString *name);

/* Items in groups. They are points, or anything else that has keys. */
struct groups {
    GPtrArray *all; /* a GPtrArray for each group; they and their items are in the order given */
    GHashTable *by_name, *by_item;
};

/* Writes the name of an item's group. False leaves the item out. */
typedef bool group_namer(GString *name, const void *item, const void *context);

struct groups *groups_create(const GPtrArray *items, group_namer *namer, const void *context);
struct groups *groups_of_points(const GPtrArray *points, const struct key_set *set);
void groups_destroy(struct groups *groups);

typedef struct groups Groups;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Groups, groups_destroy)

/* Both are NULL if there is none. */
GPtrArray *groups_holding(const struct groups *groups, const void *item);
GPtrArray *groups_named(const struct groups *groups, const GString *name);
