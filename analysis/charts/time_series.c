/* Charts of the time series that points left in their output folders. */
#include "analysis/charts/curves.h"
#include "analysis/charts/kinds.h"
#include "analysis/study/axes.h"
#include "analysis/study/outputs.h"
#include "common/format.h"

#include <math.h>

enum { MOST_PANELS = 12, MOST_SEEDS = 10, MOST_POINTS = 2000 };

/* The start of a series with so many rows is too narrow to be seen on a linear axis. */
enum { LONG_SERIES = 200 };

struct drawing {
    struct charts *charts;
    const char *name;
    struct curves *curves; /* NULL until a file has been read */
    char *x_label;
    struct axis x_axis;
    bool is_log, is_long;
};

static void begin_chart(struct drawing *drawing, const struct entry *entry,
                        const struct time_series *table, bool has_seeds) {
    g_autofree char *slug = name_to_slug(drawing->name);
    g_autofree char *subject = g_strconcat(slug, drawing->is_log ? "-start" : "", NULL);
    g_autoptr(Record) legend = outputs_legend(entry);
    struct chart *chart =
        charts_add(drawing->charts, entry->section, subject, "lines", drawing->name);
    chart->has_thin_lines = has_seeds;
    drawing->curves = curves_create(chart, NOTATION_PLAIN);
    drawing->x_label = g_strdup(table->names[0]);
    for (guint s = 1; table->names[s] && s <= PALETTE_SIZE; s++) {
        const char *colour = record_get(legend, table->names[s]);
        const struct style style = {colour ? colour : other_style(s - 1).colour, 1, 0};
        curves_add_style(drawing->curves, style, table->names[s]);
    }
}

static void add_table(struct drawing *drawing, const struct time_series *table) {
    struct curves *curves = drawing->curves;
    const guint columns = g_strv_length(table->names), rows = table->numbers->len / columns;
    const size_t shown = MIN(rows, MOST_POINTS);
    drawing->is_long |= rows > LONG_SERIES && doubles_of(table->numbers)[columns] > 0;
    for (guint series = 1; series < columns && series <= curves->style_count; series++) {
        curves_begin_curve(curves, series, table->names[series]);
        for (size_t i = 0; i < shown; i++) {
            const size_t even = shown > 1 ? i * (rows - 1) / (shown - 1) : 0;
            const size_t row = drawing->is_log && even
                                   ? MAX(i, (size_t)pow(rows - 1, (double)even / (rows - 1)))
                                   : even;
            const double *numbers = doubles_of(table->numbers) + row * columns;
            if (drawing->is_log && !(numbers[0] > 0))
                continue;
            curves_add_point(curves, numbers[0], (struct estimate){numbers[series], NAN, NAN});
            axis_include(&drawing->x_axis, numbers[0]);
        }
    }
}

static void say_ends(GString *caption, const struct time_series *table, const char *title) {
    const guint columns = g_strv_length(table->names);
    const double *first = doubles_of(table->numbers), *last = first + table->numbers->len - columns;
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    for (guint s = 1; s < columns; s++)
        text_note(parts, "%s from %s to %s", table->names[s], format_whole(first[s]).text,
                  format_whole(last[s]).text);
    g_autofree char *list = text_list(parts, 3);
    g_string_printf(caption, "By %s %s, the run%s%s takes %s.", table->names[0],
                    format_whole(last[0]).text, *title ? " with " : "", title, list);
}

static void add_panel(struct drawing *drawing, const GPtrArray *seeds, const char *file,
                      const GPtrArray *keys, bool has_seeds) {
    g_autofree char *title = entry_name(entries_first(seeds), keys);
    bool has_panel = false;
    for (guint i = 0; i < MIN(seeds->len, MOST_SEEDS); i++) {
        struct time_series *table = outputs_series(seeds->pdata[i], file);
        if (!table)
            continue;
        if (!drawing->curves) {
            g_autofree char *run = outputs_title(seeds->pdata[i]);
            begin_chart(drawing, seeds->pdata[i], table, has_seeds);
            say_ends(drawing->curves->chart->caption, table, run);
        }
        if (!has_panel)
            curves_begin_panel(drawing->curves, title);
        has_panel = true;
        add_table(drawing, table);
        time_series_destroy(table);
    }
}

/* Many even steps give the axis their scale, with round ticks. */
static GArray *even_steps(const struct axis *axis, bool is_log) {
    enum { STEPS = 100 };
    GArray *values = g_array_new(false, false, sizeof(double));
    for (int step = 0; step <= (axis->most > axis->least ? STEPS : 0); step++) {
        const double share = (double)step / STEPS;
        const double x = is_log ? axis->least * pow(axis->most / axis->least, share)
                                : axis->least + (axis->most - axis->least) * share;
        g_array_append_val(values, x);
    }
    return values;
}

/* Returns whether a series is long. */
static bool draw(struct charts *charts, const struct section *section, const char *file,
                 bool is_log) {
    g_autofree char *name = g_strndup(file, strlen(file) - strlen(".csv"));
    g_autoptr(GPtrArray) all = outputs_find(section, file), keys = outputs_keys(section);
    keys_remove(keys, SEED_KEY);
    g_autoptr(GPtrArray) settings = entries_split(all, keys),
                         shown = thinned(settings, MOST_PANELS);
    struct drawing drawing = {charts, name, .x_axis = axis_create(NOTATION_PLAIN), is_log};
    for (guint i = 0; i < shown->len; i++)
        add_panel(&drawing, shown->pdata[i], file, keys, all->len > settings->len);
    g_autoptr(Curves) curves = drawing.curves;
    g_autofree char *x_label = drawing.x_label;
    if (!curves)
        return false;

    GString *caption = curves->chart->caption;
    if (is_log)
        g_string_assign(caption,
                        "The same runs on a logarithmic axis, which shows how they start.");
    else if (all->len > settings->len)
        g_string_append_printf(caption,
                               " Each seed%s has its own thin lines. Where they lie together, "
                               "the seed hardly matters.",
                               all->len > MOST_SEEDS * settings->len ? " of the first ten" : "");
    if (shown->len < settings->len)
        g_string_append_printf(caption, " %u of %u settings are drawn.", shown->len, settings->len);
    g_autoptr(GArray) x_values = even_steps(&drawing.x_axis, is_log);
    curves_finish(curves, &(struct curve_axes){x_label, name, x_values, false, false});
    return drawing.is_long;
}

void chart_time_series(struct charts *charts, const struct section *section, const char *file) {
    if (draw(charts, section, file, false))
        draw(charts, section, file, true);
}
