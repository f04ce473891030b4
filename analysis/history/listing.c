/* The steps of a history as a table, as CSV and in sentences. */
#include "analysis/history/listing.h"

#include "analysis/document/format.h"
#include "common/csv.h"

#include <math.h>

enum { MOST_NAMED = 10 };

static const char *const headers[] = {"experiment", "point", "metric",  "label", "before",
                                      "after",      "ratio", "verdict", NULL};

struct step {
    const char *experiment, *point, *label, *verdict;
    const struct metric *metric;
    double before, after, ratio;
};

static GArray *list_steps(const struct history *history) {
    GArray *steps = g_array_new(false, false, sizeof(struct step));
    for (guint c = 0; c < history->courses->len; c++) {
        const struct course *course = history->courses->pdata[c];
        const struct view *view = course_entry(course, 0)->view;
        for (guint i = 1; i < course->levels->len; i++) {
            const double before = course_level(course, i - 1)->value,
                         after = course_level(course, i)->value;
            const bool is_worse = course_loss(course, before, after) > 0;
            const struct step step = {view->section->experiment->name,
                                      course->title,
                                      level_name(history, course, course_level(course, i)),
                                      verdict_name(is_worse ? VERDICT_SLOWER : VERDICT_FASTER),
                                      view->metric,
                                      before,
                                      after,
                                      before > 0 ? after / before : NAN};
            g_array_append_val(steps, step);
        }
    }
    return steps;
}

struct table *history_table(const struct history *history) {
    g_autoptr(GArray) steps = list_steps(history);
    struct table *table =
        table_create("steps", "The steps. The label is the first after the step.");
    table_add_headers(table, headers);
    for (guint i = 0; i < steps->len; i++) {
        const struct step *step = &g_array_index(steps, struct step, i);
        table_add(table, step->experiment);
        table_add(table, step->point);
        table_add(table, g_str_equal(step->metric->name, METRIC_TIME) ? NULL : step->metric->name);
        table_add(table, step->label);
        table_add(table, format_value(step->before, step->metric->unit).text);
        table_add(table, format_value(step->after, step->metric->unit).text);
        table_add(table, format_number(step->ratio).text);
        table_add(table, step->verdict);
    }
    return table;
}

char *history_to_text(const struct history *history) {
    g_autoptr(Table) table = history_table(history);
    table_finish(table);
    return history->steps ? table_to_text(table) : g_strdup("");
}

char *history_to_csv(const struct history *history) {
    g_autoptr(GArray) steps = list_steps(history);
    GString *out = g_string_new(NULL);
    for (const char *const *header = headers; *header; header++)
        csv_add(out, *header);
    csv_end_row(out);
    for (guint i = 0; i < steps->len; i++) {
        const struct step *step = &g_array_index(steps, struct step, i);
        csv_add_guarded(out, step->experiment);
        csv_add_guarded(out, step->point);
        csv_add_guarded(out, step->metric->name);
        csv_add_guarded(out, step->label);
        csv_add_real(out, step->before);
        csv_add_real(out, step->after);
        csv_add_real(out, step->ratio);
        csv_add(out, step->verdict);
        csv_end_row(out);
    }
    return g_string_free(out, false);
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
