/* The keys that a section varied, and its entries grouped and named by them. */
#include "analysis/study/axes.h"

#include "common/model/groups.h"
#include "common/number.h"
#include "common/order.h"

#include <math.h>

static GPtrArray *no_groups(void) {
    return g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
}

bool names_hold(const GPtrArray *keys, const char *name) {
    return name && g_ptr_array_find_with_equal_func((GPtrArray *)keys, name, g_str_equal, NULL);
}

const char *entry_choice(const struct entry *entry, const char *name) {
    const bool counts = section_counts(entry->section, name) ||
                        g_str_equal(name, KEY_NAME(nodes)) ||
                        g_str_equal(name, KEY_NAME(ranks_per_node));
    const bool shapes =
        !counts && (g_str_equal(name, KEY_NAME(threads)) || g_str_equal(name, KEY_NAME(ranks)));
    const bool is_no_choice = (counts && entry->parallel == PARALLEL_SERIAL) ||
                              (shapes && entry->parallel != PARALLEL_HYBRID);
    return is_no_choice && !names_hold(entry->view->named, name) ? NULL : entry_key(entry, name);
}

static bool name_choice(GString *name, const void *entry, const void *key) {
    group_name_add(name, "", entry_choice(entry, key));
    return true;
}

static bool holds_versions(const GPtrArray *entries, const char *name) {
    const struct column *key =
        entries->len ? section_key(entries_first(entries)->section, name) : NULL;
    return key && key->holds_versions;
}

/* Appends to `groups`. */
static void split(const GPtrArray *entries, const char *name, GPtrArray *groups) {
    g_autoptr(Groups) found = groups_create(entries, name_choice, name);
    g_autoptr(GPtrArray) choices = g_ptr_array_new();
    for (guint i = 0; i < found->all->len; i++)
        g_ptr_array_add(choices, (char *)entry_choice(entries_first(found->all->pdata[i]), name));
    g_autoptr(GArray) order = natural_order(choices, holds_versions(entries, name));
    for (guint i = 0; i < order->len; i++)
        g_ptr_array_add(groups, g_ptr_array_ref(found->all->pdata[g_array_index(order, guint, i)]));
}

GPtrArray *entries_refine(const GPtrArray *groups, const char *name) {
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
        groups = entries_refine(coarser, keys->pdata[k]);
    }
    return groups;
}

bool names_remove(GPtrArray *keys, const char *name) {
    guint index = 0;
    if (!name || !g_ptr_array_find_with_equal_func(keys, name, g_str_equal, &index))
        return false;
    g_ptr_array_remove_index(keys, index);
    return true;
}

bool view_sweeps(const struct view *view, const char *name) {
    return names_hold(view->swept, name);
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
    names_remove(keys, name);
    return keys;
}

GPtrArray *view_series(const struct view *view, const char *name) {
    /* The entries are sorted by all swept keys, so each series is sorted by the one left. */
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
    return holds_versions(entries, name) ? 0 : g_hash_table_size(seen);
}

