/* A metric over ranks and threads. */
#include "analysis/charts/kinds.h"
#include "analysis/study/axes.h"
#include "common/format.h"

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

static void say_best(GString *caption, const GPtrArray *panel, const char *title) {
    const struct entry *best = entries_first(panel);
    for (guint i = 1; i < panel->len; i++)
        best = entry_beats(panel->pdata[i], best) ? panel->pdata[i] : best;
    g_string_append_printf(caption,
                           "The lighter a cell, the nearer it is to the best of its panel. The "
                           "best %s%s%s is %s, with ranks=%s and threads=%s.",
                           metric_title(best->view->metric), *title ? " at " : "", title,
                           format_value(best->value.median, best->view->metric->unit).text,
                           entry_key(best, "ranks"), entry_key(best, "threads"));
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
    double spread = 1.1;
    for (guint p = 0; p < panels->len; p++) {
        g_ptr_array_add(titles, entry_name(entries_first(panels->pdata[p]), keys));
        chart_begin_block(chart, titles->pdata[p], "column\trow\tvalue\tover the best\tlabel");
        spread = fmax(spread, add_cells(chart, panels->pdata[p], columns, rows));
    }

    struct layout layouts[FORMS], *wide = &layouts[FORM_WIDE], *column = &layouts[FORM_COLUMN];
    chart_set_panels(chart, titles, layouts);
    wide->width = MAX(240, (int)threads->len * CELL_WIDTH);
    wide->height = column->height = MAX(170, (int)ranks->len * CELL_HEIGHT);
    wide->right = column->right = 80;
    wide->columns = panels->len > 1 && wide->width <= 400 ? 2 : 1;
    column->left = 44;
    column->width = COLUMN_WIDTH - column->left - column->right;
    chart_set_number(chart, "spread", fmin(spread, 1e100));
    chart_set_texts(chart, "thread_count", threads, 8);
    chart_set_texts(chart, "rank_count", ranks, 8);
    chart_lay_out(chart, layouts, NULL);
    say_best(chart->caption, panels->pdata[panels->len - 1], titles->pdata[panels->len - 1]);
    if (all->len > panels->len)
        g_string_append_printf(chart->caption, " %u of %u panels are drawn.", panels->len,
                               all->len);
}
