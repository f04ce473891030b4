/* Charts of what points left in their output folders: time series, and pictures. */
#include "analysis/study/outputs.h"
#include "analysis/charts/kinds.h"
#include "analysis/study/axes.h"
#include "common/format.h"
#include "common/text.h"

#include <math.h>

/* Time series */

enum { MOST_PANELS = 12, MOST_SEEDS = 10, MOST_POINTS = 2000 };

/* The start of a series with so many rows is too narrow to be seen on a linear axis. */
enum { LONG_SERIES = 200 };

struct series_plot {
    struct charts *charts;
    const char *name;
    struct curves *curves; /* NULL until a file has been read */
    char *x_label;
    struct chart_axis x_axis;
    bool is_log, is_long;
};

static void begin_chart(struct series_plot *plot, const struct entry *entry,
                        const struct time_series *table, bool has_seeds) {
    g_autofree char *slug = name_to_slug(plot->name);
    g_autofree char *subject = g_strconcat(slug, plot->is_log ? "-start" : "", NULL);
    g_autoptr(Record) legend = outputs_legend(entry);
    struct chart *chart = charts_add(plot->charts, entry->section, subject, "lines", plot->name);
    chart->has_thin_lines = has_seeds;
    plot->curves = curves_create(chart, NOTATION_PLAIN);
    plot->x_label = g_strdup(table->names[0]);
    for (guint s = 1; table->names[s] && s <= PALETTE_SIZE; s++) {
        const char *colour = record_get(legend, table->names[s]);
        const struct style style = {colour ? colour : other_style(s - 1).colour, 1, 0};
        curves_add_style(plot->curves, style, table->names[s]);
    }
}

static void add_table(struct series_plot *plot, const struct time_series *table) {
    struct curves *curves = plot->curves;
    const guint columns = g_strv_length(table->names), rows = table->numbers->len / columns;
    const size_t shown = MIN(rows, MOST_POINTS);
    plot->is_long |= rows > LONG_SERIES && doubles_of(table->numbers)[columns] > 0;
    for (guint series = 1; series < columns && series <= curves->style_count; series++) {
        curves_begin_curve(curves, series, table->names[series]);
        for (size_t i = 0; i < shown; i++) {
            const size_t even = shown > 1 ? i * (rows - 1) / (shown - 1) : 0;
            const size_t row = plot->is_log && even
                                   ? MAX(i, (size_t)pow(rows - 1, (double)even / (rows - 1)))
                                   : even;
            const double *numbers = doubles_of(table->numbers) + row * columns;
            if (plot->is_log && !(numbers[0] > 0))
                continue;
            curves_add_point(curves, numbers[0], (struct estimate){numbers[series], NAN, NAN});
            axis_include(&plot->x_axis, numbers[0]);
        }
    }
}

static void say_ends(GString *caption, const struct time_series *table, const char *name,
                     const char *title) {
    const guint columns = g_strv_length(table->names);
    const double *first = doubles_of(table->numbers), *last = first + table->numbers->len - columns;
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    for (guint s = 1; s < columns; s++)
        text_note(parts, "%s from %s to %s", table->names[s], format_whole(first[s]).text,
                  format_whole(last[s]).text);
    g_autofree char *list = text_list(parts, 3);
    g_string_printf(caption, "The %s from %s %s to %s%s%s: %s.", name, table->names[0],
                    format_whole(first[0]).text, format_whole(last[0]).text, *title ? " with " : "",
                    title, list);
}

static void add_panel(struct series_plot *plot, const GPtrArray *seeds, const char *file,
                      const GPtrArray *keys, bool has_seeds) {
    g_autofree char *title = entry_name(entries_first(seeds), keys);
    bool has_panel = false;
    for (guint i = 0; i < MIN(seeds->len, MOST_SEEDS); i++) {
        struct time_series *table = outputs_series(seeds->pdata[i], file);
        if (!table)
            continue;
        if (!plot->curves) {
            g_autofree char *run = outputs_title(seeds->pdata[i]);
            begin_chart(plot, seeds->pdata[i], table, has_seeds);
            say_ends(plot->curves->chart->caption, table, plot->name, run);
        }
        if (!has_panel)
            curves_begin_panel(plot->curves, title);
        has_panel = true;
        add_table(plot, table);
        time_series_destroy(table);
    }
}

