/* A dot for each host, however many there are, with the names of those that stand out. */
#include "analysis/study/hosts.h"

#include "analysis/charts/kinds.h"
#include "analysis/study/axes.h"
#include "common/format.h"
#include "common/model/hosts.h"

#include <math.h>

enum { MOST_LABELS = 24, ALL_LABELLED = 4, MOST_WITH_BARS = 60, LONGEST_LABEL = 24 };

/* Each host's place on the axis, from 1. */
static GHashTable *place_hosts(const GArray *values, GArray *ticks) {
    GHashTable *places = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < values->len; i++) {
        char *host = (char *)g_array_index(values, struct host_value, i).host;
        if (g_hash_table_contains(places, host))
            continue;
        g_array_append_vals(ticks, &(double){ticks->len + 1}, 1);
        g_hash_table_insert(places, host, GUINT_TO_POINTER(ticks->len));
    }
    return places;
}

static int farthest_first(const void *left, const void *right) {
    const struct host_value *a = left, *b = right;
    const double off = fabs(a->ratio - 1) - fabs(b->ratio - 1);
    return a->stands_out != b->stands_out ? b->stands_out - a->stands_out : (off < 0) - (off > 0);
}

static int highest_first(const void *left, const void *right) {
    const struct host_value *a = left, *b = right;
    return (a->ratio < b->ratio) - (a->ratio > b->ratio);
}

/* Returns how many hosts stand out. */
static guint add_labels(struct chart *chart, GArray *values, GHashTable *places) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) named = g_array_new(false, false, sizeof(struct host_value));
    guint outliers = 0;
    g_array_sort(values, farthest_first);
    for (guint i = 0; i < values->len; i++) {
        const struct host_value *value = &g_array_index(values, struct host_value, i);
        if (!g_hash_table_add(seen, (char *)value->host))
            continue;
        outliers += value->stands_out;
        if (named->len < MOST_LABELS &&
            (value->stands_out || g_hash_table_size(places) <= ALL_LABELLED))
            g_array_append_vals(named, value, 1);
    }
    g_array_sort(named, highest_first);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    double x[MOST_LABELS] = {0}, y[MOST_LABELS] = {0};
    for (guint i = 0; i < named->len; i++) {
        const struct host_value *value = &g_array_index(named, struct host_value, i);
        x[i] = GPOINTER_TO_UINT(g_hash_table_lookup(places, value->host));
        y[i] = value->ratio - 1;
        g_ptr_array_add(names, (char *)value->host);
    }
    chart_set_number(chart, "label_count", names->len);
    chart_set_texts(chart, "label_text", names, LONGEST_LABEL);
    chart_set_reals(chart, "label_x", x, names->len);
    chart_set_reals(chart, "label_y", y, names->len);
    return outliers;
}

void chart_hosts(struct charts *charts, const struct view *view, const char *subject) {
    g_autoptr(GArray) values = view_host_values(view),
                      ticks = g_array_new(false, false, sizeof(double));
    g_autoptr(GHashTable) places = place_hosts(values, ticks);
    if (ticks->len < 2)
        return;
    const char *kind =
        strstr(g_array_index(values, struct host_value, 0).host, PAIR_SIGN) ? "pair" : "host";
    g_autofree char *name = g_strconcat(subject, "_by_host", NULL),
                    *title = g_strconcat(metric_title(view->metric), " by ", kind, NULL),
                    *x_label = g_strconcat(kind, "s, in order of name", NULL);
    struct chart *chart = charts_add(charts, view->section, name, "hosts", title);
    g_autoptr(Curves) curves = curves_create(chart, NOTATION_PERCENT);
    const guint styles[] = {curves_add_style(curves, (struct style){"#777777", 1, 7}, NULL),
                            curves_add_style(curves, (struct style){"#CC3311", 1, 5}, NULL)};
    curves_begin_panel(curves, "");
    for (int stands_out = 0; stands_out <= 1; stands_out++)
        for (guint i = 0, count = 0; i < values->len; i++) {
            const struct host_value *value = &g_array_index(values, struct host_value, i);
            if (value->stands_out != stands_out)
                continue;
            if (count++ == 0)
                curves_begin_curve(curves, styles[stands_out],
                                   stands_out ? "stand out" : "typical");
            const struct estimate own = value->entry->value;
            const double scale = stands_out || values->len <= MOST_WITH_BARS ? value->typical : NAN;
            curves_add_point(
                curves, GPOINTER_TO_UINT(g_hash_table_lookup(places, value->host)),
                (struct estimate){value->ratio - 1, own.low / scale - 1, own.high / scale - 1});
        }
    const guint outliers = add_labels(chart, values, places);
    const double decade = pow(10, floor(log10(ticks->len / 2.0)));
    chart_set_number(chart, "host_count", ticks->len);
    chart_set_number(chart, "named_on_axis", ALL_LABELLED);
    chart_set_number(chart, "tick_step", ticks->len > 7 * decade ? 5 * decade : decade);
    g_string_append_printf(chart->caption,
                           "How far the %s of each of the %u %ss lies from the typical one. %s",
                           name_as_singular(metric_title(view->metric)), ticks->len, kind,
                           outliers ? "Those that stand out are red squares." : "None stands out.");
    if (outliers > MOST_LABELS)
        g_string_append_printf(chart->caption, " The farthest %d are named.", MOST_LABELS);
    curves_finish(curves, &(struct curve_axes){
                              .x_label = x_label, .y_label = "off the typical", .x_values = ticks});
}
