/* What lines.gp draws: panels of curves. */
#include "analysis/charts/curves.h"

struct curves *curves_create(struct chart *chart, enum notation notation) {
    struct curves *curves = g_new(struct curves, 1);
    *curves = (struct curves){.chart = chart,
                              .notation = notation,
                              .titles = g_ptr_array_new_with_free_func(g_free),
                              .y_axes = g_array_new(false, false, sizeof(struct axis)),
                              .starts = g_array_new(false, false, sizeof(guint)),
                              .styles = g_array_new(false, false, sizeof(guint)),
                              .legend = g_ptr_array_new_with_free_func(g_free)};
    return curves;
}

void curves_destroy(struct curves *curves) {
    if (!curves)
        return;
    g_ptr_array_unref(curves->titles);
    g_array_unref(curves->y_axes);
    g_array_unref(curves->starts);
    g_array_unref(curves->styles);
    g_ptr_array_unref(curves->legend);
    g_free(curves);
}

guint curves_add_style(struct curves *curves, struct style style, const char *name) {
    if (name)
        g_ptr_array_add(curves->legend, g_strdup(name));
    chart_set_style(curves->chart, ++curves->style_count, style);
    return curves->style_count;
}

void curves_begin_panel(struct curves *curves, const char *title) {
    struct axis axis = axis_create(curves->notation);
    g_ptr_array_add(curves->titles, g_strdup(title));
    g_array_append_val(curves->y_axes, axis);
    g_array_append_val(curves->starts, curves->styles->len);
}

void curves_begin_curve(struct curves *curves, guint style, const char *name) {
    const char *panel = curves->titles->pdata[curves->titles->len - 1];
    g_autofree char *title = g_strconcat(panel, *panel && *name ? ": " : "", name, NULL);
    chart_begin_block(curves->chart, title, "x\ty\tlow\thigh");
    g_array_append_val(curves->styles, style);
}

void curves_add_point(struct curves *curves, double x, struct estimate y) {
    struct axis *axis = &g_array_index(curves->y_axes, struct axis, curves->y_axes->len - 1);
    const double row[] = {x, y.median, y.low, y.high};
    for (size_t i = 1; i < G_N_ELEMENTS(row); i++)
        axis_include(axis, row[i]);
    chart_add_row(curves->chart, row, G_N_ELEMENTS(row));
}

void curves_finish(struct curves *curves, const struct curve_axes *axes) {
    struct chart *chart = curves->chart;
    struct layout layout = layout_for(curves->titles->len, texts_width(curves->titles, 2) > 0);
    bool x_log = false, wide = false;
    g_autofree char *x_axis = axis_commands_for_key(axes->x_values, layout.width, &x_log);

    /* All panels have one kind of scale, so that their shapes can be compared. */
    struct axis all = axis_create(curves->notation);
    for (guint p = 0; p < layout.panels; p++) {
        const struct axis *axis = &g_array_index(curves->y_axes, struct axis, p);
        axis_include(&all, axis->least);
        axis_include(&all, axis->most);
        wide |= axis_spans(axes->one_scale ? &all : axis, x_log ? 8 : 30);
    }
    g_autoptr(GPtrArray) y_axes = g_ptr_array_new_with_free_func(g_free);
    for (guint p = 0; p < layout.panels; p++) {
        struct axis axis = axes->one_scale ? all : g_array_index(curves->y_axes, struct axis, p);
        axis.log = axes->may_be_log && wide && axis_spans(&all, 1);
        g_ptr_array_add(y_axes, axis_commands(&axis, 'y', layout.height));
    }

    g_array_append_val(curves->starts, curves->styles->len);
    chart_set_text(chart, "x_label", axes->x_label, (size_t)layout.width / CHARACTER_WIDTH);
    chart_set_text(chart, "y_label", axes->y_label, (size_t)(layout.height + 50) / CHARACTER_WIDTH);
    g_string_append_printf(chart->settings, "%s\n", x_axis);
    chart_set_commands(chart, "y_axis", y_axes);
    chart_set_texts(chart, "panel_title", curves->titles,
                    (size_t)(layout.width + 60) / CHARACTER_WIDTH);
    chart_set_numbers(chart, "first_curve", curves->starts);
    chart_set_numbers(chart, "curve_style", curves->styles);
    chart_lay_out(chart, &layout, curves->legend);
    if (!axes->one_scale && layout.panels > 1)
        g_string_append(chart->caption, " Each panel has a scale of its own.");
}
