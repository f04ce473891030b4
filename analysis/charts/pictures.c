/* Charts of what was computed, not of how fast: time series and pictures. */
#include "analysis/charts/curves.h"
#include "analysis/charts/kinds.h"
#include "analysis/document/format.h"
#include "analysis/study/axes.h"
#include "analysis/study/outputs.h"

#include <math.h>

enum { MOST_PROBLEMS = 12, MOST_PICTURES = 12, MOST_POINTS = 2000, PICTURE_SIDE = 232 };

static void say_thinned(struct chart *chart, const GPtrArray *shown, const GPtrArray *all) {
    if (shown->len < all->len)
        g_string_append_printf(chart->caption, " %u of %u problems are drawn.", shown->len,
                               all->len);
}

/* Widens `x_axis` to hold it. */
static void add_table(struct curves *curves, const struct time_series *table, struct axis *x_axis) {
    guint columns = g_strv_length(table->names), rows = table->numbers->len / columns;
    size_t shown = MIN(rows, MOST_POINTS);
    for (guint series = 1; series < columns && series <= curves->style_count; series++) {
        curves_begin_curve(curves, series, table->names[series]);
        for (size_t i = 0; i < shown; i++) {
            size_t row = shown > 1 ? i * (rows - 1) / (shown - 1) : 0;
            const double *numbers = &g_array_index(table->numbers, double, row *columns);
            curves_add_point(curves, numbers[0], (struct estimate){numbers[series], NAN, NAN});
            axis_include(x_axis, numbers[0]);
        }
    }
}

void chart_time_series(struct charts *charts, const struct section *section, const char *file) {
    g_autofree char *name = g_strndup(file, strlen(file) - strlen(".csv"));
    g_autofree char *subject = name_to_slug(name);
    g_autoptr(GPtrArray) all = outputs_find(section, file);
    g_autoptr(GPtrArray) shown = thinned(all, MOST_PROBLEMS);
    g_autoptr(Curves) curves = NULL;
    g_autofree char *x_label = NULL;
    struct axis x_axis = axis_create(NOTATION_PLAIN);
    for (guint i = 0; i < shown->len; i++) {
        struct time_series *table = outputs_series(shown->pdata[i], file);
        if (!table)
            continue;
        if (!curves) {
            g_autoptr(Record) legend = outputs_legend(shown->pdata[i]);
            curves =
                curves_create(charts_add(charts, section, subject, "lines", name), NOTATION_PLAIN);
            x_label = g_strdup(table->names[0]);
            for (guint s = 1; table->names[s] && s <= PALETTE_SIZE; s++) {
                const char *colour = record_get(legend, table->names[s]);
                struct style style = {colour ? colour : other_style(s - 1).colour, 1, 0};
                curves_add_style(curves, style, table->names[s]);
            }
        }
        g_autofree char *title = outputs_title(shown->pdata[i]);
        curves_begin_panel(curves, title);
        add_table(curves, table, &x_axis);
        time_series_destroy(table);
    }
    if (!curves)
        return;

    /* Many even steps give the axis a linear scale with round ticks. */
    enum { STEPS = 100 };
    g_autoptr(GArray) x_values = g_array_new(false, false, sizeof(double));
    for (int step = 0; step <= (x_axis.most > x_axis.least ? STEPS : 0); step++) {
        double x = x_axis.least + (x_axis.most - x_axis.least) * step / STEPS;
        g_array_append_val(x_values, x);
    }
    g_string_append_printf(curves->chart->caption, "The %s against the %s.", name, x_label);
    say_thinned(curves->chart, shown, all);
    curves_finish(curves, &(struct curve_axes){x_label, name, x_values, false, false});
}

