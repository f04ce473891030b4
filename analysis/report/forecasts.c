/* The tables of laws and forecasts, and forecast.csv. */
#include "analysis/report/forecasts.h"

#include "analysis/document/format.h"
#include "analysis/forecast/explain.h"
#include "analysis/forecast/growth.h"
#include "analysis/forecast/limits.h"
#include "analysis/forecast/predictions.h"
#include "analysis/report/tables.h"
#include "analysis/study/axes.h"
#include "common/csv.h"
#include "common/statistics/scaling.h"

#include <math.h>

/* The parameters of a law that is further off than this mean nothing. */
static const double POOR_MISFIT = 0.1;

static bool has_room(const struct table *table) {
    return table_rows(table) <= MOST_TABLE_ROWS;
}

static void add_classic_laws(struct table *table, const GPtrArray *series, bool is_usl) {
    g_autofree double *cores = g_new(double, series->len), *costs = g_new(double, series->len);
    for (guint i = 0; i < series->len; i++) {
        cores[i] = ((const struct entry *)series->pdata[i])->cores;
        costs[i] = entry_cost(series->pdata[i]);
    }
    const struct scaling_fit fit = scaling_fit(cores, costs, series->len);
    table_add(table,
              format_percent(fit.amdahl.misfit < POOR_MISFIT ? fit.amdahl.serial : NAN).text);
    table_add(table, format_percent(fit.amdahl.misfit).text);
    table_add(table, format_percent(is_usl ? fit.usl.serial : NAN).text);
    table_add(table, format_number(is_usl ? fit.usl.coherence : NAN).text);
    table_add(table, format_percent(fit.usl.misfit).text);
}

static void add_scaling(struct table *table, const GPtrArray *series, const struct fit *fit) {
    static const char *const names[] = {"Amdahl", "Amdahl", "USL", "another law"};
    const struct limits limits = fit_is_sound(fit) ? fit_limits(fit) : (struct limits){0};
    add_classic_laws(table, series, limits.law == SCALING_USL);
    table_add(table,
              limit_is_known(limits.half_at) ? format_whole(limits.half_at.median).text : "");
    table_add(table,
              limit_is_known(limits.best_at) ? format_whole(limits.best_at.median).text : "");
    table_add(table, fit_is_sound(fit) ? names[limits.law] : "poor fit");
}

struct table *scaling_table(const struct view *view) {
    const char *processors = view->section->processors;
    g_autoptr(GPtrArray) keys = shown_keys(view, processors);
    g_autoptr(GPtrArray) all = view_series_along(view, view->section->weak ? NULL : processors);
    struct table *table =
        table_begin(view, "scaling",
                    "Amdahl's law and the Universal Scalability Law (USL), fitted to each series. "
                    "The misfit is "
                    "the typical distance of the points from the law. The core counts and the "
                    "verdict come from "
                    "all the laws that fit. A law that does not fit has no parameters here.",
                    keys, all->len);
    table_add_headers(table, (const char *[]){"Amdahl serial fraction", "Amdahl misfit",
                                              "USL contention", "USL coherence", "USL misfit",
                                              "50% efficient at", "fastest at", "verdict", NULL});
    for (guint i = 0; i < all->len && has_room(table); i++) {
        const struct fit *fit = series_fit(all->pdata[i], processors);
        if (!fit->forecast->draws)
            continue;
        add_choices(table, fit->first, keys);
        add_scaling(table, all->pdata[i], fit);
    }
    return table;
}

struct table *growth_table(const struct view *view) {
    const char *size = view_size_key(view);
    g_autoptr(GPtrArray) keys = shown_keys(view, size), all = view_series_along(view, size);
    g_autofree char *caption = g_strdup_printf(
        "how %s grows with n = %s. The exponent is the slope on logarithmic axes, over all sizes. "
        "The law is the term that leads at the largest%s, or else the nearest over all sizes.",
        metric_title(view->metric), size ? key_short_name(size) : "",
        view->metric->better == BETTER_HIGHER ? ", in the inverse" : "");
    struct table *table = table_begin(view, "growth", caption, keys, all->len);
    table_add_headers(table,
                      (const char *[]){"sizes", "exponent", "95% interval", "law", "misfit", NULL});
    for (guint i = 0; i < all->len && has_room(table); i++) {
        const GPtrArray *series = all->pdata[i];
        const struct fit *fit = series_fit(series, size);
        if (!fit->forecast->draws)
            continue;
        const struct growth growth = fit_growth(fit, series);
        g_autofree char *law = growth_text(&growth);
        add_choices(table, fit->first, keys);
        table_add(table, number_count(series->len).text);
        table_add_printf(table, "%.2f", growth.exponent.median);
        table_add_printf(table, "%.2f to %.2f", growth.exponent.low, growth.exponent.high);
        g_autofree char *nearest = factor_text(growth.nearest.law, "n");
        const bool is_rough = growth_is_rough(&growth, fit);
        if (is_rough)
            table_add_printf(table, "nearest: %s", nearest);
        else
            table_add(table, fit_is_sound(fit) ? law : "poor fit");
        table_add(table,
                  format_percent(is_rough ? growth.nearest.scatter : fit->forecast->scatter).text);
    }
    return table;
}

