/* Charts of a point's ranks: a heat map over ranks and threads, and the spread of work over the
 * ranks of a profiled point. */
#include "analysis/charts/kinds.h"
#include "analysis/study/axes.h"
#include "analysis/study/breakdown.h"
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
            chart->data, "%g\t%g\t%.9g\t%.9g\t\"%s\"\n",
            place_of(columns, entry, KEY_NAME(threads)), place_of(rows, entry, KEY_NAME(ranks)),
            entry->value.median, entry_cost(entry) / best,
            notation_format(notation_of_unit(entry->view->metric->unit), entry->value.median).text);
    }
    return worst / best;
}

static GPtrArray *hybrid_entries(const struct view *view) {
    GPtrArray *entries = g_ptr_array_new();
    for (guint i = 0; i < view->measured->len; i++) {
        struct entry *entry = view->measured->pdata[i];
        if (entry->parallel == PARALLEL_HYBRID && !isnan(entry_cost(entry)) &&
            entry_choice(entry, KEY_NAME(ranks)) && entry_choice(entry, KEY_NAME(threads)))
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
                           metric_title(best->view->metric), *title ? " for " : "", title,
                           format_value(best->value.median, best->view->metric->unit).text,
                           entry_key(best, KEY_NAME(ranks)), entry_key(best, KEY_NAME(threads)));
}

void chart_heat_map(struct charts *charts, const struct view *view) {
    g_autoptr(GPtrArray) entries = hybrid_entries(view);
    g_autoptr(GHashTable) columns = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) rows = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) threads = counts_of(entries, KEY_NAME(threads), columns);
    g_autoptr(GPtrArray) ranks = counts_of(entries, KEY_NAME(ranks), rows);
    if (MIN(threads->len, ranks->len) < 2 || MAX(threads->len, ranks->len) > MOST_CELLS)
        return;

    g_autoptr(GPtrArray) keys = view_swept_but(view, view->section->processors);
    names_remove(keys, KEY_NAME(cores));
    names_remove(keys, KEY_NAME(threads));
    names_remove(keys, KEY_NAME(ranks));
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

    struct chart_layout layouts[FORMS], *wide = &layouts[FORM_WIDE],
                                        *column = &layouts[FORM_COLUMN];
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

static double median_at(const struct entry *entry, const char *metric, const char *at) {
    return measurement_estimate(point_measurement(entry->point, metric, at)).median;
}

static void add_level(struct curves *curves, guint style, const char *name, const GArray *ranks,
                      double seconds) {
    curves_begin_curve(curves, style, name);
    curves_add_point(curves, 0, (struct estimate){seconds, NAN, NAN});
    curves_add_point(curves, doubles_of(ranks)[ranks->len - 1],
                     (struct estimate){seconds, NAN, NAN});
}

static void chart_spread(struct charts *charts, const struct entry *entry) {
    g_autofree char *title = entry_title_but(entry, NULL);
    struct chart *chart =
        charts_add(charts, entry->section, "rank_spread", "lines", "spread over the ranks");
    g_autoptr(Curves) curves = curves_create(chart, NOTATION_SECONDS);
    const guint own = curves_add_style(curves, other_style(0), "outside MPI");
    const guint whole = curves_add_style(curves, (struct style){"#777777", 2, 0}, "whole run");
    g_autoptr(GArray) ranks = g_array_new(false, false, sizeof(double));
    bool is_grouped = false;
    curves_begin_panel(curves, title);
    curves_begin_curve(curves, own, "outside MPI");
    for (guint i = 0; i < entry->point->measurements->len; i++) {
        const struct measurement *each = entry->point->measurements->pdata[i];
        if (!g_str_equal(each->metric, "rank_seconds"))
            continue;
        g_autoptr(Record) at = coordinates_record(each->at);
        const double rank = record_real(at, "rank");
        const struct estimate seconds = {measurement_estimate(each).median,
                                         median_at(entry, "rank_seconds_min", each->at),
                                         median_at(entry, "rank_seconds_max", each->at)};
        is_grouped |= !isnan(seconds.high);
        g_array_append_val(ranks, rank);
        curves_add_point(curves, rank, seconds);
    }
    add_level(curves, whole, "whole run", ranks, profile_figure(entry, "profile_seconds"));
    g_string_append_printf(
        chart->caption,
        "Each rank's time outside MPI at %s. The gap up to the whole run is its time in MPI.%s",
        title,
        is_grouped
            ? " A marker is the mean of a group of ranks, and its bar spans the least and the most."
            : "");
    curves_finish(curves, &(struct curve_axes){"rank", "time", ranks, false, true});
}

/* Of the points with the most ranks, the least even. */
void chart_ranks(struct charts *charts, const struct section *section) {
    g_autoptr(GPtrArray) profiled = profile_entries(section, "load_balance");
    const struct entry *chosen = NULL;
    for (guint i = 0; i < profiled->len; i++) {
        const struct entry *entry = profiled->pdata[i];
        const uint64_t ranks = entry->point->keys.ranks;
        if (ranks > 1 && point_has_table(entry->point, g_intern_static_string("rank_seconds")) &&
            (!chosen || ranks > chosen->point->keys.ranks ||
             (ranks == chosen->point->keys.ranks &&
              profile_figure(entry, "load_balance") < profile_figure(chosen, "load_balance"))))
            chosen = entry;
    }
    if (chosen)
        chart_spread(charts, chosen);
}