char *entry_name(const struct entry *entry, const GPtrArray *keys) {
    static const char *const plain[] = {KEY_NAME(variant), KEY_NAME(parallel), KEY_NAME(label),
                                        SOURCE_KEY,        SECTION_KEY,        NULL};
    GString *name = g_string_new(NULL);
    for (guint k = 0; k < keys->len; k++) {
        const char *key = keys->pdata[k], *choice = entry_choice(entry, key);
        if (!choice && g_str_equal(key, KEY_NAME(imported)))
            choice = "no";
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

char *entry_place(const struct entry *entry, const char *name) {
    return section_counts(entry->section, name)
               ? g_strdup_printf("on %.0f %s", entry->cores,
                                 processors_word(entry->section, entry->cores))
               : g_strdup_printf("at %s=%s", key_short_name(name), entry_key(entry, name));
}

char *entry_title_but(const struct entry *entry, const char *name) {
    g_autoptr(GPtrArray) keys = view_swept_but(entry->view, name);
    g_autofree char *title = entry_name(entry, keys);
    const char *variant = entry->point->keys.variant;
    return g_strdup(*title ? title : variant && *variant ? variant : entry->section->title);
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

/* ---- Finding the axes ---- */

static void find_versions(struct column *key, const GPtrArray *entries) {
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    for (guint i = 0; i < entries->len; i++)
        if (entry_key(entries->pdata[i], key->name))
            g_ptr_array_add(values, (char *)entry_key(entries->pdata[i], key->name));
    key->holds_versions = texts_are_versions(key->name, values);
}

static void classify_keys(struct section *section) {
    const GPtrArray *entries = section->points->entries;
    for (guint k = 0; k < section->experiment->columns->len; k++) {
        struct column *key = section->experiment->columns->pdata[k];
        const char *first = entry_key(entries_first(entries), key->name);
        bool varies = false, requested = false;
        for (guint i = 0; role_identifies(key->role) && i < entries->len; i++) {
            const struct entry *entry = entries->pdata[i];
            varies = varies || g_strcmp0(first, entry_key(entry, key->name)) != 0;
            requested = requested || (record_get(entry->point->request, key->name) &&
                                      keys_get(&entry->point->keys, key->name));
        }
        if (varies) {
            g_hash_table_add(section->varied, key);
            find_versions(key, entries);
        }
        if (requested)
            g_hash_table_add(section->requested, key);
    }
}

/* Whether the sweep gave its cores under this other name. */
static bool stands_for_cores(const struct section *section, const char *name) {
    const struct column *key = section_key(section, name),
                        *cores = section_key(section, KEY_NAME(cores));
    bool stands =
        key && cores && section_requests(section, key) && !section_requests(section, cores);
    for (guint i = 0; stands && i < section->points->entries->len; i++) {
        const struct entry *entry = section->points->entries->pdata[i];
        stands = entry_number(entry, name) == entry_number(entry, KEY_NAME(cores));
    }
    return stands;
}

static bool asks_for(const struct section *section, const char *name) {
    return section_requests(section, section_key(section, name));
}

static size_t count_values(const struct section *section, const char *name) {
    return entries_count_numbers(section->points->entries, name);
}

/* Every point has GPUs, and the sweep is not one over the cores beside a fixed number of them. */
static bool goes_by_gpus(const struct section *section) {
    const struct column *key = section_key(section, KEY_NAME(gpus));
    bool all_have = key && key->role == ROLE_RESOURCE; /* and not a user's own key */
    for (guint i = 0; all_have && i < section->points->entries->len; i++)
        all_have = entry_number(section->points->entries->pdata[i], KEY_NAME(gpus)) > 0;
    return all_have && (count_values(section, KEY_NAME(gpus)) > 1 ||
                        (asks_for(section, KEY_NAME(gpus)) && !asks_for(section, KEY_NAME(cores)) &&
                         count_values(section, KEY_NAME(cores)) == 1));
}

/* 0 if the cores are not known, and for a serial run. */
static double cores_per_node(const struct entry *entry) {
    const struct keys *keys = &entry->point->keys;
    const uint64_t cores = keys->cores ? keys->cores : keys->ranks;
    return entry->parallel == PARALLEL_SERIAL ? 0 : (double)cores / (double)MAX(keys->nodes, 1);
}

/* Whether the cores of each series grow in step with its nodes. A narrow run that stands alone, or
 * has one core, shows a study that begins inside a node. */
static bool fills_nodes(const struct section *section) {
    static const char *const counts[] = {KEY_NAME(cores), KEY_NAME(ranks), KEY_NAME(nodes),
                                         KEY_NAME(gpus),  SIZE_KEY,        NULL};
    g_autoptr(GPtrArray) keys = g_ptr_array_new(), parallel = g_ptr_array_new();
    for (guint k = 0; k < section->experiment->columns->len; k++) {
        const struct column *key = section->experiment->columns->pdata[k];
        if (section_varies(section, key) && !g_strv_contains(counts, key->name) && !key->grows)
            g_ptr_array_add(keys, key->name);
    }
    double most = 0;
    for (guint i = 0; i < section->points->entries->len; i++) {
        struct entry *entry = section->points->entries->pdata[i];
        most = fmax(most, cores_per_node(entry));
        if (cores_per_node(entry) > 0)
            g_ptr_array_add(parallel, entry);
    }
    g_autoptr(GPtrArray) all = entries_split(parallel, keys);
    for (guint s = 0; s < all->len; s++) {
        const GPtrArray *series = all->pdata[s];
        const double each = cores_per_node(entries_first(series));
        for (guint i = 1; i < series->len; i++)
            if (cores_per_node(series->pdata[i]) != each)
                return false;
        if (each < most && (each == 1 || entries_count_numbers(series, KEY_NAME(nodes)) < 2))
            return false;
    }
    return most > 0;
}

/* Whether the nodes alone tell the jobs of each series apart, and some job leaves its nodes emptier
 * than the first does. The cores are then no measure of a job's size. */
static bool spreads_over_nodes(const struct section *section) {
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    for (guint k = 0; k < section->experiment->columns->len; k++) {
        const struct column *key = section->experiment->columns->pdata[k];
        if (section_varies(section, key) && key->role != ROLE_RESOURCE &&
            !(section->weak && key->grows))
            g_ptr_array_add(keys, key->name);
    }
    g_autoptr(GPtrArray) all = entries_split(section->points->entries, keys);
    bool spreads = false;
    for (guint s = 0; s < all->len; s++) {
        g_autoptr(GPtrArray) jobs = entries_split_by(all->pdata[s], KEY_NAME(nodes));
        if (jobs->len < ((const GPtrArray *)all->pdata[s])->len)
            return false;
        const double first = cores_per_node(entries_first(jobs->pdata[0]));
        for (guint j = 1; j < jobs->len; j++)
            spreads |= cores_per_node(entries_first(jobs->pdata[j])) < first;
    }
    return spreads;
}

/* A sweep says so by its lists. A foreign file, or a sweep that also lists cores, shows it. */
static bool goes_by_nodes(const struct section *section) {
    const size_t counts = count_values(section, KEY_NAME(nodes));
    const bool is_asked = asks_for(section, KEY_NAME(nodes));
    if (counts < 2 || (!is_asked && g_hash_table_size(section->requested)))
        return false;
    if (!is_asked || asks_for(section, KEY_NAME(cores)) || asks_for(section, KEY_NAME(ranks)))
        return fills_nodes(section) || spreads_over_nodes(section);
    return !asks_for(section, KEY_NAME(ranks_per_node)) ||
           count_values(section, KEY_NAME(ranks_per_node)) <= counts;
}

/* A fixed count of threads is one per node if the nodes vary. Fixed cores or ranks are totals. */
static const char *find_processors(const struct section *section) {
    static const char *const counts[] = {KEY_NAME(cores), KEY_NAME(threads), KEY_NAME(ranks),
                                         KEY_NAME(nodes)};
    if (goes_by_gpus(section))
        return KEY_NAME(gpus);
    if (goes_by_nodes(section))
        return KEY_NAME(nodes);
    if (stands_for_cores(section, KEY_NAME(threads)))
        return KEY_NAME(threads);
    if (stands_for_cores(section, KEY_NAME(ranks)))
        return KEY_NAME(ranks);
    bool nodes_vary = count_values(section, KEY_NAME(nodes)) > 1;
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        size_t fewest = nodes_vary && g_str_equal(counts[i], KEY_NAME(threads)) ? 2 : 1;
        if (count_values(section, counts[i]) >= fewest)
            return counts[i];
    }
    return NULL;
}

void section_find_processors(struct section *section) {
    classify_keys(section);
    section->processors = find_processors(section);
}

/* Of keys that change together, the one with the lowest rank names the axis. */
static int rank(const struct section *section, const struct column *key) {
    if (g_str_equal(key->name, KEY_NAME(variant)))
        return 0;
    if (g_str_equal(key->name, KEY_NAME(label)) || g_str_equal(key->name, KEY_NAME(parallel)) ||
        g_str_equal(key->name, KEY_NAME(machine)))
        return 1;
    if (g_str_equal(key->name, SOURCE_KEY))
        return section_requests(section, key) ? 2 : 9;
    if (section->weak && key->grows)
        return 10;
    if (g_str_equal(key->name, SIZE_KEY))
        return 4;
    if (section_counts(section, key->name))
        return section->weak ? 3 : 5;
    if (g_str_equal(key->name, KEY_NAME(threads)))
        return 6;
    return section_requests(section, key) ? 7 : 8;
}

enum { LAST_RANK = 10 };

/* Weak series that differ only in a key that grows are told apart by its share of one core. */
static char *add_share(struct section *section, const struct column *key) {
    g_autofree char *name = g_strconcat(key->name, " per core", NULL);
    for (guint i = 0; i < section->points->entries->len; i++) {
        const struct entry *entry = section->points->entries->pdata[i];
        double share = entry_number(entry, key->name) / entry_cpu_cores(entry);
        if (!isfinite(share))
            continue;
        if (!entry->derived->shares)
            entry->derived->shares = record_create();
        record_set_real(entry->derived->shares, name, share);
    }
    return experiment_set_column(section->experiment, name, ROLE_OUTPUT, key->unit)->name;
}

/* Whether the key splits any group. */
static bool refine(GPtrArray **groups, const char *name) {
    g_autoptr(GPtrArray) coarser = *groups;
    *groups = entries_refine(coarser, name);
    return (*groups)->len > coarser->len;
}

void section_find_swept(struct section *section) {
    GPtrArray *swept = section->points->swept;
    g_autoptr(GPtrArray) groups = entries_split(section->points->entries, swept);
    for (int turn = 0; turn <= LAST_RANK; turn++)
        for (guint k = 0; k < section->experiment->columns->len; k++) {
            const struct column *key = section->experiment->columns->pdata[k];
            if (section_varies(section, key) && rank(section, key) == turn &&
                refine(&groups, key->name))
                g_ptr_array_add(swept, turn == LAST_RANK ? add_share(section, key) : key->name);
        }
}

void view_find_coordinates(struct section *section, struct view *view) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < view->entries->len; i++) {
        const struct entry *entry = view->entries->pdata[i];
        for (size_t c = 0; entry->at && c < record_size(entry->coordinates); c++) {
            g_autofree char *name =
                g_strconcat(COORDINATE_PREFIX, record_name_at(entry->coordinates, c), NULL);
            if (!section_key(section, name))
                find_versions(experiment_set_column(section->experiment, name, ROLE_PROBLEM, NULL),
                              view->entries);
            if (!g_ptr_array_find(names, section_key(section, name)->name, NULL))
                g_ptr_array_add(names, section_key(section, name)->name);
        }
    }
    g_ptr_array_extend_and_steal(view->swept, g_steal_pointer(&names));
}