/* Many even steps give the axis their scale, with round ticks. */
static GArray *even_steps(const struct chart_axis *axis, bool is_log) {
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
static bool draw_series(struct charts *charts, const struct section *section, const char *file,
                        bool is_log) {
    g_autofree char *name = g_strndup(file, strlen(file) - strlen(".csv"));
    g_autoptr(GPtrArray) all = outputs_find(section, file), keys = outputs_keys(section);
    names_remove(keys, SEED_KEY);
    g_autoptr(GPtrArray) settings = entries_split(all, keys),
                         shown = thinned(settings, MOST_PANELS);
    struct series_plot plot = {charts, name, .x_axis = axis_create(NOTATION_PLAIN), is_log};
    for (guint i = 0; i < shown->len; i++)
        add_panel(&plot, shown->pdata[i], file, keys, all->len > settings->len);
    g_autoptr(Curves) curves = plot.curves;
    g_autofree char *x_label = plot.x_label;
    if (!curves)
        return false;

    GString *caption = curves->chart->caption;
    if (is_log)
        g_string_printf(caption, "The %s on a logarithmic axis, which shows how the runs start.",
                        name);
    else if (all->len > settings->len)
        g_string_append_printf(caption,
                               " Each seed%s has its own thin lines. Where they lie together, "
                               "the seed hardly matters.",
                               all->len > MOST_SEEDS * settings->len ? " of the first ten" : "");
    if (shown->len < settings->len)
        g_string_append_printf(caption, " %u of %u settings are drawn.", shown->len, settings->len);
    g_autoptr(GArray) x_values = even_steps(&plot.x_axis, is_log);
    curves_finish(curves, &(struct curve_axes){x_label, name, x_values, false, false});
    return plot.is_long;
}

void chart_time_series(struct charts *charts, const struct section *section, const char *file) {
    if (draw_series(charts, section, file, false))
        draw_series(charts, section, file, true);
}

/* Pictures, with a row for each variant */

enum { MOST_PROBLEMS = 12, MOST_PICTURES = 12, MOST_VARIANTS = 6, ROW_PICTURES = 4 };
enum { PICTURE_SIDE = 200 };

/* The arrays of pictures.gp. */
struct picture_sheet {
    GPtrArray *names, *steps;
    GArray *starts, *widths, *heights;
};

/* Small pictures are enlarged here, since viewers would blur them. */
static void add_picture(struct picture_sheet *sheet, GString *data, const struct picture *picture,
                        const char *name) {
    const char *pixels = g_bytes_get_data(picture->pixels, NULL);
    const guint zoom = MAX(1, 2 * PICTURE_SIDE / MAX(picture->width, picture->height));
    const guint start = (guint)data->len;
    const guint width = picture->width * zoom, height = picture->height * zoom;
    for (size_t y = 0; y < height; y++)
        for (size_t x = 0; x < width; x++)
            g_string_append_len(data, pixels + 3 * (y / zoom * picture->width + x / zoom), 3);
    g_array_append_val(sheet->starts, start);
    g_array_append_val(sheet->widths, width);
    g_array_append_val(sheet->heights, height);
    g_ptr_array_add(sheet->names, g_strdup(name));
    g_ptr_array_add(sheet->steps, g_strdup(number_count(picture->step).text));
}

static bool are_identical(const GPtrArray *pictures, const GPtrArray *others) {
    bool same = pictures->len == others->len;
    for (guint i = 0; same && i < pictures->len; i++) {
        const struct picture *a = pictures->pdata[i], *b = others->pdata[i];
        same = a->step == b->step && a->width == b->width && g_bytes_equal(a->pixels, b->pixels);
    }
    return same;
}

/* What the workload calls one of its steps: "generation", from the unit "generations". */
static char *step_name_of(const struct section *section) {
    const struct column *steps = section_key(section, STEPS_KEY);
    if (!steps || !g_str_has_suffix(steps->unit, "s"))
        return g_strdup("step");
    return g_strndup(steps->unit, strlen(steps->unit) - 1);
}

static struct chart_layout layout_of(const struct picture *picture, guint panels, guint columns,
                                     int side, int gap, bool is_named) {
    const guint longer = MAX(picture->width, picture->height);
    const int width = MAX(8, (int)((guint)side * picture->width / longer));
    const int beside = gap + (side - width) / 2;
    return (struct chart_layout){panels,
                                 columns,
                                 width,
                                 MAX(8, (int)((guint)side * picture->height / longer)),
                                 beside,
                                 beside,
                                 is_named ? 24 : 8,
                                 .beneath = 22};
}

static void lay_out_sheet(struct chart *chart, const struct entry *entry, const GPtrArray *shown,
                          guint rows) {
    g_autofree char *step_name = step_name_of(entry->section);
    g_autoptr(Record) legend = outputs_legend(entry);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < record_size(legend) && i < PALETTE_SIZE; i++) {
        chart_set_style(chart, i + 1, (struct style){record_value_at(legend, i), 1, 0});
        g_ptr_array_add(names, (char *)record_name_at(legend, i));
    }
    const guint columns = MIN(shown->len, ROW_PICTURES), panels = rows * shown->len;
    const struct chart_layout layouts[FORMS] = {
        layout_of(shown->pdata[0], panels, columns, PICTURE_SIDE, 6, rows > 1),
        layout_of(shown->pdata[0], panels, columns, COLUMN_WIDTH / (int)columns - 4, 2, rows > 1)};
    chart_set_text(chart, "step_name", step_name, 16);
    chart_lay_out(chart, layouts, names);
}

