/* Entries that stand out from their like. */
#include "analysis/study/outliers.h"

#include "analysis/study/axes.h"

#include <math.h>

/* An outlier is off by this share at least, and by so many times the typical share. Where that is
 * large, the entries are not alike, and none stands out. */
static const double LEAST_OFF = 0.05, TIMES_TYPICAL = 6, MOST_TYPICAL = 0.1;

/* The fewest entries among which one can stand out, and how many numbers are its neighbours. */
enum { FEWEST = 5 };

struct outlier {
    struct entry *entry;
    double off;
};

static double median_between(const GPtrArray *series, guint first, guint end) {
    g_autofree double *values = g_new(double, end - first);
    for (guint i = first; i < end; i++)
        values[i - first] = ((const struct entry *)series->pdata[i])->value.median;
    return sampling_median(values, end - first);
}

/* Names, such as those of hosts, have no order, so each is compared with all. A number is compared
 * with its neighbours, as there may be a trend. */
static void add_outliers(GArray *found, const GPtrArray *series, const char *key) {
    const bool is_ordered = entries_count_numbers(series, key);
    const double overall = median_between(series, 0, series->len);
    g_autofree double *off = g_new(double, series->len);
    for (guint i = 0; i < series->len; i++) {
        const guint reach = MIN(FEWEST / 2, MIN(i, series->len - 1 - i));
        const double usual =
            is_ordered ? median_between(series, i - reach, i + reach + 1) : overall;
        const double value = ((const struct entry *)series->pdata[i])->value.median;
        off[i] = value == usual ? 0 : fabs(value / usual - 1);
    }
    g_autofree double *sorted = g_memdup2(off, series->len * sizeof *off);
    const double typical = sampling_median(sorted, series->len);
    for (guint i = 0; i < series->len && typical < MOST_TYPICAL; i++)
        if (off[i] > fmax(LEAST_OFF, TIMES_TYPICAL * typical))
            g_array_append_vals(found, &(struct outlier){series->pdata[i], off[i]}, 1);
}

static int farthest_first(const void *left, const void *right) {
    const struct outlier *a = left, *b = right;
    return (a->off < b->off) - (a->off > b->off);
}

static GPtrArray *by_distance(GArray *found) {
    g_array_sort(found, farthest_first);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    GPtrArray *outliers = g_ptr_array_new();
    for (guint i = 0; i < found->len; i++)
        if (g_hash_table_add(seen, g_array_index(found, struct outlier, i).entry))
            g_ptr_array_add(outliers, g_array_index(found, struct outlier, i).entry);
    return outliers;
}

GPtrArray *series_outliers(const GPtrArray *series, const char *key) {
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(struct outlier));
    add_outliers(found, series, key);
    return by_distance(found);
}

/* Along any key. They are found once, since each chart and table of a large view asks for them. */
static GPtrArray *view_outliers(const struct view *view) {
    if (view->outliers)
        return view->outliers;
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(struct outlier));
    for (guint k = 0; k < view->swept->len; k++) {
        g_autoptr(GPtrArray) others = view_swept_but(view, view->swept->pdata[k]);
        g_autoptr(GPtrArray) all = entries_split(view->measured, others);
        for (guint s = 0; s < all->len; s++)
            if (((const GPtrArray *)all->pdata[s])->len >= FEWEST)
                add_outliers(found, all->pdata[s], view->swept->pdata[k]);
    }
    return ((struct view *)view)->outliers = by_distance(found);
}

/* `holders` leads from an entry to the item that holds it, which may be itself. A
 * quarter of the room is left to the others, so that the outliers have something to stand out from.
 */
static GPtrArray *thinned_around(const GPtrArray *items, const GPtrArray *entries,
                                 GHashTable *holders, guint most) {
    if (items->len <= most)
        return thinned(items, most);
    g_autoptr(GPtrArray) wanted = g_ptr_array_copy(view_outliers(entries_first(entries)->view),
                                                   NULL, NULL),
                         others = g_ptr_array_new();
    for (int sign = -1; sign <= 1; sign += 2) {
        struct entry *extreme = entries_first(entries);
        for (guint i = 1; i < entries->len; i++)
            if (sign * ((struct entry *)entries->pdata[i])->value.median >
                sign * extreme->value.median)
                extreme = entries->pdata[i];
        g_ptr_array_insert(wanted, 0, extreme);
    }
    g_autoptr(GHashTable) kept = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < wanted->len && g_hash_table_size(kept) < most - most / 4; i++)
        if (g_hash_table_contains(holders, wanted->pdata[i]))
            g_hash_table_add(kept, g_hash_table_lookup(holders, wanted->pdata[i]));
    for (guint i = 0; i < items->len; i++)
        if (!g_hash_table_contains(kept, items->pdata[i]))
            g_ptr_array_add(others, items->pdata[i]);
    g_autoptr(GPtrArray) spread = thinned(others, most - g_hash_table_size(kept));
    GPtrArray *shown = g_ptr_array_new();
    for (guint i = 0; i < items->len; i++)
        if (g_hash_table_contains(kept, items->pdata[i]) ||
            g_ptr_array_find(spread, items->pdata[i], NULL))
            g_ptr_array_add(shown, items->pdata[i]);
    return shown;
}

GPtrArray *entries_thinned(const GPtrArray *entries, guint most) {
    g_autoptr(GHashTable) holders = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < entries->len; i++)
        g_hash_table_add(holders, entries->pdata[i]);
    return thinned_around(entries, entries, holders, most);
}

GPtrArray *groups_thinned(const GPtrArray *groups, const GPtrArray *entries, guint most) {
    g_autoptr(GHashTable) holders = g_hash_table_new(NULL, NULL);
    for (guint g = 0; g < groups->len; g++)
        for (guint i = 0; i < ((const GPtrArray *)groups->pdata[g])->len; i++)
            g_hash_table_insert(holders, ((const GPtrArray *)groups->pdata[g])->pdata[i],
                                groups->pdata[g]);
    return thinned_around(groups, entries, holders, most);
}
