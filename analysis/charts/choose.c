/* Which charts a section gets, by what it varied and what was measured. */
#include "analysis/charts/choose.h"

#include "analysis/charts/kinds.h"
#include "analysis/study/axes.h"
#include "analysis/study/fits.h"
#include "analysis/study/outputs.h"
#include "analysis/study/speedup.h"
#include "analysis/study/timers.h"
#include "common/format.h"

#include <math.h>

enum { MOST_METRICS = 32, CURVE_POINTS = 48 };

static struct estimate rate_of(const struct entry *entry) {
    const struct estimate rate = entry_rate(entry);
    return rate.median > 0 ? rate : (struct estimate){NAN, NAN, NAN};
}

static struct estimate fraction_of(const struct entry *entry) {
    return (struct estimate){entry->serial_fraction > 1 ? NAN : entry->serial_fraction, NAN, NAN};
}

static bool is_far_above(const struct entry *entry) {
    return entry->value.median > FAR_ABOVE * entry_bound(entry);
}

static struct estimate bound_share_of(const struct entry *entry) {
    const double bound = is_far_above(entry) ? NAN : entry_bound(entry);
    return (struct estimate){entry->value.median / bound, entry->value.low / bound,
                             entry->value.high / bound};
}

static void append_pair(GArray *coordinates, double x, double y) {
    g_array_append_vals(coordinates, (double[]){x, y}, 2);
}

static void fitted_speedup(const GPtrArray *series, const char *key, GArray *coordinates) {
    const struct entry *base = entries_first(series)->base;
    if (series->len < FIT_FEWEST || base != entries_last(series)->base ||
        !fit_is_sound(series_fit(series, key)))
        return;
    const struct law_fit *laws = series_fit(series, key)->laws;
    const double least = laws->least, most = laws->most;
    for (int i = 0; i <= CURVE_POINTS; i++) {
        const double cores[LAW_KEYS] = {least * pow(most / least, (double)i / CURVE_POINTS)};
        append_pair(coordinates, cores[0], entry_cost(base) / law_value(&laws->best, cores));
    }
}

static void bounds(const GPtrArray *series, const char *key, GArray *coordinates) {
    for (guint i = 0; i < series->len; i++) {
        const struct entry *entry = series->pdata[i];
        if (!isnan(entry_bound(entry)))
            append_pair(coordinates, entry_number(entry, key), entry_bound(entry));
    }
}

static const struct quantity serial_fraction = {
    .subject = "serial_fraction",
    .name = "serial fraction",
    .label = "serial fraction",
    .remark =
        "This is the Karp-Flatt metric. A level line means that a serial part limits the speed-up. "
        "A rising line means that overhead grows.",
    .notation = NOTATION_PERCENT,
    .of = fraction_of,
};

/* Against a key, or as bars if there is none. */
static void plot(struct charts *charts, const struct view *view, const struct quantity *quantity,
                 const char *key) {
    if (key)
        chart_lines(charts, view, quantity, key);
    else
        chart_bars(charts, view, quantity);
}

static void plot_scaling(struct charts *charts, const struct view *view, const char *key) {
    bool by_cores = key && g_strcmp0(key, view->section->processors) == 0;
    struct quantity speedup = speedup_quantity(view->section);
    if (by_cores && !view->section->weak) {
        speedup.remark = "The nearer a line stays to the dashed one, the better it scales.";
        speedup.companion = fitted_speedup;
        speedup.companion_name = "fitted";
    }
    plot(charts, view, &speedup, key);
    if (!by_cores || view_may_be_weak(view))
        return;
    chart_lines(charts, view, &efficiency_quantity, key);
    if (entries_count_numbers(view->measured, key) > 3)
        chart_lines(charts, view, &serial_fraction, key);
}

