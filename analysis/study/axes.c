/* Entries grouped and named by their keys and coordinates. */
#include "analysis/study/axes.h"

#include "common/number.h"

#include <math.h>

static GPtrArray *no_groups(void) {
    return g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
}

const char *entry_choice(const struct entry *entry, const char *name) {
    bool counts = g_strcmp0(name, entry->section->processors) == 0 || g_str_equal(name, "nodes") ||
                  g_str_equal(name, "ranks_per_node");
    bool shapes = !counts && (g_str_equal(name, "threads") || g_str_equal(name, "ranks"));
    if ((counts && entry->parallel == PARALLEL_SERIAL) ||
        (shapes && entry->parallel != PARALLEL_HYBRID))
        return NULL;
    return entry_key(entry, name);
}

struct bucket {
    double number;
    GPtrArray *entries;
};

static int by_number(const void *left, const void *right) {
    const struct bucket *a = left, *b = right;
    return (a->number > b->number) - (a->number < b->number);
}

/* Appends to `groups`. */
static void split(const GPtrArray *entries, const char *name, GPtrArray *groups) {
    g_autoptr(GHashTable) by_value = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GArray) buckets = g_array_new(false, false, sizeof(struct bucket));
    for (guint i = 0; i < entries->len; i++) {
        const char *choice = entry_choice(entries->pdata[i], name);
        GPtrArray *group = g_hash_table_lookup(by_value, choice ? choice : "");
        if (!group) {
            struct bucket bucket = {.entries = group = g_ptr_array_new()};
            if (!choice || !number_parse_real(choice, &bucket.number))
                bucket.number = choice ? INFINITY : -INFINITY;
            g_array_append_val(buckets, bucket);
            g_hash_table_insert(by_value, (char *)(choice ? choice : ""), group);
        }
        g_ptr_array_add(group, entries->pdata[i]);
    }
    g_array_sort(buckets, by_number); /* stable */
    for (guint i = 0; i < buckets->len; i++)
        g_ptr_array_add(groups, g_array_index(buckets, struct bucket, i).entries);
}

GPtrArray *groups_refine(const GPtrArray *groups, const char *name) {
    GPtrArray *finer = no_groups();
    for (guint i = 0; i < groups->len; i++) {
        GPtrArray *group = groups->pdata[i];
        if (group->len == 1)
            g_ptr_array_add(finer, g_ptr_array_ref(group));
        else
            split(group, name, finer);
    }
    return finer;
}

GPtrArray *entries_split_by(const GPtrArray *entries, const char *name) {
    GPtrArray *groups = no_groups();
    split(entries, name, groups);
    return groups;
}

GPtrArray *entries_split(const GPtrArray *entries, const GPtrArray *keys) {
    GPtrArray *groups = no_groups();
    if (entries->len)
        g_ptr_array_add(groups, thinned(entries, entries->len));
    for (guint k = 0; k < keys->len; k++) {
        g_autoptr(GPtrArray) coarser = groups;
        groups = groups_refine(coarser, keys->pdata[k]);
    }
    return groups;
}

bool keys_remove(GPtrArray *keys, const char *name) {
    guint index = 0;
    if (!name || !g_ptr_array_find_with_equal_func(keys, name, g_str_equal, &index))
        return false;
    g_ptr_array_remove_index(keys, index);
    return true;
}

bool view_sweeps(const struct view *view, const char *name) {
    return name && g_ptr_array_find_with_equal_func(view->swept, name, g_str_equal, NULL);
}

const char *view_common_value(const struct view *view, const char *name) {
    const char *value = view->measured->len ? entry_key(entries_first(view->measured), name) : NULL;
    for (guint i = 1; value && i < view->measured->len; i++)
        if (g_strcmp0(value, entry_key(view->measured->pdata[i], name)) != 0)
            return NULL;
    return value;
}

GPtrArray *view_swept_but(const struct view *view, const char *name) {
    GPtrArray *keys = g_ptr_array_copy(view->swept, NULL, NULL);
    keys_remove(keys, name);
    return keys;
}

GPtrArray *view_series(const struct view *view, const char *name) {
    /* The measured entries are sorted by all swept keys, so each series is sorted by the one left.
     */
    g_autoptr(GPtrArray) keys = view_swept_but(view, name);
    return entries_split(view->measured, keys);
}

size_t entries_count_numbers(const GPtrArray *entries, const char *name) {
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < entries->len; i++) {
        const struct entry *entry = entries->pdata[i];
        const char *text = entry_key(entry, name);
        double number = 0;
        if (text && g_hash_table_add(seen, (char *)text) && !number_parse_real(text, &number))
            return 0;
    }
    return g_hash_table_size(seen);
}

char *entry_name(const struct entry *entry, const GPtrArray *keys) {
    static const char *const plain[] = {"variant", "parallel", "label", "source", NULL};
    GString *name = g_string_new(NULL);
    for (guint k = 0; k < keys->len; k++) {
        const char *key = keys->pdata[k], *choice = entry_choice(entry, key);
        if (!choice)
            continue;
        if (name->len)
            g_string_append(name, ", ");
        if (!g_strv_contains(plain, key))
            g_string_append_printf(name, "%s=", key_short_name(key));
        g_string_append(name, choice);
    }
    return g_string_free(name, false);
}

char *entry_title_but(const struct entry *entry, const char *name) {
    g_autoptr(GPtrArray) keys = view_swept_but(entry->view, name);
    g_autofree char *title = entry_name(entry, keys);
    const char *variant = entry_key(entry, "variant");
    return g_strdup(*title ? title : variant ? variant : entry->section->title);
}

char *entry_full_title(const struct entry *entry) {
    g_autofree char *title = entry_title_but(entry, NULL);
    return g_str_equal(title, entry->section->title)
               ? g_steal_pointer(&title)
               : g_strdup_printf("%s: %s", entry->section->title, title);
}

GPtrArray *thinned(const GPtrArray *items, guint most) {
    GPtrArray *kept = g_ptr_array_new();
    size_t count = MIN(items->len, most);
    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(kept, items->pdata[count > 1 ? i * (items->len - 1) / (count - 1) : 0]);
    return kept;
}
