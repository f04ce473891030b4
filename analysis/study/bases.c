/* Which runs may be the base of an entry's speed-up, and the best of them. */
#include "analysis/study/bases.h"

#include "analysis/study/axes.h"

struct bases {
    GHashTable *tasks;      /* name -> the entries that do it */
    GHashTable *task_of;    /* entry -> the same */
    GHashTable *candidates; /* task, condition and keys -> struct candidates */
};

/* Thousands of series may each look through thousands of these, so their choices are numbers. */
struct candidates {
    GPtrArray *entries; /* the preferred first */
    GArray *choices;    /* GQuark: for each entry, one for each key of method */
};

static void candidates_destroy(struct candidates *candidates) {
    g_ptr_array_unref(candidates->entries);
    g_array_unref(candidates->choices);
    g_free(candidates);
}

bool key_follows_processors(const struct section *section, const struct column *key) {
    return key->role == ROLE_PROBLEM && (key->grows || (section_varies(section, key) &&
                                                        !view_sweeps(section->points, key->name)));
}

static char *task_name(const struct entry *entry) {
    const struct section *section = entry->section;
    GString *name = g_string_new(NULL);
    g_string_printf(name, "%s\n%s\n%s", entry->view->metric->name, entry->at ? entry->at : "",
                    section->weak ? section->experiment->workload : entry->point->problem);
    for (guint k = 0; section->weak && k < section->experiment->columns->len; k++) {
        const struct column *key = section->experiment->columns->pdata[k];
        const char *value = entry_key(entry, key->name);
        bool share = key->role == ROLE_OUTPUT && view_sweeps(entry->view, key->name);
        if (value &&
            (share || (key->role == ROLE_PROBLEM && !key_follows_processors(section, key))))
            g_string_append_printf(name, "\n%s=%s", key->name, value);
        /* How the sweep made a key grow is not known, so no other section's share is comparable. */
        if (key->grows && section_requests(section, key))
            g_string_append_printf(name, "\n%s", section->slug);
    }
    return g_string_free(name, false);
}

struct bases *bases_create(const GPtrArray *sections) {
    struct bases *bases = g_new(struct bases, 1);
    *bases = (struct bases){
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref),
        g_hash_table_new(NULL, NULL),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)candidates_destroy)};
    for (guint s = 0; s < sections->len; s++) {
        const GPtrArray *measured =
            ((const struct section *)sections->pdata[s])->objective->measured;
        for (guint i = 0; i < measured->len; i++) {
            g_autofree char *name = task_name(measured->pdata[i]);
            GPtrArray *task = g_hash_table_lookup(bases->tasks, name);
            if (!task)
                g_hash_table_insert(bases->tasks, g_steal_pointer(&name), task = g_ptr_array_new());
            g_ptr_array_add(task, measured->pdata[i]);
            g_hash_table_insert(bases->task_of, measured->pdata[i], task);
        }
    }
    return bases;
}

void bases_destroy(struct bases *bases) {
    g_hash_table_unref(bases->tasks);
    g_hash_table_unref(bases->task_of);
    g_hash_table_unref(bases->candidates);
    g_free(bases);
}

bool bases_same_task(const struct bases *bases, const struct entry *a, const struct entry *b) {
    return g_hash_table_lookup(bases->task_of, a) == g_hash_table_lookup(bases->task_of, b);
}

/* The choices of method. A key that merely follows from the others is none. */
static GPtrArray *method_keys(const struct section *section, bool with_variant) {
    static const char *const apart[] = {"variant", "parallel", "label", NULL};
    GPtrArray *keys = g_ptr_array_new();
    g_ptr_array_add(keys, (char *)"label");
    if (with_variant)
        g_ptr_array_add(keys, (char *)"variant");
    for (guint k = 0; k < section->experiment->columns->len; k++) {
        const struct column *key = section->experiment->columns->pdata[k];
        if (key->role == ROLE_METHOD && !g_strv_contains(apart, key->name) &&
            (!section_varies(section, key) || section_requests(section, key) ||
             view_sweeps(section->points, key->name)))
            g_ptr_array_add(keys, key->name);
    }
    return keys;
}