static void add_new(GPtrArray *keys, const char *name) {
    if (!names_hold(keys, name))
        g_ptr_array_add(keys, (char *)g_intern_string(name));
}

/* With `is_all`, also those that only follow from the swept ones. */
static GPtrArray *keys_of_sections(const struct view *view, bool is_all) {
    GPtrArray *keys = g_ptr_array_new();
    const struct section *section = NULL;
    for (guint i = 0; i < view->entries->len; i++) {
        const struct entry *entry = view->entries->pdata[i];
        for (size_t c = 0; entry->at && c < record_size(entry->coordinates); c++) {
            g_autofree char *name =
                g_strconcat(COORDINATE_PREFIX, record_name_at(entry->coordinates, c), NULL);
            add_new(keys, name);
        }
        if (entry->section == section)
            continue;
        section = entry->section;
        for (guint k = 0; k < section->points->swept->len; k++)
            add_new(keys, section->points->swept->pdata[k]);
        for (guint k = 0; is_all && k < section->experiment->columns->len; k++)
            add_new(keys, ((const struct column *)section->experiment->columns->pdata[k])->name);
    }
    add_new(keys, SECTION_KEY);
    return keys;
}

GPtrArray *view_all_keys(const struct view *view) {
    return keys_of_sections(view, true);
}

