/* The answers to --forecast: measured points, and the trend beyond them in its band. */
#include "analysis/charts/kinds.h"
#include "analysis/study/axes.h"
#include "analysis/study/fits.h"
#include "analysis/study/predictions.h"

#include <math.h>

enum { MOST_PANELS = 12, CURVE_POINTS = 120, MEASURED = 1, FORECAST = 2, DASHED = 2 };

/* Predictions that differ only in the key of the x axis. */
struct panel {
    const struct prediction *first;
    double least, most;
};

static GArray *find_panels(const struct section *section, const char *key, GArray *places) {
    GArray *panels = g_array_new(false, false, sizeof(struct panel));
    for (guint i = 0; i < MIN(section->predictions->len, MOST_SHOWN_PREDICTIONS); i++) {
        const struct prediction *each = section->predictions->pdata[i];
        if (!each->forecast || !g_str_equal(each->along[0], key))
            continue;
        /* With two keys the target may lie straight above its origin, and the line needs a length.
         */
        const double origin = forecast_origin(each->forecast, each->target)->keys[0];
        const double least = each->along[1] ? origin / 1.4 : origin;
        struct panel *last =
            panels->len ? &g_array_index(panels, struct panel, panels->len - 1) : NULL;
        if (last && last->first->forecast == each->forecast &&
            last->first->target[1] == each->target[1])
            last->most = fmax(origin, each->target[0]);
        else
            g_array_append_val(panels, ((struct panel){each, fmin(least, each->target[0]),
                                                       fmax(origin, each->target[0])}));
        if (panels->len <= MOST_PANELS)
            g_array_append_val(places, ((struct datum){.keys = {each->target[0]}}));
    }
    return panels;
}

/* A law in two keys is shown with the points whose second key is nearest to the target's. */
static double nearest_second(const struct prediction *prediction) {
    const char *key = prediction->along[1];
    double nearest = 0;
    for (guint i = 0; key && i < prediction->series->len; i++) {
        const double value = entry_number(prediction->series->pdata[i], key);
        if (fabs(log(value / prediction->target[1])) < fabs(log(nearest / prediction->target[1])))
            nearest = value;
    }
    return nearest;
}

static char *panel_title(const struct prediction *prediction, double second) {
    GString *title = g_string_new(prediction->name);
    const char *key = prediction->along[1];
    if (key)
        g_string_append_printf(title, "%s%s=%s", title->len ? ", " : "", key_short_name(key),
                               key_value_text(prediction->target[1]).text);
    if (key && second != prediction->target[1])
        g_string_append_printf(title, " (points: %s)", key_value_text(second).text);
    if (!key && strchr(prediction->place, ','))
        g_string_append_printf(title, "%s%s", title->len ? ", " : "", prediction->place);
    return g_string_free(title, false);
}

static void add_panel(struct curves *curves, const struct panel *panel, GArray *places) {
    const struct prediction *prediction = panel->first;
    const double second = nearest_second(prediction);
    g_autofree char *title = panel_title(prediction, second);
    curves_begin_panel(curves, title);
    curves_begin_curve(curves, FORECAST, "forecast");
    for (int i = 0; i <= CURVE_POINTS; i++) {
        const double x = panel->least * pow(panel->most / panel->least, (double)i / CURVE_POINTS);
        curves_add_point(curves, x,
                         forecast_at(prediction->forecast, (double[]){x, prediction->target[1]}));
    }
    curves_begin_curve(curves, MEASURED, "measured");
    for (guint i = 0; i < prediction->series->len; i++) {
        const struct entry *entry = prediction->series->pdata[i];
        const double x = entry_number(entry, prediction->along[0]);
        if (x > 0 &&
            (!prediction->along[1] || entry_number(entry, prediction->along[1]) == second)) {
            curves_add_point(curves, x, entry->value);
            g_array_append_val(places, ((struct datum){.keys = {x}}));
        }
    }
}

static void chart_along(struct charts *charts, const struct section *section, const char *key) {
    const struct metric *metric = section->objective->metric;
    const char *name = metric_title(metric), *x_name = key_short_name(key);
    g_autoptr(GArray) places = g_array_new(false, false, sizeof(struct datum));
    g_autoptr(GArray) panels = find_panels(section, key, places);
    if (!panels->len)
        return;
    g_autofree char *title = g_strdup_printf("forecast of %s against %s", name, x_name);
    struct chart *chart = charts_add(charts, section, "forecast", "forecast", title);
    const enum notation notation = notation_of_unit(metric->unit);
    g_autoptr(Curves) curves = curves_create(chart, notation);
    curves_add_style(curves, (struct style){"#222222", 1, 7}, "measured");
    curves_add_style(curves, (struct style){"#0072B2", DASHED, 0}, "forecast");
    for (guint p = 0; p < MIN(panels->len, MOST_PANELS); p++)
        add_panel(curves, &g_array_index(panels, struct panel, p), places);

    g_string_append(chart->caption, "The dashed line is a forecast, not a measurement. Its band is "
                                    "the 95% interval, which widens away from the points.");
    if (panels->len > MOST_PANELS)
        g_string_append_printf(chart->caption, " Only %d panels are drawn; forecast.csv has all.",
                               MOST_PANELS);
    g_autofree char *label = view_axis_label(section->objective);
    g_autoptr(GArray) x_values = data_values((const struct datum *)places->data, places->len, 0);
    curves_finish(curves, &(struct curve_axes){x_name, label, x_values, .may_be_log = true});
}

void chart_forecasts(struct charts *charts, const struct section *section) {
    const GPtrArray *keys = section->objective->swept;
    for (guint k = 0; k < keys->len; k++)
        chart_along(charts, section, keys->pdata[k]);
}
