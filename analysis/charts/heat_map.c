/* A metric over ranks and threads. */
#include "analysis/charts/kinds.h"
#include "analysis/document/format.h"
#include "analysis/study/axes.h"

#include <math.h>

enum { MOST_PANELS = 6, MOST_CELLS = 16, CELL_WIDTH = 62, CELL_HEIGHT = 34 };

/* The values of `ranks` or `threads`, ascending; `places` maps each to its place, from 1. */
static GPtrArray *counts_of(const GPtrArray *entries, const char *name, GHashTable *places) {
    g_autoptr(GPtrArray) groups = entries_split_by(entries, name);
    GPtrArray *counts = g_ptr_array_new();
    for (guint i = 0; i < groups->len; i++) {
        char *count = (char *)entry_choice(entries_first(groups->pdata[i]), name);
        g_ptr_array_add(counts, count);
        g_hash_table_insert(places, count, GUINT_TO_POINTER(i + 1));
    }
    return counts;
}

static double place_of(GHashTable *places, const struct entry *entry, const char *name) {
    return GPOINTER_TO_UINT(g_hash_table_lookup(places, entry_choice(entry, name)));
}

/* Returns the worst cost over the best. */
static double add_cells(struct chart *chart, const GPtrArray *panel, GHashTable *columns,
                        GHashTable *rows) {
    double best = INFINITY, worst = 0;
    for (guint i = 0; i < panel->len; i++) {
        const struct entry *entry = panel->pdata[i];
        best = fmin(best, entry_cost(entry));
        worst = fmax(worst, entry_cost(entry));
    }
    for (guint i = 0; i < panel->len; i++) {
        const struct entry *entry = panel->pdata[i];
        g_string_append_printf(
            chart->data, "%g\t%g\t%.9g\t%.9g\t\"%s\"\n", place_of(columns, entry, "threads"),
            place_of(rows, entry, "ranks"), entry->value.median, entry_cost(entry) / best,
            notation_format(notation_of_unit(entry->view->metric->unit), entry->value.median).text);
    }
    return worst / best;
}

static GPtrArray *hybrid_entries(const struct view *view) {
    GPtrArray *entries = g_ptr_array_new();
    for (guint i = 0; i < view->measured->len; i++) {
        struct entry *entry = view->measured->pdata[i];
        if (entry->parallel == PARALLEL_HYBRID && !isnan(entry_cost(entry)) &&
            entry_choice(entry, "ranks") && entry_choice(entry, "threads"))
            g_ptr_array_add(entries, entry);
    }
    return entries;
}

void chart_heat_map(struct charts *charts, const struct view *view) {
    g_autoptr(GPtrArray) entries = hybrid_entries(view);
    g_autoptr(GHashTable) columns = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) rows = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) threads = counts_of(entries, "threads", columns);
    g_autoptr(GPtrArray) ranks = counts_of(entries, "ranks", rows);
    if (MIN(threads->len, ranks->len) < 2 || MAX(threads->len, ranks->len) > MOST_CELLS)
        return;

    g_autoptr(GPtrArray) keys = view_swept_but(view, "cores");
    keys_remove(keys, "threads");
    keys_remove(keys, "ranks");
    g_autoptr(GPtrArray) all = entries_split(entries, keys), panels = thinned(all, MOST_PANELS);
    g_autoptr(GPtrArray) titles = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *title = g_strdup_printf("%s by ranks and threads", metric_title(view->metric));
    struct chart *chart = charts_add(charts, view->section, "ranks_threads", "heat_map", title);
    const char *unit = g_str_equal(view->metric->unit, "s") ? "" : view->metric->unit;
    double spread = 1.1;
    for (guint p = 0; p < panels->len; p++) {
        g_ptr_array_add(titles, entry_name(entries_first(panels->pdata[p]), keys));
        chart_begin_block(chart, titles->pdata[p], "column\trow\tvalue\tover the best\tlabel");
        spread = fmax(spread, add_cells(chart, panels->pdata[p], columns, rows));
    }

    struct layout layout = layout_for(panels->len, texts_width(titles, 2) > 0);
    layout.width = MAX(240, (int)threads->len * CELL_WIDTH);
    layout.height = MAX(170, (int)ranks->len * CELL_HEIGHT);
    layout.right = 96;
    layout.columns = panels->len > 1 && layout.width <= 400 ? 2 : 1;
    chart_set_number(chart, "spread", fmin(spread, 1e100));
    chart_set_texts(chart, "thread_count", threads, 8);
    chart_set_texts(chart, "rank_count", ranks, 8);
    chart_set_texts(chart, "panel_title", titles, (size_t)(layout.width + 60) / CHARACTER_WIDTH);
    chart_lay_out(chart, &layout, NULL);
    g_string_append_printf(chart->caption,
                           "The median %s%s%s for each split into ranks and threads. The lighter "
                           "a cell, the nearer it is to the best in its panel.",
                           metric_title(view->metric), *unit ? " in " : "", unit);
    if (all->len > panels->len)
        g_string_append_printf(chart->caption, " %u of %u panels are drawn.", panels->len,
                               all->len);
}
