/* Rules on what more processors bring. */
#include "analysis/findings/rules.h"
#include "analysis/study/axes.h"
#include "analysis/study/fits.h"
#include "common/format.h"
#include "common/text.h"

#include <math.h>

struct slowdown {
    const GPtrArray *series;
    const struct entry *best;
    struct estimate loss;
};

static int worse_first(const void *left, const void *right) {
    const struct slowdown *a = left, *b = right;
    return (a->loss.median < b->loss.median) - (a->loss.median > b->loss.median);
}

void find_slowdowns(struct inquiry *inquiry) {
    const char *unit = inquiry->section->weak ? NULL : inquiry->section->processors;
    g_autoptr(GPtrArray) all = view_series_along(inquiry->view, unit);
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(struct slowdown));
    for (guint i = 0; i < all->len; i++) {
        const GPtrArray *series = all->pdata[i];
        const struct entry *best = entries_best(series, NULL);
        const struct slowdown slowdown = {
            series, best, entry_gain(best, entries_last(series), all->len * (series->len - 1))};
        if (gain_is_clear(slowdown.loss))
            g_array_append_val(found, slowdown);
    }
    g_array_sort(found, worse_first);
    const bool timed = g_str_equal(inquiry->view->metric->name, METRIC_TIME);
    for (guint i = 0; i < MIN(found->len, MOST_STATEMENTS); i++) {
        const struct slowdown *each = &g_array_index(found, struct slowdown, i);
        const struct entry *last = entries_last(each->series);
        g_autofree char *name = series_name(each->series, unit);
        state(inquiry,
              (struct grounds){.pair = {each->best, last},
                               view_subject(inquiry->view),
                               unit,
                               isnan(each->loss.low),
                               .paired = entry_cost_ratio(each->best, last, 1).is_paired},
              "For %s, more %s make it %s: with %g it is %s as %s as with %g (%s against %s).",
              name, unit, timed ? "slower" : "worse", last->cores, gain_text(each->loss).text,
              timed ? "slow" : "bad", each->best->cores, value_text(last).text,
              value_text(each->best).text);
    }
}

/* Those of the inquiry's problem. */
static GPtrArray *rival_series(const struct inquiry *inquiry) {
    GPtrArray *all = view_series_along(inquiry->view, inquiry->section->processors);
    g_autoptr(GHashTable) rivals = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < inquiry->rivals->len; i++)
        g_hash_table_add(rivals, inquiry->rivals->pdata[i]);
    for (guint i = all->len; i-- > 0;)
        if (!g_hash_table_contains(rivals, entries_last(all->pdata[i])))
            g_ptr_array_remove_index(all, i);
    return all;
}

void find_efficiencies(struct inquiry *inquiry) {
    const char *unit = inquiry->section->processors;
    if (!view_sweeps(inquiry->view, unit))
        return;
    g_autoptr(GPtrArray) counts = entries_split_by(inquiry->rivals, unit);
    const GPtrArray *widest = counts->pdata[counts->len - 1];
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free), used = g_ptr_array_new();
    bool unsure = false, paired = true;
    for (guint i = 0; i < widest->len; i++) {
        struct entry *entry = widest->pdata[i];
        if (!entry->base || !(entry->cores > entry->base->cores) || isnan(entry->efficiency.median))
            continue;
        g_autofree char *name = method_name(inquiry, entry, unit);
        g_ptr_array_add(parts,
                        g_strconcat(share_text(entry->efficiency).text,
                                    inquiry->method_keys->len > 1 ? " for " : NULL, name, NULL));
        g_ptr_array_add(used, entry);
        g_ptr_array_add(used, (struct entry *)entry->base);
        unsure |= isnan(entry->efficiency.low);
        paired &= entry->is_paired;
    }
    const bool weak = inquiry->section->weak;
    if (!parts->len ||
        (!weak && used->len == 2 && used->pdata[0] == entries_best(inquiry->rivals, NULL)))
        return;
    g_autofree char *list = text_list(parts, MOST_STATEMENTS);
    state(inquiry, (struct grounds){used, .chart = "efficiency", unit, unsure, paired},
          "%s %s-scaling efficiency on %g %s is %s.", inquiry->where, weak ? "weak" : "strong",
          entries_first(widest)->cores, unit, list);
}

