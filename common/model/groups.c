/* Which points belong together. */
#include "common/model/groups.h"

#include <string.h>

enum { IDENTIFYING = 1 << ROLE_PROBLEM | 1 << ROLE_METHOD | 1 << ROLE_RESOURCE };

const struct key_set KEYS_OF_POINT = {.roles = IDENTIFYING};
const struct key_set KEYS_OF_PROBLEM = {.roles = 1 << ROLE_PROBLEM};
const struct key_set KEYS_OF_ASKED_PROBLEM = {.roles = 1 << ROLE_PROBLEM, .as_asked = true};

struct key_set keys_of_series(const char *first, const char *second) {
    return (struct key_set){IDENTIFYING, .as_asked = true, .in_experiment = true,
                            .along = {first, second}};
}

/* Stored ids are digests of such names, so the form of a plain value must never change. */
void group_name_add(GString *name, const char *key, const char *value) {
    g_string_append(name, key);
    g_string_append(name, value ? "=" : "");
    for (const char *at = value; at && *at; at++) {
        g_string_append_c(name, *at);
        if (*at == '\n') /* in a cell of a foreign file */
            g_string_append_c(name, ' ');
    }
    g_string_append_c(name, '\n');
}

static bool may_differ(const struct point *point, const struct key_set *set, const char *key) {
    for (size_t i = 0; i < G_N_ELEMENTS(set->along) && set->along[i]; i++)
        if (g_str_equal(key, set->along[i]) ||
            (keys_are_zipped(&point->keys, key) && keys_are_zipped(&point->keys, set->along[i])))
            return true;
    return false;
}

static bool runs_along_resource(const struct point *point, const struct key_set *set) {
    const struct column *along =
        set->along[0] ? experiment_column(point->experiment, set->along[0]) : NULL;
    return along && along->role == ROLE_RESOURCE;
}

static const char *value_in_set(const struct point *point, const struct key_set *set,
                                const struct column *column) {
    if (!(set->roles & 1U << column->role) || may_differ(point, set, column->name))
        return NULL;
    if (!set->as_asked) {
        /* A shorthand such as `size` tells points apart, but the keys that it stands for say what
         * the problem is. */
        const bool is_left_out = column->is_shorthand && set->roles != IDENTIFYING;
        const char *value = is_left_out ? NULL : keys_get(&point->keys, column->name);
        return g_strcmp0(value, column->fallback) == 0 ? NULL : value;
    }
    /* A serial program that was asked for 2 cores and for 4 has 1 in both cases. */
    const char *asked = record_get(point->request, column->name);
    return asked && column->role == ROLE_RESOURCE && !runs_along_resource(point, set)
               ? keys_get(&point->keys, column->name)
               : asked;
}

static int by_key_name(const void *left, const void *right) {
    return strcmp(((const struct key *)left)->name, ((const struct key *)right)->name);
}

void group_name_add_keys(GString *name, const struct point *point, const struct key_set *set) {
    const GPtrArray *columns = point->experiment->columns;
    g_autofree struct key *keys = g_new(struct key, columns->len + 1);
    size_t count = 0;
    for (guint i = 0; i < columns->len; i++) {
        const struct column *column = columns->pdata[i];
        keys[count] = (struct key){.name = column->name, .text = value_in_set(point, set, column)};
        count += keys[count].text ? 1 : 0;
    }
    qsort(keys, count, sizeof *keys, by_key_name);
    if (set->in_experiment)
        group_name_add(name, "[experiment]", point->experiment->name);
    for (size_t i = 0; i < count; i++) {
        g_autofree char *part = set->simplify ? set->simplify(keys[i].name, keys[i].text) : NULL;
        if (part || !set->simplify)
            group_name_add(name, keys[i].name, part ? part : keys[i].text);
    }
}

void group_id(char id[POINT_ID_SIZE], const GString *name) {
    g_autofree char *digest =
        g_compute_checksum_for_string(G_CHECKSUM_MD5, name->str, (gssize)name->len);
    g_strlcpy(id, digest, POINT_ID_SIZE);
}

struct groups *groups_create(const GPtrArray *items, group_namer *namer, const void *context) {
    struct groups *groups = g_new(struct groups, 1);
    *groups = (struct groups){g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
                              g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                              g_hash_table_new(NULL, NULL)};
    g_autoptr(GString) name = g_string_new(NULL);
    for (guint i = 0; i < items->len; i++) {
        if (!namer(g_string_truncate(name, 0), items->pdata[i], context))
            continue;
        GPtrArray *group = groups_named(groups, name);
        if (!group) {
            g_ptr_array_add(groups->all, group = g_ptr_array_new());
            g_hash_table_insert(groups->by_name, g_strdup(name->str), group);
        }
        g_ptr_array_add(group, items->pdata[i]);
        g_hash_table_insert(groups->by_item, items->pdata[i], group);
    }
    return groups;
}

static bool name_by_set(GString *name, const void *point, const void *set) {
    group_name_add_keys(name, point, set);
    return true;
}

struct groups *groups_of_points(const GPtrArray *points, const struct key_set *set) {
    return groups_create(points, name_by_set, set);
}

void groups_destroy(struct groups *groups) {
    if (!groups)
        return;
    g_ptr_array_unref(groups->all);
    g_hash_table_unref(groups->by_name);
    g_hash_table_unref(groups->by_item);
    g_free(groups);
}

GPtrArray *groups_holding(const struct groups *groups, const void *item) {
    return g_hash_table_lookup(groups->by_item, item);
}

GPtrArray *groups_named(const struct groups *groups, const GString *name) {
    return g_hash_table_lookup(groups->by_name, name->str);
}
