/* The spread of work over the ranks of profiled points. */
#include "analysis/charts/curves.h"
#include "analysis/charts/kinds.h"
#include "analysis/study/axes.h"
#include "analysis/study/profile.h"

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

static void chart_point(struct charts *charts, const struct entry *entry) {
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
        const double ranks = entry_number(entry, "ranks");
        if (ranks > 1 && point_has_table(entry->point, g_intern_static_string("rank_seconds")) &&
            (!chosen || ranks > entry_number(chosen, "ranks") ||
             (ranks == entry_number(chosen, "ranks") &&
              profile_figure(entry, "load_balance") < profile_figure(chosen, "load_balance"))))
            chosen = entry;
    }
    if (chosen)
        chart_point(charts, chosen);
}
