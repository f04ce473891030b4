/* Rules on what was not measured: the limits of scaling, and the targets of --forecast. */
#include "analysis/findings/findings.h"
#include "analysis/study/axes.h"
#include "analysis/study/limits.h"
#include "analysis/study/predictions.h"
#include "analysis/study/speedup.h"
#include "common/format.h"

#include <math.h>

/* ---- How far more processors will go ---- */

static void say_count(struct finder *finder, const char *name, const struct scaling_limits *limits,
                      struct estimate count) {
    g_autofree char *interval = limit_interval_text(limits, count);
    finding_say(finder, " at about %.0f %s (%s).", count.median,
                processors_word(finder->section, count.median), interval);
    finding_figure(finder, name, cell_count((uint64_t)count.median));
}

static void state_limits(struct finder *finder, const GPtrArray *series,
                         const struct scaling_limits *limits) {
    const struct section *section = finder->section;
    const struct entry *last = entries_last(series);
    finding_say_series(finder, series, section->processors);
    finding_say(finder, "the best speed-up on up to %.0f %s is forecast as %s", limits->reach,
                processors_word(section, 2), gain_text(limits->speedup).text);
    if (last->base_cores > 1)
        finding_say(finder, ", relative to %.0f %s", last->base_cores, processors_word(section, 2));
    finding_say(finder, ".");
    finding_figure(finder, "most_speedup", cell_estimate(CELL_REAL, limits->speedup, NULL));
    if (limit_is_stated(limits->half_at)) {
        finding_say(finder, " Efficiency falls to a half");
        say_count(finder, "half_efficient_at", limits, limits->half_at);
    }
    if (limit_is_stated(limits->best_at)) {
        finding_say(finder, " More %s stop paying", processors_word(section, 2));
        say_count(finder, "best_at", limits, limits->best_at);
    }
    finding_end(finder, (struct support){last, .entries = series});
}

void find_limits(struct finder *finder) {
    const char *key = view_may_be_weak(finder->view) ? NULL : finder->section->processors;
    g_autoptr(GPtrArray) all = view_series_along(finder->view, key);
    const GPtrArray *unsteady = NULL;
    struct scaling_limits limits;
    for (guint i = 0; i < all->len && finder->count < MOST_FINDINGS_OF_RULE; i++) {
        if (!g_ptr_array_find(finder->rivals, entries_last(all->pdata[i]), NULL))
            continue;
        if (series_limits(all->pdata[i], &limits))
            state_limits(finder, all->pdata[i], &limits);
        else if (limits.is_withheld && !unsteady)
            unsteady = all->pdata[i];
    }
    if (!unsteady)
        return;
    finding_say_series(finder, unsteady, key);
    finding_say(finder, "the limits of scaling are not forecast, since the last points follow no "
                        "steady trend.");
    finding_end(finder, (struct support){.is_minor = true});
}

/* ---- The targets of --forecast ---- */

static void state_forecast(struct finder *finder, const struct prediction *prediction) {
    const struct metric *metric = finder->view->metric;
    const struct estimate hours = prediction->hours;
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
        finding_say(finder, " One such %s would cost %s %s (%s to %s).",
                    entry_measurement(entries_last(prediction->series), METRIC_TIMED_STEPS) ? "step"
                                                                                            : "run",
                    format_number(hours.median).text, section_hours_name(finder->section),
                    format_number(hours.low).text, format_number(hours.high).text);
    if (prediction->next) {
        finding_say(finder, " To narrow the interval, measure %s next.", prediction->next);
        finding_figure(finder, "next", cell_text(prediction->next));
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
        largest = each->forecast ? each : largest;
        if (largest && (!next || !g_str_equal(next->name, each->name)) &&
            said++ < MOST_FINDINGS_OF_RULE)
            state_forecast(finder, g_steal_pointer(&largest));
    }
    if (!declined)
        return;
    finding_say(finder, "There is no forecast for %s%s%s: %s.", declined->name,
                *declined->name ? " at " : "", declined->place, declined->note);
    if (missing > 1)
        finding_say(finder, " In all, %u of the %u targets have none.", missing, all->len);
    finding_figure(finder, "declined", cell_count(missing));
    finding_end(finder, (struct support){.is_minor = said > 0});
}
