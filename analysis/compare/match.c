/* Which old point each new one is to be compared with. */
#include "analysis/compare/match.h"

#include "analysis/study/axes.h"
#include "common/error.h"
#include "common/expression/expression.h"
#include "common/model/checksums.h"
#include "common/text.h"

static bool refuse_condition(struct side side, const char *flag, const GArray *mentions,
                             const struct keys *keys, GError **error) {
    for (guint i = 0; i < mentions->len; i++) {
        const char *name = g_array_index(mentions, struct mention, i).name;
        if (scope_knows(&(struct scope){.keys = keys}, name))
            continue;
        g_autoptr(GPtrArray) known = g_ptr_array_new();
        for (struct key key = {0}; keys_next(keys, &key);)
            g_ptr_array_add(known, (char *)key_short_name(key.name));
        g_ptr_array_add(known, NULL);
        g_autofree char *hint = text_suggest(name, (const char *const *)known->pdata);
        return bad_input(error, "%s: no point has the key \"%s\"%s", flag, name, hint);
    }
    return bad_input(error, "%s: no point meets \"%s\"; `shoal report` lists the points", flag,
                     side.condition);
}

/* Adds the keys that the condition names to `named`. */
static bool select_points(struct side side, const char *flag, GPtrArray *points, GHashTable *named,
                          GError **error) {
    if (!side.condition) {
        g_ptr_array_extend(points, side.study->points, NULL, NULL);
        return true;
    }
    g_autoptr(Expression) condition = expression_parse_condition(side.condition, error);
    if (!condition) {
        g_prefix_error(error, "%s: ", flag);
        return false;
    }
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_auto(Keys) all_keys = keys_create();
    for (guint s = 0; s < side.study->sections->len; s++) {
        const struct section *section = side.study->sections->pdata[s];
        for (guint i = 0; i < section->points->entries->len; i++) {
            struct entry *entry = section->points->entries->pdata[i];
            struct keys keys = entry->point->keys;
            keys.experiment = g_intern_string(section->experiment->name);
            for (struct key key = {0}; keys_next(&keys, &key);)
                keys_set(&all_keys, key.name, key.text);
            if (expression_holds(condition, &(struct scope){.keys = &keys}, NULL) &&
                g_hash_table_add(seen, (gpointer)entry->point))
                g_ptr_array_add(points, entry);
        }
    }
    g_autoptr(GArray) mentions = expression_mentions(condition, &(struct scope){.keys = &all_keys});
    for (guint i = 0; i < mentions->len; i++)
        g_hash_table_add(named,
                         g_strdup(key_short_name(g_array_index(mentions, struct mention, i).name)));
    return points->len || refuse_condition(side, flag, mentions, &all_keys, error);
}

/* How one side uses a key. */
struct use {
    const char *value; /* the only one, or NULL if there are several */
    GHashTable *values;
    bool is_method;
    bool is_chosen; /* it is no mere consequence of other keys, as threads are of cores */
};

static void use_destroy(struct use *use) {
    g_hash_table_unref(use->values);
    g_free(use);
}

static GHashTable *find_uses(const GPtrArray *points) {
    GHashTable *uses =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)use_destroy);
    for (guint i = 0; i < points->len; i++) {
        const struct entry *entry = points->pdata[i];
        const GPtrArray *columns = entry->section->experiment->columns;
        for (guint k = 0; k < columns->len; k++) {
            const struct column *key = columns->pdata[k];
            const char *value = role_identifies(key->role) ? entry_key(entry, key->name) : NULL;
            if (!value)
                continue;
            struct use *use = g_hash_table_lookup(uses, key->name);
            if (!use) {
                use = g_new(struct use, 1);
                *use = (struct use){value, g_hash_table_new(g_str_hash, g_str_equal),
                                    key->role == ROLE_METHOD, false};
                g_hash_table_insert(uses, key->name, use);
            }
            use->value = g_strcmp0(use->value, value) == 0 ? value : NULL;
            g_hash_table_add(use->values, (char *)value);
            use->is_chosen |= key->role == ROLE_PROBLEM || section_requests(entry->section, key) ||
                              view_sweeps(entry->view, key->name);
        }
    }
    return uses;
}

static gboolean is_in(gpointer value, G_GNUC_UNUSED gpointer same, gpointer values) {
    return g_hash_table_contains(values, value);
}

/* The keys that both sides have, but for what is being compared. Between whole studies that is a
 * method, such as a label, which is one thing on one side and another on the other. Where
 * conditions choose the sides, it is any such key, and a `named` one in which they never agree. */
