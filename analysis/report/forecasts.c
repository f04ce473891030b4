/* The tables of what was not measured. */
#include "analysis/report/forecasts.h"

#include "analysis/study/predictions.h"

#include <math.h>

static struct table *forecast_table(const struct section *section, bool brief) {
    const struct metric *metric = section->objective->metric;
    const GPtrArray *all = section->predictions;
    g_autofree char *name = g_strconcat(section->slug, "-forecast", NULL);
    g_autofree char *caption = g_strdup_printf(
        "%s: forecasts of the %s. forecast.csv has %sthe laws and notes.", section->title,
        metric_title(metric), all->len > MOST_SHOWN_PREDICTIONS ? "the further rows, " : "");
    struct table *table = table_create(name, caption);
    table->keys = 1;
    table_add_columns(table, (const struct table_column[]){
                                 {.heading = "series"},
                                 {.heading = "target"},
                                 {.heading = "forecast", .interval_heading = "95% interval"},
                                 {.heading = section_hours_name(section)},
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
        table_add(table, cell_real(prediction->core_hours.median));
        table_add_text(table, brief ? NULL : prediction->next);
        table_add_text(table, brief && !isnan(prediction->value.median) ? NULL : prediction->note);
    }
    return table;
}

void add_forecast_tables(struct document *document, const struct section *section, bool brief) {
    document_add_table(document, forecast_table(section, brief));
}