/* The number among the keys with which `x` changes, as nodes do with cores; or NULL. */
static const char *find_stand_in(const struct view *view, const GPtrArray *keys, const char *x) {
    for (guint k = 0; x && !names_hold(keys, x) && k < keys->len; k++) {
        g_autoptr(GPtrArray) others = g_ptr_array_copy((GPtrArray *)keys, NULL, NULL);
        g_ptr_array_remove_index(others, k);
        g_autoptr(GPtrArray) groups = entries_split(view->entries, others);
        if (entries_count_numbers(view->entries, keys->pdata[k]) > 1 && refine(&groups, x))
            return keys->pdata[k];
    }
    return NULL;
}

/* Entries that differ in anything but x, and in what it stands for, are never joined by a line. */
void view_find_swept(struct view *view, const char *x) {
    g_autoptr(GPtrArray) keys = keys_of_sections(view, false);
    names_remove(view->named, x);
    g_ptr_array_extend(view->swept, view->named, NULL, NULL);
    if (x)
        g_ptr_array_add(view->named, (char *)x);
    const char *stand_in = find_stand_in(view, keys, x);
    g_autoptr(GPtrArray) groups = entries_split(view->entries, view->swept);
    for (guint k = 0; k < keys->len; k++)
        if (keys->pdata[k] != stand_in && g_strcmp0(keys->pdata[k], x) != 0 &&
            refine(&groups, keys->pdata[k]))
            g_ptr_array_add(view->swept, keys->pdata[k]);
    if (x) {
        refine(&groups, x);
        g_ptr_array_add(view->swept, (char *)x);
    }
    if (stand_in && refine(&groups, stand_in))
        g_ptr_array_add(view->swept, (char *)stand_in);
    for (guint i = 0; i < groups->len; i++)
        g_ptr_array_extend(view->measured, groups->pdata[i], NULL, NULL);
}