/* `drawn` has the pictures of each of the `entries`, and each as many. */
static void add_sheet(struct chart *chart, const GPtrArray *entries, const GPtrArray *drawn) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) steps = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) starts = g_array_new(false, false, sizeof(guint));
    g_autoptr(GArray) widths = g_array_copy(starts), heights = g_array_copy(starts);
    struct picture_sheet sheet = {names, steps, starts, widths, heights};
    const guint most = entries->len > 1 ? ROW_PICTURES : MOST_PICTURES;
    for (guint row = 0; row < entries->len; row++) {
        g_autoptr(GPtrArray) shown = thinned(drawn->pdata[row], most);
        g_autofree char *name = entry_title_but(entries->pdata[row], NULL);
        for (guint i = 0; i < shown->len; i++)
            add_picture(&sheet, chart->data, shown->pdata[i], entries->len > 1 ? name : "");
    }
    chart_set_texts(chart, "picture_name", names, 48);
    chart_set_texts(chart, "picture_step", steps, 20);
    chart_set_numbers(chart, "first_byte", starts);
    chart_set_numbers(chart, "picture_width", widths);
    chart_set_numbers(chart, "picture_height", heights);

    const GPtrArray *all = drawn->pdata[0];
    g_autoptr(GPtrArray) shown = thinned(all, most);
    lay_out_sheet(chart, entries_first(entries), shown, entries->len);
    if (shown->len < all->len)
        g_string_append_printf(chart->caption, " %u of %u steps are drawn.", shown->len, all->len);
}

/* "The ocean after 0, 100 and 1000 generations" */
static void say_steps(GString *caption, const struct entry *entry, const GPtrArray *pictures,
                      guint most) {
    g_autoptr(GPtrArray) shown = thinned(pictures, most),
                         steps = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < shown->len; i++)
        g_ptr_array_add(
            steps, g_strdup(number_count(((const struct picture *)shown->pdata[i])->step).text));
    g_autofree char *list = text_list(steps, most), *step = step_name_of(entry->section);
    const char *workload = entry->section->experiment->workload;
    g_string_printf(caption, "The %s after %s %ss",
                    entry->point->keys.command ? "program's state" : workload, list, step);
}

/* Each variant shows its last point that has pictures, which is the one on the most cores. */
static struct chart *chart_problem(struct charts *charts, const struct entry *first) {
    g_autoptr(GPtrArray) own = outputs_pictures(first);
    g_autoptr(GPtrArray) entries = g_ptr_array_new(), differing = g_ptr_array_new_full(0, g_free);
    g_autoptr(GPtrArray) drawn = g_ptr_array_new_full(0, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) variants = entries_split_by(first->view->measured, KEY_NAME(variant));
    guint compared = 0;
    for (guint v = 0; own->len && v < variants->len; v++) {
        const GPtrArray *variant = variants->pdata[v];
        for (guint i = variant->len, rows = entries->len; i-- > 0;) {
            struct entry *entry = variant->pdata[i];
            g_autoptr(GPtrArray) pictures = g_str_equal(entry_problem(entry), entry_problem(first))
                                                ? outputs_pictures(entry)
                                                : NULL;
            if (!pictures || pictures->len != own->len)
                continue;
            compared++;
            if (!are_identical(own, pictures))
                g_ptr_array_add(differing, entry_title_but(entry, NULL));
            if (entries->len == rows && rows < MOST_VARIANTS) {
                g_ptr_array_add(entries, entry);
                g_ptr_array_add(drawn, g_steal_pointer(&pictures));
            }
        }
    }
    if (!entries->len)
        return NULL;

    g_autofree char *problem = outputs_title(first), *name = entry_title_but(first, NULL);
    g_autofree char *others = text_list(differing, 3);
    struct chart *chart = charts_add(charts, first->section, "pictures", "pictures",
                                     *problem ? problem : "step by step");
    chart->raster = true;
    say_steps(chart->caption, first, drawn->pdata[0],
              entries->len > 1 ? ROW_PICTURES : MOST_PICTURES);
    g_string_append_printf(chart->caption, "%s%s.", *problem ? ", with " : "", problem);
    if (differing->len)
        g_string_append_printf(chart->caption, " The pictures of %s differ from those of %s.",
                               others, name);
    else if (compared > 1)
        g_string_append_printf(
            chart->caption,
            " All %u points drew identical pictures: Shoal compared them byte for byte.", compared);
    add_sheet(chart, entries, drawn);
    return chart;
}

/* Of many problems, one may have pictures only because another experiment shares its point. */
static bool is_borrowed(const struct entry *entry) {
    g_autoptr(GPtrArray) keys = outputs_keys(entry->section);
    return keys->len &&
           !g_str_equal(entry->point->experiment->name, entry->section->experiment->name);
}

void chart_pictures(struct charts *charts, const struct section *section) {
    g_autoptr(GPtrArray) all = outputs_find(section, ".ppm"), shown = thinned(all, MOST_PROBLEMS);
    if (all->len == 1 && is_borrowed(entries_first(all)))
        return;
    for (guint i = 0; i < shown->len; i++) {
        struct chart *chart = chart_problem(charts, shown->pdata[i]);
        if (chart && i == 0 && shown->len < all->len)
            g_string_append_printf(chart->caption, " %u of %u problems are drawn.", shown->len,
                                   all->len);
    }
}