/* 0 is a key that the entry has no use for, and agrees with any. No label is a label too. */
static void append_choices(GArray *choices, const struct entry *entry, const GPtrArray *keys) {
    for (guint k = 0; k < keys->len; k++) {
        const char *name = keys->pdata[k], *value = entry_key(entry, name);
        const bool always = g_str_equal(name, "label") || g_str_equal(name, "variant");
        const GQuark choice = g_quark_from_string(!value && always ? "" : value);
        g_array_append_val(choices, choice);
    }
}

static int by_preference(const void *left, const void *right) {
    const struct entry *a = *(struct entry *const *)left, *b = *(struct entry *const *)right;
    const int by_cores = (a->cores > b->cores) - (a->cores < b->cores);
    return by_cores ? by_cores : entry_beats(b, a) - entry_beats(a, b);
}

/* Without a condition, the serial runs qualify. */
static bool qualifies(const struct entry *entry, const struct expression *condition) {
    const struct scope scope = {.keys = &entry->point->keys, .coordinates = entry->coordinates};
    return condition ? expression_holds(condition, &scope, NULL)
                     : entry->parallel == PARALLEL_SERIAL && entry->cores == 1;
}

static const struct candidates *candidates_for(struct bases *bases, const GPtrArray *task,
                                               const struct expression *condition,
                                               const GPtrArray *keys) {
    g_autoptr(GString) name = g_string_new(NULL);
    g_string_printf(name, "%p %p", (const void *)task, (const void *)condition);
    for (guint k = 0; k < keys->len; k++)
        g_string_append_printf(name, "\n%s", (const char *)keys->pdata[k]);
    struct candidates *found = g_hash_table_lookup(bases->candidates, name->str);
    if (found)
        return found;
    found = g_new(struct candidates, 1);
    *found = (struct candidates){g_ptr_array_new(), g_array_new(false, false, sizeof(GQuark))};
    for (guint i = 0; i < task->len; i++)
        if (qualifies(task->pdata[i], condition))
            g_ptr_array_add(found->entries, task->pdata[i]);
    g_ptr_array_sort(found->entries, by_preference); /* stable */
    for (guint i = 0; i < found->entries->len; i++)
        append_choices(found->choices, found->entries->pdata[i], keys);
    g_hash_table_insert(bases->candidates, g_strdup(name->str), found);
    return found;
}

/* The first with the fewest differences in method, which must be fewer than `limit`. */
static const struct entry *nearest(struct bases *bases, const struct entry *entry,
                                   const struct expression *condition, guint limit) {
    g_autoptr(GPtrArray) keys = method_keys(entry->section, condition != NULL);
    const struct candidates *candidates =
        candidates_for(bases, g_hash_table_lookup(bases->task_of, entry), condition, keys);
    g_autoptr(GArray) choices = g_array_new(false, false, sizeof(GQuark));
    append_choices(choices, entry, keys);
    const GQuark *own = &g_array_index(choices, GQuark, 0);
    const struct entry *best = NULL;
    for (guint i = 0; i < candidates->entries->len && limit > 0; i++) {
        const GQuark *other = &g_array_index(candidates->choices, GQuark, (size_t)i * keys->len);
        guint differences = 0;
        for (guint k = 0; k < keys->len && differences < limit; k++)
            differences += own[k] != other[k] && own[k] && other[k];
        if (differences < limit) {
            best = candidates->entries->pdata[i];
            limit = differences;
        }
    }
    return best;
}

const struct entry *bases_serial(struct bases *bases, const struct entry *entry) {
    return nearest(bases, entry, NULL, 1);
}

const struct entry *bases_chosen(struct bases *bases, const struct entry *entry,
                                 const struct expression *condition) {
    return nearest(bases, entry, condition, G_MAXUINT);
}
