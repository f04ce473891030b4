/* Rules on growth with size, and on the targets of --forecast. */
#include "analysis/findings/rules.h"
#include "analysis/study/axes.h"
#include "analysis/study/fits.h"
#include "analysis/study/predictions.h"
#include "common/format.h"
#include "common/text.h"

#include <math.h>

/* Adding 0 turns -0 into 0. */
static double hundredths(double value) {
    return round(100 * value) / 100 + 0.0;
}

static void append_exponent(GString *text, struct estimate exponent) {
    g_string_append_printf(text, "%.2f (%.2f to %.2f)", hundredths(exponent.median),
                           hundredths(exponent.low), hundredths(exponent.high));
}

/* One exponent describes one term alone. Beside a constant or a knee it would mislead. */
static void append_growth(GString *text, const struct fit *fit, const struct growth *growth) {
    const char *title = metric_title(fit->metric), *size = key_short_name(fit->along[0]);
    g_autofree char *law = fit_law_text(fit), *order = growth_text(growth);
    const bool grows = growth->leading.power > 0 || growth->leading.logs;
    if (fit->forecast->rate || !grows) {
        g_string_append_printf(text, "the likeliest law of its %s is %s", title, law);
    } else if (fit->forecast->best.count == 1 && fit->forecast->knee.after == 0) {
        g_string_append_printf(text, "%s grows with %s to the power ", title, size);
        append_exponent(text, growth->exponent);
        g_string_append_printf(text, "; %s %s",
                               growth->is_clear ? "the law that fits is" : "the data", order);
    } else {
        g_string_append_printf(text, "the likeliest law of its %s is %s; with n for %s, %s %s",
                               title, law, size,
                               growth->is_clear ? "the term that leads is" : "the data", order);
    }
}

static void append_nearest(GString *text, const struct fit *fit, const struct growth *growth) {
    const struct nearest *nearest = &growth->nearest;
    const char *title = metric_title(fit->metric), *size = key_short_name(fit->along[0]);
    g_autofree char *law = factor_text(nearest->law, "n");
    g_string_append_printf(text, "%s grows with %s to the power ", title, size);
    append_exponent(text, growth->exponent);
    g_string_append_printf(text,
                           ", and the nearest simple law is %s. It misses most at %s=%s, where the "
                           "%s is %s times the law's",
                           law, size, entry_key(nearest->furthest, fit->along[0]), title,
                           format_number(nearest->ratio).text);
}

static char *growth_sentence(const struct fit *fit, const struct growth growth) {
    const char *size = key_short_name(fit->along[0]);
    g_autofree char *knee = fit_knee_text(fit);
    GString *text = g_string_new(NULL);
    const bool level =
        growth.exponent.low <= 0 && growth.exponent.high >= 0 && fabs(growth.exponent.median) < 0.1;
    if (!knee && !fit->forecast->rate && (level || growth.exponent.high < 0)) {
        g_string_printf(text, "%s %s with %s: the exponent is ", metric_title(fit->metric),
                        level ? "shows no clear growth" : "falls", size);
        append_exponent(text, growth.exponent);
    } else if (growth.trails_work) {
        g_string_printf(text, "%s grows with %s to the power ", metric_title(fit->metric), size);
        append_exponent(text, growth.exponent);
        g_string_append_printf(text,
                               ", and the work to the power %.2f; the rate is still rising, so "
                               "these sizes show no law",
                               growth.work_power);
    } else if (growth_is_rough(&growth, fit)) {
        append_nearest(text, fit, &growth);
    } else if (!fit_is_sound(fit)) {
        g_autofree char *objection = fit_objection(fit, fit->forecast->verdict);
        g_string_printf(text, "no law of growth with %s can be named: %s", size, objection);
    } else {
        if (knee)
            g_string_printf(text, "%s. After that, ", knee);
        append_growth(text, fit, &growth);
    }
    return g_string_free(text, false);
}

void find_growth(struct inquiry *inquiry) {
    const struct view *view = inquiry->view;
    const char *size = view_size_key(view);
    g_autoptr(GPtrArray) all = view_series_along(view, size);
    guint long_ones = 0;
    for (guint i = 0; i < all->len; i++) {
        const GPtrArray *series = all->pdata[i];
        if (series->len < FORECAST_FEWEST || ++long_ones > MOST_STATEMENTS ||
            !series_fit(series, size)->forecast->draws)
            continue;
        g_autofree char *name = series_name(series, size);
        const struct fit *fit = series_fit(series, size);
        const struct growth growth = fit_growth(fit, series);
        g_autofree char *text = growth_sentence(fit, growth);
        state(inquiry,
              (struct grounds){series, .chart = view_subject(view), size,
                               .minor = !fit_is_sound(fit) && !growth.nearest.furthest},
              "For %s, %s.", name, text);
    }
    if (long_ones > MOST_STATEMENTS)
        state(inquiry, (struct grounds){.minor = true}, "The table of growth has %u more series.",
              long_ones - MOST_STATEMENTS);
    if (size && !long_ones && !view->is_table)
        state(inquiry, (struct grounds){.minor = true},
              "There are too few sizes to fit a law of growth: that takes four.");
}

static void state_forecast(struct inquiry *inquiry, const struct prediction *prediction) {
    const struct metric *metric = inquiry->view->metric;
    const struct estimate hours = prediction->core_hours;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s%s%sthe %s at %s is forecast as %s (%s).",
                    *prediction->name ? "For " : "", prediction->name,
                    *prediction->name ? ", " : "", metric_title(metric), prediction->place,
                    format_value(prediction->value.median, metric->unit).text,
                    format_interval(prediction->value, metric->unit).text);
    text->str[0] = g_ascii_toupper(text->str[0]);
    if (!isnan(hours.median))
        g_string_append_printf(text, " One such run would cost %s %s (%s to %s).",
                               format_number(hours.median).text,
                               section_hours_name(inquiry->section), format_number(hours.low).text,
                               format_number(hours.high).text);
    if (prediction->next)
        g_string_append_printf(text,
                               " Measuring %s next would narrow the interval most, by about %s.",
                               prediction->next, format_percent(prediction->narrowing).text);
    state(inquiry, (struct grounds){prediction->series, .chart = "forecast"}, "%s", text->str);
}

/* Of each series, the largest target that has a forecast. */
void find_forecasts(struct inquiry *inquiry) {
    const GPtrArray *all = inquiry->section->predictions;
    const struct prediction *largest = NULL, *declined = NULL;
    guint said = 0, missing = 0;
    for (guint i = 0; i < all->len; i++) {
        const struct prediction *each = all->pdata[i],
                                *next = i + 1 < all->len ? all->pdata[i + 1] : NULL;
        if (isnan(each->value.median)) {
            missing++;
            declined = each;
        }
        largest = each->fit ? each : largest;
        if (largest && (!next || !g_str_equal(next->name, each->name)) && said++ < MOST_STATEMENTS)
            state_forecast(inquiry, g_steal_pointer(&largest));
    }
    if (declined)
        state(inquiry, (struct grounds){.minor = said > 0},
              "%u of %u target%s %s no forecast. For %s%s%s, %s.", missing, all->len,
              text_plural(all->len), missing == 1 ? "has" : "have", declined->name,
              *declined->name ? " at " : "", declined->place, declined->note);
}
