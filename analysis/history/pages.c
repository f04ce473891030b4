/* A chart of each course, and a page that shows them. */
#include "analysis/history/pages.h"

#include "analysis/charts/charts.h"
#include "analysis/document/document.h"
#include "analysis/history/listing.h"
#include "common/error.h"
#include "common/files.h"
#include "common/format.h"

#include <math.h>

enum { MOST_CHARTS = 100 };

/* A step of a few percent would not show on an axis that starts at 0, so values are drawn as their
 * change from the first level wherever that has a size. */
static struct estimate shown(struct estimate value, double first) {
    return first > 0 ? (struct estimate){value.median / first - 1, value.low / first - 1,
                                         value.high / first - 1}
                     : value;
}

static void add_levels(struct curves *curves, const struct history *history,
                       const struct course *course, guint first_style) {
    for (guint i = 0; i < course->levels->len; i++) {
        const struct level *level = course_level(course, i);
        const struct estimate height =
            shown((struct estimate){level->value, NAN, NAN}, course_level(course, 0)->value);
        curves_begin_curve(curves, first_style + i, level_name(history, course, level));
        curves_add_point(curves, history_run(history, course_entry(course, level->first)) + 0.7,
                         height);
        curves_add_point(curves, history_run(history, course_entry(course, level->end - 1)) + 1.3,
                         height);
    }
}

static struct chart *chart_course(struct charts *charts, const struct history *history,
                                  const struct course *course, const GArray *ticks) {
    const struct view *view = course_entry(course, 0)->view;
    const char *unit = view->metric->unit, *name = metric_title(view->metric);
    const double first = course_level(course, 0)->value;
    g_autofree char *slug = name_to_slug(*course->title ? course->title : "course");
    struct chart *chart =
        charts_add(charts, view->section, slug, "lines", *course->title ? course->title : name);
    g_autoptr(Curves) curves =
        curves_create(chart, first > 0 ? NOTATION_PERCENT : notation_of_unit(unit));
    const guint runs_style = curves_add_style(curves, (struct style){"#555555", 1, 7}, "each run");
    for (guint i = 0; i < course->levels->len; i++) {
        const struct level *level = course_level(course, i);
        g_autofree char *legend =
            g_strdup_printf("%s from %s", format_value(level->value, unit).text,
                            level_name(history, course, level));
        curves_add_style(curves, (struct style){other_style(i).colour, 1, 0}, legend);
    }
    curves_begin_panel(curves, "");
    curves_begin_curve(curves, runs_style, "each run");
    for (guint i = 0; i < course->entries->len; i++)
        curves_add_point(curves, history_run(history, course_entry(course, i)) + 1,
                         shown(course_entry(course, i)->value, first));
    add_levels(curves, history, course, runs_style + 1);
    g_string_append_printf(
        chart->caption,
        " Each dot is a run's median, and each coloured line a level between steps.");
    g_autofree char *x_label =
        g_strdup_printf("run, from %s to %s", (char *)history->names->pdata[0],
                        (char *)history->names->pdata[history->names->len - 1]);
    g_autofree char *y_label = g_strconcat(first > 0 ? "change in " : "", name, NULL);
    curves_finish(curves,
                  &(struct curve_axes){.x_label = x_label, .y_label = y_label, .x_values = ticks});
    return chart;
}

/* Those that stepped come first. */
static void chart_courses(struct charts *charts, const struct history *history) {
    g_autoptr(GArray) ticks = g_array_new(false, false, sizeof(double));
    for (guint run = 0; run < history->names->len; run++)
        g_array_append_vals(ticks, &(double){run + 1}, 1);
    for (int has_steps = 1; has_steps >= 0; has_steps--)
        for (guint c = 0; c < history->courses->len && charts->all->len < MOST_CHARTS; c++) {
            const struct course *course = history->courses->pdata[c];
            if ((course->levels->len > 1) == has_steps)
                chart_course(charts, history, course, ticks);
        }
}

static struct document *compose(const struct history *history, const struct charts *charts,
                                double threshold) {
    struct document *document = document_create();
    g_autoptr(GPtrArray) sentences = history_verdict(history, threshold);
    document_add(document, BLOCK_TITLE, "History");
    for (guint i = 0; i < sentences->len; i++)
        document_add(document, BLOCK_ITEM, "%s", (char *)sentences->pdata[i]);
    if (history->courses->len > charts->all->len)
        document_add(document, BLOCK_ITEM, "Only %u of the points have a chart.", charts->all->len);
    document_add_table(document, history_table(history));
    for (guint i = 0; i < charts->all->len; i++) {
        const struct chart *chart = charts->all->pdata[i];
        if (chart->drawn)
            chart_add_figure(chart, document, false);
    }
    return document;
}

bool history_write_pages(const struct history *history, const struct study *study, double threshold,
                         const char *folder, GError **error) {
    g_autofree char *report = g_build_filename(folder, "report.html", NULL);
    if (results_exist(folder) || g_file_test(report, G_FILE_TEST_EXISTS))
        return bad_input(error,
                         "%s holds results or a report, whose charts would be replaced; name "
                         "another folder with -o",
                         folder);
    g_autoptr(Charts) charts = charts_create(study);
    chart_courses(charts, history);
    if (!files_make_folder(folder, error) || !charts_draw(charts, folder, error))
        return false;
    g_autoptr(Document) document = compose(history, charts, threshold);
    g_autoptr(GString) html = document_to_html(document, folder);
    g_autofree char *path = g_build_filename(folder, "history.html", NULL);
    if (!text_write_file(path, html->str, html->len, error))
        return false;
    if (charts->trouble)
        message("Charts are missing: %s.", charts->trouble);
    message("The charts are in %s", path);
    return true;
}
