/* One problem on several machines, whose program lies at another path on each. */
#include "common/model/relocation.h"

#include <string.h>

/* The points that are one problem but for folders. */
struct kin {
    GHashTable *problem_of; /* by label */
    GPtrArray *points;
    bool is_ambiguous;
};

static void kin_destroy(struct kin *kin) {
    g_hash_table_unref(kin->problem_of);
    g_ptr_array_unref(kin->points);
    g_free(kin);
}

/* The first word and every absolute path lose their folders. */
static char *without_folders(const char *text, const GRegex *folders) {
    return g_regex_replace_literal(folders, text, -1, 0, "", 0, NULL);
}

static gint compare_texts(gconstpointer a, gconstpointer b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool only_locates(const char *key, const char *value) {
    return strcmp(key, "env.PATH") == 0 || strcmp(key, "env.LD_LIBRARY_PATH") == 0 ||
           (strcmp(key, "workdir") == 0 && (*value == '/' || *value == '~'));
}

static char *portable_problem(const struct point *point, const GRegex *folders) {
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    const bool is_weak = record_is(point->values, "scaling", "weak");
    for (size_t i = 0; i < record_size(point->values); i++) {
        const char *key = record_name_at(point->values, i);
        const char *value = record_value_at(point->values, i);
        const struct column *column = experiment_column(point->experiment, key);
        const bool counts =
            (column && column->role == ROLE_PROBLEM && record_get(point->request, key)) ||
            (is_weak && strcmp(key, "cores") == 0);
        if (!counts || only_locates(key, value))
            continue;
        const bool names_program = strcmp(key, "command") == 0 || strcmp(key, "workload") == 0;
        g_autofree char *bare = names_program ? without_folders(value, folders) : NULL;
        g_ptr_array_add(lines, g_strconcat(key, "=", bare ? bare : value, NULL));
    }
    g_ptr_array_sort(lines, compare_texts);
    g_ptr_array_add(lines, NULL);
    return g_strjoinv("\n", (char **)lines->pdata);
}

static struct kin *find_kin(GHashTable *all, const struct point *point, const GRegex *folders) {
    g_autofree char *name = portable_problem(point, folders);
    struct kin *kin = g_hash_table_lookup(all, name);
    if (!kin) {
        kin = g_new(struct kin, 1);
        *kin = (struct kin){g_hash_table_new(g_str_hash, g_str_equal), g_ptr_array_new(), false};
        g_hash_table_insert(all, g_steal_pointer(&name), kin);
    }
    return kin;
}

static void add_to_kin(struct kin *kin, struct point *point) {
    const char *label = record_get(point->values, "label");
    const char *known = g_hash_table_lookup(kin->problem_of, label ? label : "");
    kin->is_ambiguous |= known && strcmp(known, point->problem) != 0;
    g_hash_table_insert(kin->problem_of, (gpointer)(label ? label : ""), point->problem);
    g_ptr_array_add(kin->points, point);
}

bool point_runs_users_program(const struct point *point) {
    const char *workload = record_get(point->values, "workload");
    return record_get(point->values, "command") || (workload && strchr(workload, '/'));
}

void points_join_relocated(GPtrArray *points) {
    bool has_labels = false;
    for (guint i = 0; i < points->len; i++)
        has_labels |= record_get(((const struct point *)points->pdata[i])->values, "label") != NULL;
    if (!has_labels)
        return;
    g_autoptr(GRegex) folders =
        g_regex_new("^[^\\s'\"]*/|(?<=^\"|^')[^'\"]*/|(?<=[\\s'\"])[/~]([^\\s'\"]*/)?", 0, 0, NULL);
    g_autoptr(GHashTable) all =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)kin_destroy);
    g_autoptr(GHashTable) by_problem = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < points->len; i++) {
        struct point *point = points->pdata[i];
        if (!point->experiment || !point_runs_users_program(point))
            continue;
        if (!g_hash_table_contains(by_problem, point->problem))
            g_hash_table_insert(by_problem, point->problem, find_kin(all, point, folders));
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