/* Against each of the first `most` axes. A table whose rows have names is drawn as bars too. */
static void plot_values(struct charts *charts, const struct view *view, const GPtrArray *axes,
                        guint most) {
    const struct metric *metric = view->metric, *bound = section_bound_of(view->section, metric);
    const char *name = metric_title(metric);
    g_autofree char *subject = name_to_slug(*metric->label ? metric->label : metric->name);
    g_autofree char *label = view_axis_label(view);
    g_autofree char *remark =
        bound && *metric_help(bound)
            ? g_strdup_printf("The %s is %s.", metric_title(bound), metric_help(bound))
            : NULL;
    struct quantity values = values_quantity(metric, label);
    values.subject = subject;
    values.remark = remark;
    values.has_guides = view == view->section->objective;
    values.ideal = view == view->section->objective ? entry_ideal : NULL;
    values.companion = bound ? bounds : NULL;
    values.companion_name = bound ? metric_title(bound) : NULL;
    chart_hosts(charts, view, subject);
    const bool has_named_rows = view->is_table && !(axes->len && is_coordinate(axes->pdata[0]));
    if (has_named_rows || (!axes->len && (!bound || metric->charted)))
        chart_bars(charts, view, &values);
    for (guint i = 0; i < MIN(axes->len, most); i++)
        chart_lines(charts, view, &values, axes->pdata[i]);
    if (!bound || axes->len)
        return;
    g_autofree char *share = g_strdup_printf("%s as a share of the %s", name, metric_title(bound));
    g_autofree char *share_subject = name_to_slug(metric_title(bound));
    g_autofree char *reading = g_strconcat(remark ? remark : "",
                                           " A run far above it is left out: it moves fewer bytes "
                                           "than it states, or finds them in a cache.",
                                           NULL);
    bool is_above = false;
    for (guint i = 0; i < view->measured->len; i++)
        is_above |= is_far_above(view->measured->pdata[i]);
    chart_bars(charts, view,
               &(struct quantity){.subject = share_subject,
                                  .name = share,
                                  .label = share,
                                  .remark = is_above ? reading : remark,
                                  .notation = NOTATION_PERCENT,
                                  .of = bound_share_of});
}

/* Where the work is the same all along the axis, the rate has the shape of the speed-up. That
 * compares variants only if they share a serial base. */
static void plot_rate(struct charts *charts, const struct section *section, bool own_bases) {
    g_autoptr(GPtrArray) axes = view_axes(section->points);
    const char *chief = axes->len ? axes->pdata[0] : NULL;
    const bool is_problem = chief && section_key(section, chief)->role == ROLE_PROBLEM;
    if (!chief || !(section->weak || own_bases || is_problem))
        return;
    const char *unit = section_work_unit(section);
    g_autofree char *label = g_strdup_printf("%s/s", *unit ? unit : "work");
    const struct quantity rate = {
        .subject = "rate",
        .name = "rate",
        .label = label,
        .is_count = true,
        .remark =
            is_problem ? "A level line means that twice the work takes twice the time." : NULL,
        .may_be_log = true,
        .of = rate_of};
    chart_lines(charts, section->points, &rate, chief);
}

static void plot_objective(struct charts *charts, const struct view *view) {
    g_autoptr(GPtrArray) axes = view_axes(view);
    const char *processors = view->section->processors, *chief = axes->len ? axes->pdata[0] : NULL;
    const bool by_cores =
        processors && g_ptr_array_find_with_equal_func(axes, processors, g_str_equal, NULL);
    plot_values(charts, view, axes, MOST_AXES);
    if (view_has_speedups(view))
        plot_scaling(charts, view, by_cores ? processors : chief);
    plot_rate(charts, view->section,
              by_cores && entries_last(view->measured)->base_kind == BASE_FEWEST_CORES);
    chart_heat_map(charts, view);
}

static void plot_metrics(struct charts *charts, const struct section *section) {
    plot_objective(charts, section->objective);
    g_autoptr(GArray) stacks = section_stacks(section);
    for (guint i = 0; i < stacks->len; i++)
        chart_stack(charts, section->points, &g_array_index(stacks, struct stack, i));
    g_autoptr(GArray) timers = section_timers(section);
    const struct stack own = stack_of_timers(timers);
    chart_stack(charts, section->points, &own);
    chart_functions(charts, section);
    chart_ranks(charts, section);
    for (guint v = 1; v < MIN(section->views->len, MOST_METRICS); v++) {
        g_autoptr(GPtrArray) axes = view_axes(section->views->pdata[v]);
        plot_values(charts, section->views->pdata[v], axes, 1);
    }
}

static void plot_outputs(struct charts *charts, const struct section *section) {
    g_autoptr(GPtrArray) files = outputs_series_files(section);
    chart_pictures(charts, section);
    for (guint f = 0; f < MIN(files->len, MOST_METRICS); f++)
        chart_time_series(charts, section, files->pdata[f]);
}

struct charts *charts_choose(const struct study *study) {
    struct charts *charts = charts_create(study);
    for (guint c = 0; study->own_charts && c < study->own_charts->len; c++)
        chart_own(charts, study, study->own_charts->pdata[c]);
    for (guint s = 0; s < MIN(study->sections->len, MOST_SECTIONS); s++) {
        const struct section *section = study->sections->pdata[s];
        chart_forecasts(charts, section);
        if (!section_is_for_outputs(section))
            plot_metrics(charts, section);
        plot_outputs(charts, section);
    }
    return charts;
}
