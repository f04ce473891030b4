/* The tables of what was not measured. */
#include "analysis/report/forecasts.h"

#include "analysis/study/axes.h"
#include "analysis/study/limits.h"
#include "analysis/study/predictions.h"
#include "analysis/study/speedup.h"

#include <math.h>

static struct table *forecast_table(const struct section *section, bool brief) {
    const struct metric *metric = section->objective->metric;
    const GPtrArray *all = section->predictions;
    g_autofree char *name = g_strconcat(section->slug, "-forecast", NULL);
    g_autofree char *caption = g_strdup_printf(
        "%s: forecasts of the %s. forecast.csv has %sthe formulas.", section->title,
        metric_title(metric), all->len > MOST_SHOWN_PREDICTIONS ? "the further rows, " : "");
    struct table *table = table_create(name, caption);
    table->keys = 1;
    table_add_columns(table, (const struct table_column[]){
                                 {.heading = "series"},
                                 {.heading = "target"},
                                 {.heading = "forecast", .interval_heading = "95% interval"},
                                 {.heading = section_hours_name(section),
                                  .interval_heading = brief ? NULL : "95% interval"},
                                 {.heading = "measure next"},
                                 {.heading = "note"},
                                 {0}});
    for (guint i = 0; i < MIN(all->len, MOST_SHOWN_PREDICTIONS); i++) {
        const struct prediction *prediction = all->pdata[i];
        table_add_text(table, prediction->name);
        table_add_text(table, prediction->place);
        table_add(table, isnan(prediction->value.median)
                             ? cell_text("none")
                             : cell_estimate(CELL_QUANTITY, prediction->value, metric->unit));
        table_add(table, cell_estimate(CELL_REAL, prediction->hours, NULL));
        table_add_text(table, brief ? NULL : prediction->next);
        table_add_text(table, brief && prediction->forecast ? NULL : prediction->note);
    }
    return table;
}

static void add_count(struct table *table, const struct scaling_limits *limits,
                      struct estimate count) {
    g_autofree char *interval = limit_is_stated(count) ? limit_interval_text(limits, count) : NULL;
    table_add(table, interval ? cell_count((uint64_t)count.median) : EMPTY_CELL);
    table_add_text(table, interval);
}

static struct table *limits_table(const struct section *section) {
    const struct view *view = section->objective;
    g_autoptr(GPtrArray) all =
        view_series_along(view, view_may_be_weak(view) ? NULL : section->processors);
    g_autoptr(GPtrArray) naming = view_swept_but(view, section->processors);
    g_autofree char *name = g_strconcat(section->slug, "-limits", NULL);
    g_autofree char *caption = g_strdup_printf(
        "%s: the limits of scaling, in %s. They are forecasts, and go up to %d times the most that "
        "were measured. A count is left out if it would lie beyond that, or was measured.",
        section->title, processors_word(section, 2), LIMITS_REACH);
    struct table *table = table_create(name, caption);
    table_add_columns(table, (const struct table_column[]){
                                 {.heading = "series"},
                                 {.heading = "up to"},
                                 {.heading = "best speed-up", .interval_heading = "95% interval"},
                                 {0}});
    table_add_headings(table, "50% efficient at", "95% interval", "fastest at", "95% interval",
                       NULL);
    for (guint i = 0; i < MIN(all->len, MOST_SHOWN_PREDICTIONS); i++) {
        struct scaling_limits limits;
        if (!series_limits(all->pdata[i], &limits))
            continue;
        g_autofree char *series = entry_name(entries_last(all->pdata[i]), naming);
        table_add_text(table, series);
        table_add(table, cell_count((uint64_t)limits.reach));
        table_add(table, cell_estimate(CELL_REAL, limits.speedup, NULL));
        add_count(table, &limits, limits.half_at);
        add_count(table, &limits, limits.best_at);
    }
    return table;
}

void add_forecast_tables(struct document *document, const struct section *section, bool brief) {
    if (!brief)
        document_add_table(document, limits_table(section));
    document_add_table(document, forecast_table(section, brief));
}
