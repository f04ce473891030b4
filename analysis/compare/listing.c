/* A comparison as a table for people and as CSV. */
#include "analysis/compare/listing.h"

#include "analysis/document/format.h"
#include "analysis/document/table.h"
#include "analysis/study/axes.h"
#include "common/csv.h"

#include <math.h>

/* NULL past the last. */
static const struct change *change_at(const struct changes *changes, guint index) {
    if (index < changes->pairs->len)
        return &g_array_index(changes->pairs, struct change, index);
    index -= changes->pairs->len;
    return index < changes->others->len ? &g_array_index(changes->others, struct change, index)
                                        : NULL;
}

static char *title_of(const struct change *change) {
    if (!change->after->at)
        return entry_title_but(change->new, NULL);
    g_autofree char *point = entry_name(change->new, change->new->view->swept);
    g_autofree char *row = coordinates_title(change->after->at);
    return g_strconcat(point, *point ? ", " : "", row, NULL);
}

char *changes_to_text(const struct changes *changes) {
    g_autoptr(Table) table = table_create("", "");
    table_add_headers(table, (const char *[]){"experiment", "point", "metric", "old", "new",
                                              "ratio", "interval", "verdict", "note", NULL});
    const struct change *change = NULL;
    bool only_times = true;
    for (guint i = 0; (change = change_at(changes, i)); i++)
        only_times &= g_str_equal(change->metric->name, METRIC_TIME);
    for (guint i = 0; (change = change_at(changes, i)); i++) {
        g_autofree char *title = title_of(change);
        const char *unit = change->metric->unit;
        table_add(table, change->new->section->experiment->name);
        table_add(table, title);
        table_add(table, only_times ? NULL : change->metric->name);
        table_add(table, format_value(measurement_estimate(change->before).median, unit).text);
        table_add(table, format_value(measurement_estimate(change->after).median, unit).text);
        if (isnan(change->ratio.median))
            table_add(table, NULL);
        else
            table_add_printf(table, "%.3f", change->ratio.median);
        if (isnan(change->ratio.low))
            table_add(table, NULL);
        else
            table_add_printf(table, "%.3f–%.3f", change->ratio.low, change->ratio.high);
        table_add(table, verdict_name(change->verdict));
        table_add(table, change->regression ? "regression" : NULL);
    }
    table_finish(table);
    return table_to_text(table);
}

void change_add_csv(GString *out, const struct change *change, const char *experiment,
                    const char *point) {
    csv_add_guarded(out, experiment);
    csv_add_guarded(out, point);
    csv_add_count(out, change->before->samples->len);
    csv_add_count(out, change->after->samples->len);
    csv_add_real(out, measurement_estimate(change->before).median);
    csv_add_real(out, measurement_estimate(change->after).median);
    csv_add_real(out, change->ratio.median);
    csv_add_real(out, change->ratio.low);
    csv_add_real(out, change->ratio.high);
    csv_add(out, verdict_name(change->verdict));
    csv_add(out, change->regression ? "yes" : "no");
    csv_add_guarded(out, change->metric->name);
    csv_end_row(out);
}

char *changes_to_csv(const struct changes *changes) {
    GString *out = g_string_new(CHANGES_CSV_HEADER);
    const struct change *change = NULL;
    for (guint i = 0; (change = change_at(changes, i)); i++) {
        g_autofree char *title = title_of(change);
        change_add_csv(out, change, change->new->section->experiment->name, title);
    }
    return g_string_free(out, false);
}
