/* One problem on several machines, whose program lies at another path on each. */
#include "common/model/relocation.h"

#include <string.h>

/* The points that are one problem but for folders. */
struct kin {
    GHashTable *problem_of; /* by source and label */
    GPtrArray *points;
    bool is_ambiguous;
};

static void kin_destroy(struct kin *kin) {
    g_hash_table_unref(kin->problem_of);
    g_ptr_array_unref(kin->points);
    g_free(kin);
}

static gint compare_texts(gconstpointer a, gconstpointer b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* A key's value without what only says where the program lies; NULL if that is all it says. In a
 * command, the first word and every absolute path lose their folders. */
static char *without_folders(const char *key, const char *value) {
    static GRegex *folders;
    if (strcmp(key, "env.PATH") == 0 || strcmp(key, "env.LD_LIBRARY_PATH") == 0 ||
        (strcmp(key, "workdir") == 0 && (*value == '/' || *value == '~')))
        return NULL;
    if (strcmp(key, "command") != 0 && strcmp(key, "workload") != 0)
        return g_strdup(value);
    if (!folders)
        folders = g_regex_new("^[^\\s'\"]*/|(?<=^\"|^')[^'\"]*/|(?<=[\\s'\"])[/~]([^\\s'\"]*/)?",
                              G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(folders, value, -1, 0, "", 0, NULL);
}

bool key_is_relocated(const char *key, const char *here, const char *there) {
    g_autofree char *first = without_folders(key, here), *second = without_folders(key, there);
    return g_strcmp0(first, second) == 0;
}

static char *portable_problem(const struct point *point) {
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    const bool is_weak = point->keys.scaling == SCALING_WEAK;
    for (struct key each = {0}; keys_next(&point->keys, &each);) {
        const char *key = each.name, *value = each.text;
        const struct column *column = experiment_column(point->experiment, key);
        const bool counts =
            (column && column->role == ROLE_PROBLEM && record_get(point->request, key)) ||
            (is_weak && strcmp(key, "cores") == 0);
        g_autofree char *bare = counts ? without_folders(key, value) : NULL;
        if (bare)
            g_ptr_array_add(lines, g_strconcat(key, "=", bare, NULL));
    }
    g_ptr_array_sort(lines, compare_texts);
    g_ptr_array_add(lines, NULL);
    return g_strjoinv("\n", (char **)lines->pdata);
}

static struct kin *find_kin(GHashTable *all, const struct point *point) {
    g_autofree char *name = portable_problem(point);
    struct kin *kin = g_hash_table_lookup(all, name);
    if (!kin) {
        kin = g_new(struct kin, 1);
        *kin = (struct kin){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                            g_ptr_array_new(), false};
        g_hash_table_insert(all, g_steal_pointer(&name), kin);
    }
    return kin;
}

static void add_to_kin(struct kin *kin, struct point *point) {
    const char *source = keys_get(&point->keys, "source");
    char *side = g_strconcat(source ? source : "", "\n", point->keys.label, NULL);
    const char *known = g_hash_table_lookup(kin->problem_of, side);
    kin->is_ambiguous |= known && strcmp(known, point->problem) != 0;
    g_hash_table_insert(kin->problem_of, side, point->problem);
    g_ptr_array_add(kin->points, point);
}

bool point_runs_users_program(const struct point *point) {
    const char *workload = point->keys.workload;
    return point->keys.command || (workload && strchr(workload, '/'));
}

void points_join_relocated(GPtrArray *points) {
    bool has_sides = false;
    for (guint i = 0; i < points->len && !has_sides; i++) {
        const struct point *point = points->pdata[i];
        has_sides = point->keys.label || keys_get(&point->keys, "source");
    }
    if (!has_sides)
        return;
    g_autoptr(GHashTable) all =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)kin_destroy);
    g_autoptr(GHashTable) by_problem = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < points->len; i++) {
        struct point *point = points->pdata[i];
        if (!point->experiment || !point_runs_users_program(point))
            continue;
        if (!g_hash_table_contains(by_problem, point->problem))
            g_hash_table_insert(by_problem, point->problem, find_kin(all, point));
        add_to_kin(g_hash_table_lookup(by_problem, point->problem), point);
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, all);
    for (gpointer value = NULL; g_hash_table_iter_next(&each, NULL, &value);) {
        const struct kin *kin = value;
        const struct point *first = kin->points->pdata[0];
        for (guint i = 1; !kin->is_ambiguous && i < kin->points->len; i++)
            memcpy(((struct point *)kin->points->pdata[i])->problem, first->problem, POINT_ID_SIZE);
    }
}
