/* Which points share their noise, and which share their drift. */
#include "analysis/study/noise.h"

#include "analysis/study/axes.h"
#include "common/model/groups.h"
#include "common/statistics/polish.h"
#include "common/statistics/pooled.h"

/* A measurement that shows noise, and the entry of its point. */
struct member {
    const struct entry *entry;
    const struct measurement *measurement;
};

/* The rows of a table stay apart: they come from the same launches, so one tells little that
 * another does not. */
static bool name_pool(GString *name, const void *item, G_GNUC_UNUSED const void *context) {
    const struct member *member = item;
    group_name_add(name, member->measurement->metric, member->measurement->at);
    group_name_add(name, KEY_NAME(machine), member->entry->point->keys.machine);
    group_name_add(name, SOURCE_KEY, member->entry->results->folder);
    group_name_add(name, KEY_NAME(imported), entry_is_imported(member->entry) ? "yes" : NULL);
    return true;
}

/* A point that is in several experiments keeps the interval that rests on the most launches. */
static void keep(const struct member *member, const struct pooled *pooled) {
    struct derived *derived = member->entry->derived;
    if (!derived->pooled)
        derived->pooled = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    const struct pooled *known = g_hash_table_lookup(derived->pooled, member->measurement);
    if (!known || known->freedom < pooled->freedom)
        g_hash_table_insert(derived->pooled, (gpointer)member->measurement,
                            g_memdup2(pooled, sizeof *pooled));
}

/* Keeps the intervals of the members that are in `wanted`, or of all if that is NULL. Counts and
 * shares are exact, but what is judged and has a unit was read from some instrument. */
static void pool_members(const GPtrArray *members, GHashTable *wanted) {
    g_autoptr(GPtrArray) measurements = g_ptr_array_new();
    for (guint i = 0; i < members->len; i++)
        g_ptr_array_add(measurements,
                        (gpointer)((const struct member *)members->pdata[i])->measurement);
    const struct member *first = members->pdata[0];
    const struct metric *metric =
        experiment_metric(first->entry->section->experiment, first->measurement->metric);
    g_autoptr(GArray) all =
        pooled_series(measurements, metric->better != BETTER_UNJUDGED && *metric->unit);
    for (guint i = 0; i < all->len; i++)
        if (measurement_has_few(measurements->pdata[i]) &&
            (!wanted || g_hash_table_contains(wanted, measurements->pdata[i])))
            keep(members->pdata[i], &g_array_index(all, struct pooled, i));
}

static GPtrArray *members_of(const GPtrArray *entries) {
    GPtrArray *members = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < entries->len; i++) {
        const struct entry *entry = entries->pdata[i];
        for (guint m = 0; m < entry->point->measurements->len; m++) {
            const struct member member = {entry, entry->point->measurements->pdata[m]};
            if (member.measurement->samples->len > 1)
                g_ptr_array_add(members, g_memdup2(&member, sizeof member));
        }
    }
    return members;
}

static bool has_few(const struct section *section) {
    for (guint i = 0; i < section->points->entries->len; i++) {
        const struct point *point = ((struct entry *)section->points->entries->pdata[i])->point;
        for (guint m = 0; m < point->measurements->len; m++)
            if (measurement_has_few(point->measurements->pdata[m]))
                return true;
    }
    return false;
}

/* Along the processors, or else the size, or else the last key that was swept. */
static GPtrArray *series_of(const struct view *view) {
    const char *along = view_sweeps(view, view->section->processors) ? view->section->processors
                                                                     : view_size_key(view);
    if (!along && view->swept->len)
        along = view->swept->pdata[view->swept->len - 1];
    g_autoptr(GPtrArray) others = view_swept_but(view, along);
    g_autoptr(GPtrArray) sorted = g_ptr_array_new(),
                         groups = entries_split(view->entries, view->swept);
    for (guint i = 0; i < groups->len; i++)
        g_ptr_array_extend(sorted, groups->pdata[i], NULL, NULL);
    return entries_split(sorted, others);
}

