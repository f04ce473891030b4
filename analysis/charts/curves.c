/* What lines.gp draws: panels of curves. */
#include "analysis/charts/curves.h"

#include <math.h>

/* Neighbouring error bars stand so many pixels apart, if they need no more than the second. */
enum { SHIFT = 5, ALL_SHIFTS = 18 };

struct bar {
    guint panel, curve;
    double x, low, high;
};

struct curves *curves_create(struct chart *chart, enum notation notation) {
    struct curves *curves = g_new(struct curves, 1);
    *curves = (struct curves){.chart = chart,
                              .notation = notation,
                              .titles = g_ptr_array_new_with_free_func(g_free),
                              .y_axes = g_array_new(false, false, sizeof(struct axis)),
                              .starts = g_array_new(false, false, sizeof(guint)),
                              .styles = g_array_new(false, false, sizeof(guint)),
                              .bars = g_array_new(false, false, sizeof(struct bar)),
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
    g_array_unref(curves->bars);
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
    const struct bar bar = {curves->titles->len - 1, curves->styles->len - 1, x, y.low, y.high};
    if (y.low < y.high)
        g_array_append_val(curves->bars, bar);
}

/* A bar that is shorter than a marker cannot be seen anyway. */
static bool hides(const struct bar *a, const struct bar *b, const struct axis *axis) {
    const double low = fmin(a->low, b->low), high = fmax(a->high, b->high);
    const double share = axis->log ? log(high / low) / log(axis->most / axis->least)
                                   : (high - low) / (axis->most - fmin(0, axis->least));
    return a->x == b->x && a->low <= b->high && b->low <= a->high && share > 0.04;
}

/* Spreads out those of a panel's curves whose bars meet. Returns whether there are any. */
static bool shift_curves(const struct curves *curves, guint panel, const struct axis *axis,
                         double *shifts) {
    const struct bar *bars = (const struct bar *)curves->bars->data;
    g_autofree bool *meets = g_new0(bool, curves->styles->len);
    for (guint i = 0; i < curves->bars->len; i++)
        for (guint j = i + 1; j < curves->bars->len && bars[j].panel == panel; j++)
            if (bars[i].panel == panel && hides(&bars[i], &bars[j], axis))
                meets[bars[i].curve] = meets[bars[j].curve] = true;
    double count = 0, place = 0;
    for (guint c = 0; c < curves->styles->len; c++)
        count += meets[c];
    for (guint c = 0; c < curves->styles->len; c++)
        if (meets[c])
            shifts[c] = ((count - 1) / 2 - place++) * fmin(SHIFT, ALL_SHIFTS / count);
    return count > 0;
}

void curves_finish(struct curves *curves, const struct curve_axes *axes) {
    struct chart *chart = curves->chart;
    const guint panels = curves->titles->len;
    struct layout layouts[FORMS];
    bool x_log = false, wide = false, is_shifted = false;
    chart_set_panels(chart, curves->titles, layouts);
    g_autoptr(GPtrArray) x_axes = g_ptr_array_new_with_free_func(g_free);
    for (enum form form = 0; form < FORMS; form++) {
        g_ptr_array_add(x_axes, axis_commands_for_key(axes->x_values, layouts[form].width, &x_log));
        layouts[form].commands = x_axes->pdata[form];
    }

    /* All panels have one kind of scale, so that their shapes can be compared. */
    struct axis all = axis_create(curves->notation);
    for (guint p = 0; p < panels; p++) {
        const struct axis *axis = &g_array_index(curves->y_axes, struct axis, p);
        axis_include(&all, axis->least);
        axis_include(&all, axis->most);
        wide |= axis_spans(axes->one_scale ? &all : axis, x_log ? 8 : 30);
    }
    g_autoptr(GPtrArray) y_axes = g_ptr_array_new_with_free_func(g_free);
    g_autofree double *shifts = g_new0(double, curves->styles->len);
    for (guint p = 0; p < panels; p++) {
        struct axis axis = axes->one_scale ? all : g_array_index(curves->y_axes, struct axis, p);
        axis.log = axes->may_be_log && wide && axis_spans(&all, 1);
        g_ptr_array_add(y_axes, axis_commands(&axis, 'y', layouts[FORM_COLUMN].height + 50));
        is_shifted |= shift_curves(curves, p, &axis, shifts);
    }

    g_array_append_val(curves->starts, curves->styles->len);
    chart_set_text(chart, "x_label", axes->x_label, LONGEST_LABEL);
    chart_set_text(chart, "y_label", axes->y_label, LONGEST_LABEL);
    chart_set_commands(chart, "y_axis", y_axes);
    chart_set_numbers(chart, "first_curve", curves->starts);
    chart_set_numbers(chart, "curve_style", curves->styles);
    chart_set_reals(chart, "curve_shift", shifts, curves->styles->len);
    chart_lay_out(chart, layouts, curves->legend);
    if (is_shifted)
        g_string_append(chart->caption, " Lines whose error bars meet are moved a little apart.");
    if (!axes->one_scale && panels > 1)
        g_string_append(chart->caption, " Each panel has its own scale.");
}
