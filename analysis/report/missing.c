/* The points that failed, disagree or have not run. */
#include "analysis/report/missing.h"

#include "analysis/report/tables.h"
#include "analysis/study/axes.h"
#include "analysis/study/outcome.h"
#include "common/model/checksums.h"

/* Points of an experiment that are missing for one reason share a row. */
struct gap {
    const struct entry *first, *last;
    const char *cause;
    guint count;
};

static void add_gap(struct table *table, const struct study *study, const struct gap *gap) {
    const struct point *point = gap->first->point;
    const struct launch *last = point_last_launch(point);
    g_autofree char *first = entry_full_title(gap->first),
                    *final = entry_title_but(gap->last, NULL);
    const char *folder = study->sources->len > 1 ? gap->first->results->folder : "";
    g_autofree char *log =
        last && !point->mismatch && last->log ? g_build_filename(folder, last->log, NULL) : NULL;
    if (gap->count > 1)
        table_add_printf(table, "%s and %u more, up to %s", first, gap->count - 1, final);
    else
        table_add(table, first);
    table_add(table, status_name(point_status(point)));
    table_add(table, gap->cause);
    table_add(table, point->mismatch ? entry_checksum(gap->first) : NULL);
    table_add(table, log);
}

static void find_gaps(GArray *gaps, const struct study *study, enum status status,
                      GHashTable *mismatches) {
    g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < study->points->len; i++) {
        const struct entry *entry = study->points->pdata[i];
        if (point_status(entry->point) != status)
            continue;
        const struct launch *last = point_last_launch(entry->point);
        if (entry->point->mismatch && !g_hash_table_contains(mismatches, entry->point))
            g_hash_table_insert(
                mismatches, (struct point *)entry->point,
                g_strconcat("the sources disagree; its checksum is ", entry_checksum(entry), NULL));
        const char *cause = entry->point->mismatch ? g_hash_table_lookup(mismatches, entry->point)
                            : last                 ? last->cause
                                                   : NULL;
        char *reason = g_strconcat(entry->section->slug, " ", cause, NULL);
        guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, reason));
        if (!place) {
            g_array_append_val(gaps, ((struct gap){entry, .cause = cause}));
            place = gaps->len;
        }
        g_hash_table_insert(places, reason, GUINT_TO_POINTER(place));
        g_array_index(gaps, struct gap, place - 1).last = entry;
        g_array_index(gaps, struct gap, place - 1).count++;
    }
}

struct table *missing_table(const struct study *study) {
    static const enum status worst_first[] = {STATUS_MISMATCH, STATUS_FAILED, STATUS_TIMEOUT,
                                              STATUS_PENDING, STATUS_SKIPPED};
    g_autoptr(GPtrArray) points = g_ptr_array_new();
    for (guint i = 0; i < study->points->len; i++)
        g_ptr_array_add(points, (struct point *)((struct entry *)study->points->pdata[i])->point);
    g_autoptr(GHashTable) mismatches = points_explain_mismatches(points);
    g_autoptr(GArray) gaps = g_array_new(false, false, sizeof(struct gap));
    for (size_t s = 0; s < G_N_ELEMENTS(worst_first); s++)
        find_gaps(gaps, study, worst_first[s], mismatches);
    struct table *table = table_create(
        "missing", gaps->len > MOST_TABLE_ROWS
                       ? "Some of the points that are not in the charts. summary.csv has them all."
                       : "The points that are not in the charts.");
    table_add_headers(table, (const char *[]){"point", "status", "cause", "checksum", "log", NULL});
    for (guint i = 0; i < MIN(gaps->len, MOST_TABLE_ROWS); i++)
        add_gap(table, study, &g_array_index(gaps, struct gap, i));
    return table;
}