/* A series with little to pool, such as a serial run or two core counts, borrows from its whole
 * section. */
static void pool_section(const struct section *section) {
    enum { FEWEST_IN_SERIES = 3 };
    g_autoptr(GPtrArray) all = series_of(section->points), sorted = g_ptr_array_new();
    g_autoptr(GHashTable) left = g_hash_table_new(NULL, NULL);
    for (guint s = 0; s < all->len; s++) {
        g_ptr_array_extend(sorted, all->pdata[s], NULL, NULL);
        g_autoptr(GPtrArray) members = members_of(all->pdata[s]);
        g_autoptr(Groups) pools = groups_create(members, name_pool, NULL);
        for (guint p = 0; p < pools->all->len; p++) {
            const GPtrArray *pool = pools->all->pdata[p];
            if (pool->len >= FEWEST_IN_SERIES)
                pool_members(pool, NULL);
            for (guint i = 0; pool->len < FEWEST_IN_SERIES && i < pool->len; i++)
                g_hash_table_add(left, (gpointer)((struct member *)pool->pdata[i])->measurement);
        }
    }
    if (!g_hash_table_size(left))
        return;
    g_autoptr(GPtrArray) members = members_of(sorted);
    g_autoptr(Groups) pools = groups_create(members, name_pool, NULL);
    for (guint p = 0; p < pools->all->len; p++)
        pool_members(pools->all->pdata[p], left);
}

static gint most_samples_first(gconstpointer left, gconstpointer right) {
    const guint a = (*(struct measurement *const *)left)->samples->len,
                b = (*(struct measurement *const *)right)->samples->len;
    return (a < b) - (a > b);
}

/* A round launches the points of a task side by side, so they meet the machine in one state. */
static void adjust_task(const GPtrArray *entries) {
    g_autoptr(GPtrArray) measurements = g_ptr_array_new();
    g_autoptr(GHashTable) owners = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < entries->len; i++) {
        const struct entry *entry = entries->pdata[i];
        gpointer own = (gpointer)entry_measurement(entry, entry->view->metric->name);
        if (entry_sample_count(entry, entry->view->metric->name) >= SAMPLING_FEWEST &&
            measurement_is_positive(own) && g_hash_table_insert(owners, own, entry->derived))
            g_ptr_array_add(measurements, own);
    }
    if (measurements->len < 2)
        return;
    g_ptr_array_sort(measurements, most_samples_first); /* stable */
    g_autoptr(GArray) adjusted = polish_medians(measurements);
    for (guint m = 0; m < measurements->len; m++) {
        struct derived *derived = g_hash_table_lookup(owners, measurements->pdata[m]);
        const double *value = &doubles_of(adjusted)[m];
        if (*value == measurement_median(measurements->pdata[m]))
            continue;
        if (!derived->adjusted)
            derived->adjusted = g_hash_table_new_full(NULL, NULL, NULL, g_free);
        g_hash_table_insert(derived->adjusted, measurements->pdata[m],
                            g_memdup2(value, sizeof *value));
    }
}

static void estimate_again(const struct view *view) {
    for (guint i = 0; i < view->entries->len; i++) {
        struct entry *entry = view->entries->pdata[i];
        if (entry->derived->pooled || entry->derived->adjusted)
            entry->value = entry_estimate(entry, view->metric->name);
    }
}

void noise_allow_for(const GPtrArray *sections, const GPtrArray *tasks) {
    for (guint t = 0; t < tasks->len; t++)
        adjust_task(tasks->pdata[t]);
    for (guint s = 0; s < sections->len; s++)
        if (has_few(sections->pdata[s]))
            pool_section(sections->pdata[s]);
    for (guint s = 0; s < sections->len; s++) {
        const struct section *section = sections->pdata[s];
        estimate_again(section->points);
        for (guint v = 0; v < section->views->len; v++)
            estimate_again(section->views->pdata[v]);
    }
}