static GPtrArray *matching_keys(const struct matches *matches, GHashTable *named,
                                GPtrArray *notes) {
    g_autoptr(GHashTable) before = find_uses(matches->old), after = find_uses(matches->new);
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(before), (GCompareFunc)g_strcmp0);
    const bool by_condition = g_hash_table_size(named);
    GPtrArray *keys = g_ptr_array_new();
    for (const GList *each = names; each; each = each->next) {
        const char *name = each->data;
        const struct use *a = g_hash_table_lookup(before, name),
                         *b = g_hash_table_lookup(after, name);
        if (!b || (by_condition && !a->is_chosen && !b->is_chosen))
            continue;
        const bool is_apart = !g_hash_table_find(a->values, is_in, b->values);
        if (is_apart && a->value && b->value &&
            (by_condition || a->is_method || key_is_relocated(name, a->value, b->value)))
            text_note(notes, "Comparing %s=%s with %s=%s.", name, a->value, name, b->value);
        else if (!is_apart || !g_hash_table_contains(named, key_short_name(name)))
            g_ptr_array_add(keys, each->data);
    }
    return keys;
}

static char *identity(const struct entry *entry, const GPtrArray *keys, bool with_experiment) {
    GString *text = g_string_new(with_experiment ? entry->section->experiment->name : "");
    for (guint k = 0; k < keys->len; k++) {
        const char *value = entry_key(entry, keys->pdata[k]);
        g_string_append_printf(text, "\n%zu:%s", value ? strlen(value) : 0, value ? value : "");
    }
    return g_string_free(text, false);
}

/* From identity to entry; NULL if two points have the same, and then `twin` is one of them. */
static GHashTable *index_points(const GPtrArray *points, const GPtrArray *keys,
                                bool with_experiment, const struct entry **twin) {
    g_autoptr(GHashTable) index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < points->len; i++) {
        struct entry *entry = points->pdata[i];
        if (!g_hash_table_insert(index, identity(entry, keys, with_experiment), entry)) {
            *twin = entry;
            return NULL;
        }
    }
    return g_steal_pointer(&index);
}

static bool check_apart(const struct matches *matches, GError **error) {
    g_autoptr(GHashTable) old = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < matches->old->len; i++)
        g_hash_table_add(old, (gpointer)((const struct entry *)matches->old->pdata[i])->point);
    for (guint i = 0; i < matches->new->len; i++) {
        const struct entry *entry = matches->new->pdata[i];
        g_autofree char *title =
            g_hash_table_contains(old, entry->point) ? entry_title_but(entry, NULL) : NULL;
        if (title)
            return bad_input(error, "the point \"%s\" meets both --old and --new", title);
    }
    return true;
}

/* Experiments' names count only if the keys alone do not tell the points apart. Where a condition
 * chose them, several new points may share one old. */
bool matches_find(struct matches *matches, struct side old, struct side new, GPtrArray *notes,
                  GError **error) {
    *matches = (struct matches){g_ptr_array_new(), g_ptr_array_new(), g_hash_table_new(NULL, NULL)};
    g_autoptr(GHashTable) named = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (!select_points(old, "--old", matches->old, named, error) ||
        !select_points(new, "--new", matches->new, named, error) || !check_apart(matches, error))
        return false;
    g_autoptr(GPtrArray) keys = matching_keys(matches, named, notes);
    const struct entry *twin = NULL;
    for (int with_experiment = 0; with_experiment < 2; with_experiment++) {
        g_autoptr(GHashTable) before = index_points(matches->old, keys, with_experiment, &twin);
        g_autoptr(GHashTable) after =
            new.condition ? NULL : index_points(matches->new, keys, with_experiment, &twin);
        if (!before || !(after || new.condition))
            continue;
        for (guint i = 0; i < matches->new->len; i++) {
            g_autofree char *name = identity(matches->new->pdata[i], keys, with_experiment);
            g_hash_table_insert(matches->like, matches->new->pdata[i],
                                g_hash_table_lookup(before, name));
        }
        return true;
    }
    g_autofree char *title = entry_title_but(twin, NULL);
    return bad_input(error,
                     "the point \"%s\" differs from another only in keys that the other side "
                     "lacks, so the points cannot be paired%s",
                     title, old.condition ? "; narrow --old" : "");
}

void matches_clear(struct matches *matches) {
    g_ptr_array_unref(matches->old);
    g_ptr_array_unref(matches->new);
    g_hash_table_unref(matches->like);
}