static void append_count(GString *text, struct estimate count, const char *unit,
                         const struct fit *fit) {
    g_string_append_printf(text, " about %s%s%s", format_whole(count.median).text, unit ? " " : "",
                           unit ? unit : "");
    if (count.median > fit->last->cores)
        g_string_append(text, ", which is beyond what was measured");
    if (round(count.high) > round(count.low))
        g_string_append_printf(text, ". The interval is %s to %s", format_whole(count.low).text,
                               format_whole(count.high).text);
}

static void append_limits(GString *text, const struct limits *limits, const struct fit *fit) {
    const char *unit = fit->along[0], *joint = limits->law == LAW_AMDAHL ? ", and e" : ". E";
    if (limits->half_at.high == 0 && fit->forecast->knee.after == 0) {
        g_string_append_printf(text, "%sfficiency is below a half from the start", joint);
    } else if (limit_is_known(limits->half_at)) {
        g_string_append_printf(text, "%sfficiency falls to a half at", joint);
        append_count(text, limits->half_at, unit, fit);
    } else if (limits->half_at.low > fit->last->cores && isfinite(limits->half_at.low)) {
        g_string_append_printf(text, "%sfficiency stays above a half up to %s %s at least", joint,
                               format_whole(limits->half_at.low).text, unit);
    }
    if (limit_is_known(limits->best_at) && limits->best_at.low > fit->forecast->least[0]) {
        g_string_append_printf(text, ". By this law, more %s stop paying at", unit);
        append_count(text, limits->best_at, NULL, fit);
    }
}

/* The cap is the inverse of the fraction, so one that may be near 0 supports none. */
static void append_amdahl(GString *text, const struct limits *limits, const struct fit *fit) {
    const struct entry *base = fit->last->base ? fit->last->base : fit->first;
    g_string_append_printf(text, "Amdahl's law fits, with a serial fraction of %s",
                           share_text(limits->serial_fraction).text);
    if (!(limits->serial_fraction.low > limits->serial_fraction.median / 2))
        return;
    g_string_append(text, ": that caps the speed-up");
    if (base->cores > 1)
        g_string_append_printf(text, " over %g %s", base->cores, fit->along[0]);
    g_string_append_printf(text, " at %s", format_number(limits->most_speedup).text);
}

/* A law's terms are not measured causes, so they get no names but Amdahl's own. */
static void append_law(GString *text, const struct fit *fit) {
    const struct limits limits = fit_limits(fit);
    g_autofree char *law = fit_law_text(fit), *knee = fit_knee_text(fit);
    if (knee)
        g_string_append_printf(text, "%s. After that, ", knee);
    if (limits.law == LAW_AMDAHL)
        append_amdahl(text, &limits, fit);
    else if (limits.law == LAW_PERFECT)
        g_string_append_printf(
            text, "Amdahl's law finds no serial part up to %g %s: it is at most %s",
            fit->last->cores, fit->along[0], format_percent(limits.serial_fraction.high).text);
    else
        g_string_append_printf(text, "the likeliest law of its %s is %s", metric_title(fit->metric),
                               law);
    if (!fit->first->section->weak)
        append_limits(text, &limits, fit);
}

void find_scaling_laws(struct inquiry *inquiry) {
    const char *unit = inquiry->section->processors;
    g_autoptr(GPtrArray) all = rival_series(inquiry);
    guint said = 0, longest = 0;
    for (guint i = 0; i < all->len && said < MOST_STATEMENTS; i++) {
        const GPtrArray *series = all->pdata[i];
        const struct fit *fit = series_fit(series, unit);
        longest = MAX(longest, series->len);
        if (!fit->forecast->draws)
            continue;
        g_autofree char *name = series_name(series, unit);
        g_autofree char *objection = fit_objection(fit, fit->forecast->verdict);
        g_autoptr(GString) text = g_string_new(NULL);
        if (fit_is_sound(fit))
            append_law(text, fit);
        else
            g_string_printf(text, "there is no forecast along %s: %s", unit, objection);
        state(inquiry,
              (struct grounds){series, .chart = view_subject(inquiry->view), unit,
                               .minor = !fit_is_sound(fit)},
              "For %s, %s.", name, text->str);
        said++;
    }
    if (all->len && longest < FORECAST_FEWEST)
        state(inquiry, (struct grounds){.minor = true},
              "There are too few core counts to fit a law of scaling: that takes four, and the "
              "longest series has %u.",
              longest);
}