/* Small pictures are enlarged here, since viewers would blur them. Returns the factor. */
static guint append_pixels(GString *data, const struct picture *picture) {
    const char *pixels = g_bytes_get_data(picture->pixels, NULL);
    guint zoom = MAX(1, 2 * PICTURE_SIDE / MAX(picture->width, picture->height));
    for (size_t y = 0; y < picture->height * zoom; y++)
        for (size_t x = 0; x < picture->width * zoom; x++)
            g_string_append_len(data, pixels + 3 * (y / zoom * picture->width + x / zoom), 3);
    return zoom;
}

static void set_pictures(struct chart *chart, const GPtrArray *pictures, const char *step_name) {
    g_autoptr(GPtrArray) titles = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) starts = g_array_new(false, false, sizeof(guint));
    g_autoptr(GArray) widths = g_array_copy(starts), heights = g_array_copy(starts);
    for (guint i = 0; i < pictures->len; i++) {
        const struct picture *picture = pictures->pdata[i];
        guint start = (guint)chart->data->len, zoom = append_pixels(chart->data, picture);
        guint width = picture->width * zoom, height = picture->height * zoom;
        g_array_append_val(starts, start);
        g_array_append_val(widths, width);
        g_array_append_val(heights, height);
        g_ptr_array_add(titles, g_strdup_printf("%s %" G_GUINT64_FORMAT, step_name, picture->step));
    }
    chart_set_texts(chart, "panel_title", titles, PICTURE_SIDE / CHARACTER_WIDTH);
    chart_set_numbers(chart, "first_byte", starts);
    chart_set_numbers(chart, "picture_width", widths);
    chart_set_numbers(chart, "picture_height", heights);
}

/* What the workload calls one of its steps: "generation", from the unit "generations". */
static char *step_name_of(const struct section *section) {
    const struct column *steps = section_key(section, "steps");
    if (!steps || !g_str_has_suffix(steps->unit, "s"))
        return g_strdup("step");
    return g_strndup(steps->unit, strlen(steps->unit) - 1);
}

static struct chart *add_pictures(struct charts *charts, const struct entry *entry) {
    g_autoptr(GPtrArray) all = outputs_pictures(entry), pictures = thinned(all, MOST_PICTURES);
    if (!pictures->len)
        return NULL;
    g_autofree char *problem = outputs_title(entry), *step_name = step_name_of(entry->section);
    struct chart *chart =
        charts_add(charts, entry->section, "pictures", "pictures", *problem ? problem : "pictures");
    chart->raster = true;
    set_pictures(chart, pictures, step_name);

    g_autoptr(Record) legend = outputs_legend(entry);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < record_size(legend) && i < PALETTE_SIZE; i++) {
        chart_set_style(chart, i + 1, (struct style){record_value_at(legend, i), 1, 0});
        g_ptr_array_add(names, (char *)record_name_at(legend, i));
    }
    const struct picture *first = pictures->pdata[0];
    guint longer = MAX(first->width, first->height);
    struct layout layout = {.panels = pictures->len,
                            .columns = MIN(pictures->len, 4),
                            .width = MAX(8, (int)(PICTURE_SIDE * first->width / longer)),
                            .height = MAX(8, (int)(PICTURE_SIDE * first->height / longer)),
                            .above = 28,
                            .beneath = 10};
    layout.left = layout.right = 6 + (PICTURE_SIDE - layout.width) / 2;
    chart_lay_out(chart, &layout, names);
    g_string_append_printf(chart->caption, "Pictures of the run%s%s.", *problem ? " with " : "",
                           problem);
    if (pictures->len < all->len)
        g_string_append_printf(chart->caption, " %u of %u are drawn.", pictures->len, all->len);
    return chart;
}

void chart_pictures(struct charts *charts, const struct section *section) {
    g_autoptr(GPtrArray) all = outputs_find(section, ".ppm");
    g_autoptr(GPtrArray) shown = thinned(all, MOST_PROBLEMS);
    for (guint i = 0; i < shown->len; i++) {
        struct chart *chart = add_pictures(charts, shown->pdata[i]);
        if (chart && i == 0)
            say_thinned(chart, shown, all);
    }
}