static void add_law(struct table *table, const struct fit *fit) {
    const struct forecast_check *check = &fit->forecast->held_back;
    g_autofree char *name = entry_title_but(fit->last, fit->along[0]);
    g_autofree char *law = fit_is_sound(fit) ? fit_law_text(fit) : NULL;
    g_autofree char *place =
        isnan(check->expected.median) ? NULL : fit_place_text(fit, check->point.keys);
    g_autofree char *note =
        fit_is_sound(fit) ? fit_knee_text(fit) : fit_objection(fit, fit->forecast->verdict);
    table_add(table, name);
    table_add(table, law);
    table_add(table, place);
    table_add(table, format_value(check->expected.median, fit->metric->unit).text);
    table_add(table, format_value(place ? check->point.value : NAN, fit->metric->unit).text);
    table_add(table, note);
}

struct table *laws_table(const struct view *view) {
    const char *const keys[] = {view->section->processors, view_size_key(view)};
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    g_autofree char *caption = g_strdup_printf(
        "the likeliest law for each series' %s%s%s. As a check, the largest point is held back and "
        "forecast from the others.",
        metric_title(view->metric), *view->metric->unit ? " in " : "", view->metric->unit);
    struct table *table = table_begin(view, "laws", caption, none, 0);
    table_add_headers(table, (const char *[]){"series", "law", "held back", "forecast", "measured",
                                              "note", NULL});
    for (size_t k = 0; k < G_N_ELEMENTS(keys); k++) {
        g_autoptr(GPtrArray) all = view_series_along(view, keys[k]);
        for (guint i = 0; i < MIN(all->len, MOST_TABLE_ROWS); i++)
            if (series_fit(all->pdata[i], keys[k])->forecast->draws)
                add_law(table, series_fit(all->pdata[i], keys[k]));
    }
    return table;
}

struct table *forecast_table(const struct section *section, bool brief) {
    const struct metric *metric = section->objective->metric;
    const GPtrArray *all = section->predictions;
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    g_autofree char *caption = g_strdup_printf(
        "forecasts of the %s. forecast.csv has %sthe laws and notes.", metric_title(metric),
        all->len > MOST_SHOWN_PREDICTIONS ? "the further rows, " : "");
    struct table *table = table_begin(section->objective, "forecast", caption, none, 0);
    table_add_headers(table,
                      (const char *[]){"series", "target", "forecast", "95% interval",
                                       section_hours_name(section), "measure next", "note", NULL});
    for (guint i = 0; i < MIN(all->len, MOST_SHOWN_PREDICTIONS); i++) {
        const struct prediction *prediction = all->pdata[i];
        table_add(table, prediction->name);
        table_add(table, prediction->place);
        table_add(table, isnan(prediction->value.median)
                             ? "none"
                             : format_value(prediction->value.median, metric->unit).text);
        table_add(table, format_interval(prediction->value, metric->unit).text);
        table_add(table, format_number(prediction->core_hours.median).text);
        table_add(table, brief ? NULL : prediction->next);
        table_add(table, brief && !isnan(prediction->value.median) ? NULL : prediction->note);
    }
    return table;
}

static const char *const results[] = {"metric", "median", "low", "high", "model", "note", NULL};

/* In `names`, each key that any prediction has. */
static void add_csv_header(GString *out, const struct study *study, struct record *names) {
    for (guint s = 0; s < study->sections->len; s++) {
        const GPtrArray *all = ((const struct section *)study->sections->pdata[s])->predictions;
        for (guint i = 0; i < all->len; i++)
            record_merge(names, ((const struct prediction *)all->pdata[i])->keys);
    }
    csv_add(out, "experiment");
    for (size_t k = 0; k < record_size(names); k++) {
        const char *name = record_name_at(names, k);
        const char *plain = is_coordinate(name) ? key_short_name(name) : name;
        const bool clash =
            g_strv_contains(results, plain) || (plain != name && record_get(names, plain));
        g_autofree char *header =
            g_strconcat(clash && plain == name ? "param." : "", clash ? name : plain, NULL);
        csv_add_guarded(out, header);
    }
    for (const char *const *name = results; *name; name++)
        csv_add(out, *name);
    csv_end_row(out);
}

GString *forecast_to_csv(const struct study *study) {
    GString *out = g_string_new(NULL);
    g_autoptr(Record) names = record_create();
    add_csv_header(out, study, names);
    for (guint s = 0; s < study->sections->len; s++) {
        const struct section *section = study->sections->pdata[s];
        for (guint i = 0; i < section->predictions->len; i++) {
            const struct prediction *prediction = section->predictions->pdata[i];
            csv_add_guarded(out, section->experiment->name);
            for (size_t k = 0; k < record_size(names); k++)
                csv_add_guarded(out, record_get(prediction->keys, record_name_at(names, k)));
            csv_add_guarded(out, section->objective->metric->name);
            csv_add_real(out, prediction->value.median);
            csv_add_real(out, prediction->value.low);
            csv_add_real(out, prediction->value.high);
            csv_add_guarded(out, prediction->model);
            csv_add_guarded(out, prediction->note);
            csv_end_row(out);
        }
    }
    return out;
}
