/* The steps of a history as a table, as CSV and in sentences. */
#include "analysis/history/listing.h"

#include "common/format.h"

#include <math.h>

enum { MOST_NAMED = 10 };

static void add_step(struct table *table, const struct history *history,
                     const struct course *course, guint level) {
    const struct view *view = course_entry(course, 0)->view;
    const struct metric *metric = view->metric;
    const double before = course_level(course, level - 1)->value;
    const double after = course_level(course, level)->value;
    const bool is_worse = course_loss(course, before, after) > 0;
    table_add_text(table, view->section->experiment->name);
    table_add_text(table, course->title);
    table_add_text(table, metric->name);
    table_add_text(table, g_str_equal(metric->name, METRIC_TIME) ? NULL : metric->name);
    table_add_text(table, level_name(history, course, course_level(course, level)));
    table_add(table, cell_quantity(before, metric->unit));
    table_add(table, cell_quantity(after, metric->unit));
    table_add(table, before > 0 ? cell_real(after / before) : EMPTY_CELL);
    table_add_text(table, verdict_name(is_worse ? VERDICT_SLOWER : VERDICT_FASTER));
}

/* Machines always get the metric's name, and people only if it is not the time. */
struct table *history_table(const struct history *history) {
    static const struct table_column columns[] = {{.name = "experiment", .heading = "experiment"},
                                                  {.name = "point", .heading = "point"},
                                                  {.name = "metric"},
                                                  {.heading = "metric"},
                                                  {.name = "label", .heading = "label"},
                                                  {.name = "before", .heading = "before"},
                                                  {.name = "after", .heading = "after"},
                                                  {.name = "ratio", .heading = "ratio"},
                                                  {.name = "verdict", .heading = "verdict"},
                                                  {0}};
    struct table *table =
        table_create("steps", "The steps. The label is the first after the step.");
    table_add_columns(table, columns);
    for (guint c = 0; c < history->courses->len; c++) {
        const struct course *course = history->courses->pdata[c];
        for (guint level = 1; level < course->levels->len; level++)
            add_step(table, history, course, level);
    }
    return table;
}

static void note_regression(GPtrArray *sentences, const struct history *history,
                            const struct course *course) {
    const struct view *view = course_entry(course, 0)->view;
    const struct level *best = &course->best, *last = &course->present;
    text_note(sentences, "Regression: %s%s%s has been at %s since %s, and was at %s from %s.",
              view->section->title, *course->title ? ", " : "", course->title,
              format_value(last->value, view->metric->unit).text, level_name(history, course, last),
              format_value(best->value, view->metric->unit).text,
              level_name(history, course, best));
}

GPtrArray *history_verdict(const struct history *history, double threshold) {
    GPtrArray *sentences = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < history->notes->len; i++)
        g_ptr_array_add(sentences, g_strdup(history->notes->pdata[i]));
    text_note(sentences, "%u point%s over %u run%s: %zu step%s.", history->courses->len,
              text_plural(history->courses->len), history->names->len,
              text_plural(history->names->len), history->steps, text_plural(history->steps));
    size_t named = 0;
    for (guint c = 0; c < history->courses->len; c++) {
        const struct course *course = history->courses->pdata[c];
        if (course->has_regressed && named++ < MOST_NAMED)
            note_regression(sentences, history, course);
    }
    if (named > MOST_NAMED)
        text_note(sentences, "%zu more have regressed.", named - MOST_NAMED);
    if (!history->judged)
        text_note(sentences, "Nothing was tested. For two runs, use `shoal compare`.");
    else if (!named)
        text_note(sentences, "No point is known to stand more than %g%% worse than at its best.",
                  100 * threshold);
    return sentences;
}
