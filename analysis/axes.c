/* Which keys a section varied, and its entries grouped and named by them. */
#include "analysis/axes.h"

#include "common/number.h"

#include <math.h>

static GPtrArray *groups_create(void) {
    return g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
}

const char *entry_choice(const struct entry *entry, const char *name) {
    bool counts = g_strcmp0(name, entry->section->processors) == 0 || g_str_equal(name, "nodes") ||
                  g_str_equal(name, "ranks_per_node");
    bool shapes = !counts && (g_str_equal(name, "threads") || g_str_equal(name, "ranks"));
    if ((counts && entry->parallel == PARALLEL_SERIAL) ||
        (shapes && entry->parallel != PARALLEL_HYBRID))
        return NULL;
    return record_get(entry->values, name);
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

static GPtrArray *refine(const GPtrArray *groups, const char *name) {
    GPtrArray *finer = groups_create();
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
    GPtrArray *groups = groups_create();
    split(entries, name, groups);
    return groups;
}

GPtrArray *entries_split(const GPtrArray *entries, const GPtrArray *keys) {
    GPtrArray *groups = entries_split_by(entries, "");
    for (guint k = 0; k < keys->len; k++) {
        g_autoptr(GPtrArray) coarser = groups;
        groups = refine(coarser, keys->pdata[k]);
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

bool section_sweeps(const struct section *section, const char *name) {
    return name && g_ptr_array_find_with_equal_func(section->swept, name, g_str_equal, NULL);
}

GPtrArray *section_swept_but(const struct section *section, const char *name) {
    GPtrArray *keys = g_ptr_array_copy(section->swept, NULL, NULL);
    keys_remove(keys, name);
    return keys;
}

/* Appends the entries to `sorted` in the order of their choices. */
static void flatten(const GPtrArray *entries, const GPtrArray *keys, GPtrArray *sorted) {
    g_autoptr(GPtrArray) groups = entries_split(entries, keys);
    for (guint i = 0; i < groups->len; i++)
        g_ptr_array_extend(sorted, groups->pdata[i], NULL, NULL);
}

GPtrArray *section_series(const struct section *section, const char *name) {
    /* The timed entries are sorted by all swept keys, so each series is sorted by the one left. */
    g_autoptr(GPtrArray) keys = section_swept_but(section, name);
    return entries_split(section->timed, keys);
}

size_t entries_count_numbers(const GPtrArray *entries, const char *name) {
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < entries->len; i++) {
        const struct entry *entry = entries->pdata[i];
        const char *text = record_get(entry->values, name);
        double number = 0;
        if (text && g_hash_table_add(seen, (char *)text) && !number_parse_real(text, &number))
            return 0;
    }
    return g_hash_table_size(seen);
}

static bool varies(const struct section *section, const char *name) {
    const char *first = record_get(entries_first(section->entries)->values, name);
    for (guint i = 1; i < section->entries->len; i++) {
        const struct entry *entry = section->entries->pdata[i];
        if (g_strcmp0(first, record_get(entry->values, name)) != 0)
            return true;
    }
    return false;
}

/* Of keys that change together, the one with the lowest rank names the axis. */
static int rank(const struct section *section, const struct key *key) {
    if (g_str_equal(key->name, "variant"))
        return 0;
    if (g_str_equal(key->name, "label") || g_str_equal(key->name, "parallel"))
        return 1;
    if (g_str_equal(key->name, "source"))
        return key->requested ? 2 : 9;
    if (section->weak && key->grows)
        return 10;
    if (g_str_equal(key->name, "size"))
        return 4;
    if (g_strcmp0(key->name, section->processors) == 0)
        return section->weak ? 3 : 5;
    if (g_str_equal(key->name, "threads"))
        return 6;
    return key->requested ? 7 : 8;
}

enum { LAST_RANK = 10 };

/* Weak series that differ only in a key that grows are told apart by its share of one core. */
static const char *add_share(struct section *section, const struct key *key) {
    g_autofree char *name = g_strconcat(key->name, " per core", NULL);
    for (guint i = 0; i < section->entries->len; i++) {
        struct entry *entry = section->entries->pdata[i];
        double share = record_real(entry->values, key->name) / entry->cores;
        if (isfinite(share))
            record_set_real(entry->values, name, share);
    }
    return section_add_key(section, name, ROLE_OUTPUT, key->unit)->name;
}

static void find_swept(struct section *section) {
    g_autoptr(GPtrArray) groups = entries_split(section->entries, section->swept);
    for (int turn = 0; turn <= LAST_RANK; turn++)
        for (guint k = 0; k < section->keys->len; k++) {
            const struct key *key = section->keys->pdata[k];
            if (!key->varies || rank(section, key) != turn)
                continue;
            g_autoptr(GPtrArray) coarser = groups;
            groups = refine(coarser, key->name);
            if (groups->len > coarser->len)
                g_ptr_array_add(section->swept,
                                turn == LAST_RANK ? (char *)add_share(section, key) : key->name);
        }
}

/* Whether the sweep gave its cores under this other name. */
static bool stands_for_cores(const struct section *section, const char *name) {
    const struct key *key = section_key(section, name), *cores = section_key(section, "cores");
    bool stands = key && cores && key->requested && !cores->requested;
    for (guint i = 0; stands && i < section->entries->len; i++) {
        const struct entry *entry = section->entries->pdata[i];
        stands = record_real(entry->values, name) == record_real(entry->values, "cores");
    }
    return stands;
}

/* A fixed count of threads is one per node if the nodes vary. Fixed cores or ranks are totals. */
static const char *find_processors(const struct section *section) {
    static const char *const counts[] = {"cores", "threads", "ranks", "nodes"};
    if (stands_for_cores(section, "threads"))
        return "threads";
    if (stands_for_cores(section, "ranks"))
        return "ranks";
    bool nodes_vary = entries_count_numbers(section->entries, "nodes") > 1;
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        size_t fewest = nodes_vary && g_str_equal(counts[i], "threads") ? 2 : 1;
        if (entries_count_numbers(section->entries, counts[i]) >= fewest)
            return counts[i];
    }
    return NULL;
}

void section_find_axes(struct section *section) {
    section->processors = find_processors(section);

    g_autoptr(GPtrArray) timed = g_ptr_array_new();
    for (guint i = 0; i < section->entries->len; i++) {
        struct entry *entry = section->entries->pdata[i];
        entry->cores = section->processors ? record_real(entry->values, section->processors) : NAN;
        if (section->processors && isnan(entry->cores) && entry->parallel == PARALLEL_SERIAL)
            entry->cores = 1;
        if (entry->status == STATUS_OK && entry->time.median > 0)
            g_ptr_array_add(timed, entry);
    }
    for (guint k = 0; k < section->keys->len; k++) {
        struct key *key = section->keys->pdata[k];
        key->varies = role_identifies(key->role) && varies(section, key->name);
    }
    find_swept(section);
    flatten(timed, section->swept, section->timed);
}

const char *key_short_name(const char *name) {
    static const char *const families[] = {"param.", "env.", "counter."};
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
        if (g_str_has_prefix(name, families[i]))
            return name + strlen(families[i]);
    return name;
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
    g_autoptr(GPtrArray) keys = section_swept_but(entry->section, name);
    g_autofree char *title = entry_name(entry, keys);
    const char *variant = record_get(entry->values, "variant");
    return g_strdup(*title ? title : variant ? variant : entry->section->title);
}

char *name_to_slug(const char *name) {
    enum { LONGEST = 40 };
    GString *slug = g_string_new(NULL);
    for (const char *c = name; *c && slug->len < LONGEST; c++)
        if (g_ascii_isalnum(*c))
            g_string_append_c(slug, g_ascii_tolower(*c));
        else if (slug->len && slug->str[slug->len - 1] != '_')
            g_string_append_c(slug, '_');
    if (slug->len && slug->str[slug->len - 1] == '_')
        g_string_truncate(slug, slug->len - 1);
    if (!slug->len)
        g_string_append(slug, "unnamed");
    return g_string_free(slug, false);
}