/* Sizes are whole numbers, and a sweep of them covers a wide range. */
static bool looks_like_size(const struct view *view, const char *name) {
    double least = INFINITY, most = 0;
    for (guint i = 0; i < view->measured->len; i++) {
        const double value = entry_number(view->measured->pdata[i], name);
        if (!(value >= 0) || value != floor(value))
            return false;
        least = fmin(least, value);
        most = fmax(most, value);
    }
    return most >= 8 * least && most >= 100 && !holds_versions(view->measured, name);
}

const char *view_size_key(const struct view *view) {
    if (view_sweeps(view, SIZE_KEY))
        return entries_count_numbers(view->measured, SIZE_KEY) > 1 ? SIZE_KEY : NULL;
    for (guint k = 0; k < view->swept->len; k++) {
        const char *name = view->swept->pdata[k];
        if ((is_coordinate(name) || section_key(view->section, name)->role == ROLE_PROBLEM) &&
            !strstr(name, SEED_KEY) && looks_like_size(view, name))
            return name;
    }
    return NULL;
}

char *entry_row_name(const struct entry *entry, const char *at) {
    g_autofree char *point = entry_name(entry, entry->section->points->swept),
                    *row = coordinates_title(at);
    return g_strconcat(point, *point && *row ? ", " : "", row, NULL);
}
