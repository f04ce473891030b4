/* Rules on what was not measured: the limits of scaling, and the targets of --forecast. */
#include "analysis/findings/findings.h"
#include "analysis/study/axes.h"
#include "analysis/study/predictions.h"
#include "common/format.h"

#include <math.h>

static void say_count(struct finder *finder, const char *name, struct estimate count,
                      const char *unit, const struct fit *fit) {
    finding_say(finder, " about %s%s%s", format_whole(count.median).text, unit ? " " : "",
                unit ? unit : "");
    if (count.median > fit->last->cores)
        finding_say(finder, ", which is beyond what was measured");
    if (round(count.high) > round(count.low))
        finding_say(finder, ". The interval is %s to %s", format_whole(count.low).text,
                    format_whole(count.high).text);
    finding_figure(finder, name, cell_estimate(CELL_WHOLE, count, NULL));
}

static void say_counts(struct finder *finder, const struct limits *limits, const struct fit *fit) {
    const char *unit = fit->along[0];
    const char *efficiency = limits->law == LAW_AMDAHL ? ", and efficiency" : ". Efficiency";
    if (limits->half_at.high == 0 && fit->laws->knee.after == 0) {
        finding_say(finder, "%s is below a half from the start", efficiency);
        finding_figure(finder, "never_half_efficient", cell_flag(true));
    } else if (limit_is_known(limits->half_at)) {
        finding_say(finder, "%s falls to a half at", efficiency);
        say_count(finder, "half_efficient_at", limits->half_at, unit, fit);
    } else if (limits->half_at.low > fit->last->cores && isfinite(limits->half_at.low)) {
        finding_say(finder, "%s stays above a half up to %s %s at least", efficiency,
                    format_whole(limits->half_at.low).text, unit);
        finding_figure(finder, "half_efficient_beyond",
                       cell_number(CELL_WHOLE, limits->half_at.low));
    }
    if (limit_is_known(limits->best_at) && limits->best_at.low > fit->laws->least[0]) {
        finding_say(finder, ". By this law, more %s stop paying at", unit);
        say_count(finder, "best_at", limits->best_at, NULL, fit);
    }
}

/* The cap is the inverse of the fraction, so one that may be near 0 supports none. */
static void say_cap(struct finder *finder, const struct limits *limits, const struct fit *fit) {
    const struct entry *base = fit->last->base ? fit->last->base : fit->first;
    if (!(limits->serial_fraction.low > limits->serial_fraction.median / 2))
        return;
    finding_say(finder, ": that caps the speed-up");
    if (base->cores > 1)
        finding_say(finder, " over %g %s", base->cores, fit->along[0]);
    finding_say(finder, " at %s", format_number(limits->most_speedup).text);
    finding_figure(finder, "most_speedup", cell_real(limits->most_speedup));
}

void finding_say_limits(struct finder *finder, const struct fit *fit) {
    const struct limits limits = fit_limits(fit);
    if (limits.law == LAW_AMDAHL)
        say_cap(finder, &limits, fit);
    say_counts(finder, &limits, fit);
}

/* ---- The targets of --forecast ---- */

static void state_forecast(struct finder *finder, const struct prediction *prediction) {
    const struct metric *metric = finder->view->metric;
    const struct estimate hours = prediction->core_hours;
    if (*prediction->name)
        finding_say(finder, "For %s, ", prediction->name);
    finding_say(finder, "%s %s at %s is forecast as %s (%s).", *prediction->name ? "the" : "The",
                metric_title(metric), prediction->place,
                format_value(prediction->value.median, metric->unit).text,
                format_interval(prediction->value, metric->unit).text);
    finding_figure_of(finder, prediction->place, "value",
                      cell_estimate(CELL_QUANTITY, prediction->value, metric->unit));
    finding_figure_of(finder, prediction->place, "hours", cell_estimate(CELL_REAL, hours, NULL));
    if (!isnan(hours.median))
        finding_say(finder, " One such run would cost %s %s (%s to %s).",
                    format_number(hours.median).text, section_hours_name(finder->section),
                    format_number(hours.low).text, format_number(hours.high).text);
    if (prediction->next) {
        finding_say(finder, " Measuring %s next would narrow the interval most, by about %s.",
                    prediction->next, format_percent(prediction->narrowing).text);
        finding_figure(finder, "next", cell_text(prediction->next));
        finding_figure(finder, "narrowing", cell_share(prediction->narrowing));
    }
    finding_end(finder, (struct support){entries_last(prediction->series),
                                         .entries = prediction->series, .chart = "forecast"});
}

/* Of each series, the largest target that has a forecast. */
void find_forecasts(struct finder *finder) {
    const GPtrArray *all = finder->section->predictions;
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
        if (largest && (!next || !g_str_equal(next->name, each->name)) &&
            said++ < MOST_FINDINGS_OF_RULE)
            state_forecast(finder, g_steal_pointer(&largest));
    }
    if (!declined)
        return;
    finding_say(finder, "%u of %u target%s %s no forecast. For %s%s%s, %s.", missing, all->len,
                text_plural(all->len), missing == 1 ? "has" : "have", declined->name,
                *declined->name ? " at " : "", declined->place, declined->note);
    finding_figure(finder, "declined", cell_count(missing));
    finding_end(finder, (struct support){.is_minor = said > 0});
}
