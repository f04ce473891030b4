/* Rules on series: what more processors bring, and how a cost grows with size. */
#include "analysis/findings/findings.h"
#include "analysis/study/axes.h"
#include "analysis/study/fits.h"
#include "analysis/study/speedup.h"
#include "common/format.h"

#include <math.h>

/* The only series of a nameless file would be called "timings". */
static void say_series(struct finder *finder, const GPtrArray *series, const char *along) {
    const struct section *section = finder->section;
    g_autofree char *name = entry_title_but(entries_last(series), along);
    const bool is_nameless = !*section->experiment->name && g_str_equal(name, section->title);
    finding_say(finder, "For %s, ", is_nameless ? "this series" : name);
}

static void say_knee(struct finder *finder, const struct fit *fit) {
    g_autofree char *knee = fit_knee_text(fit);
    if (!knee)
        return;
    finding_say(finder, "%s. After that, ", knee);
    finding_figure(finder, "knee_from", cell_real(fit->laws->knee.before));
    finding_figure(finder, "knee_to", cell_real(fit->laws->knee.after));
}

static void say_law(struct finder *finder, const struct fit *fit) {
    g_autofree char *law = fit_law_text(fit);
    finding_say(finder, "the likeliest law of its %s is %s", metric_title(fit->metric), law);
    finding_figure(finder, "law", cell_text(law));
}

static void say_objection(struct finder *finder, const struct fit *fit) {
    g_autofree char *objection = fit_objection(fit);
    finding_say(finder, ": %s", objection);
    finding_figure(finder, "objection", cell_text(objection));
}

static void end_series(struct finder *finder, const GPtrArray *series, const char *along,
                       bool is_minor) {
    finding_say(finder, ".");
    finding_end(finder, (struct support){entries_last(series), .entries = series,
                                         .chart = view_subject(finder->view), .along = along,
                                         .is_minor = is_minor});
}

/* ---- More processors ---- */

struct slowdown {
    const GPtrArray *series;
    const struct entry *best;
    struct estimate loss;
};

static int worse_first(const void *left, const void *right) {
    const struct slowdown *a = left, *b = right;
    return (a->loss.median < b->loss.median) - (a->loss.median > b->loss.median);
}

void find_slowdowns(struct finder *finder) {
    const char *unit = finder->section->weak ? NULL : finder->section->processors;
    g_autoptr(GPtrArray) all = view_series_along(finder->view, unit);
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
    const bool timed = view_is_time(finder->view);
    for (guint i = 0; i < MIN(found->len, MOST_FINDINGS_OF_RULE); i++) {
        const struct slowdown *each = &g_array_index(found, struct slowdown, i);
        const struct entry *last = entries_last(each->series);
        say_series(finder, each->series, unit);
        finding_say(finder,
                    "more %s make it %s: with %g it is %s as %s as with %g (%s against %s).",
                    processors_word(finder->section, 2), timed ? "slower" : "worse", last->cores,
                    gain_text(each->loss).text, timed ? "slow" : "bad", each->best->cores,
                    value_text(last).text, value_text(each->best).text);
        finding_figure(finder, "slowdown", cell_estimate(CELL_RATIO, each->loss, NULL));
        finding_end(finder,
                    (struct support){last, each->best, .chart = view_subject(finder->view),
                                     .along = unit, .lacks_interval = isnan(each->loss.low),
                                     .is_paired = entry_cost_ratio(each->best, last, 1).is_paired});
    }
}

/* Those of the finder's problem. */
static GPtrArray *rival_series(const struct finder *finder) {
    GPtrArray *all = view_series_along(finder->view, finder->section->processors);
    g_autoptr(GHashTable) rivals = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < finder->rivals->len; i++)
        g_hash_table_add(rivals, finder->rivals->pdata[i]);
    for (guint i = all->len; i-- > 0;)
        if (!g_hash_table_contains(rivals, entries_last(all->pdata[i])))
            g_ptr_array_remove_index(all, i);
    return all;
}

/* The entries have the same number of cores, and each has a base on fewer. */
static void state_efficiencies(struct finder *finder, const GPtrArray *entries) {
    const char *unit = finder->section->processors;
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free), used = g_ptr_array_new();
    struct support support = {entries_first(entries), .entries = used, .chart = "efficiency",
                              .along = unit, .is_paired = true};
    for (guint i = 0; i < entries->len; i++) {
        struct entry *entry = entries->pdata[i];
        const char *name = finder->method_keys->len > 1 ? method_name(finder, entry, unit) : NULL;
        text_note(parts, "%s%s%s", share_text(entry->efficiency).text, name ? " for " : "",
                  name ? name : "");
        finding_figure_of(finder, name, "efficiency",
                          cell_estimate(CELL_SHARE, entry->efficiency, NULL));
        g_ptr_array_add(used, entry);
        g_ptr_array_add(used, (struct entry *)entry->base);
        support.lacks_interval |= isnan(entry->efficiency.low);
        support.is_paired &= entry->is_paired;
    }
    g_autofree char *list = text_list(parts, MOST_FINDINGS_OF_RULE);
    finding_say(finder, "%s %s-scaling efficiency on %g %s is %s.", finder->where,
                finder->section->weak ? "weak" : "strong", entries_first(entries)->cores,
                processors_word(finder->section, entries_first(entries)->cores), list);
    finding_end(finder, support);
}

void find_unknown_scaling(struct finder *finder) {
    if (!view_may_be_weak(finder->view))
        return;
    finding_say(finder,
                "The data look like weak scaling, in which the problem grows with the %s, but the "
                "file does not say so. For an efficiency, add --weak or --strong.",
                processors_word(finder->section, 2));
    finding_end(finder, (struct support){0});
}

void find_uneven_work(struct finder *finder) {
    const char *unit = finder->section->processors;
    const struct entry *widest = NULL;
    for (guint i = 0; i < finder->view->measured->len; i++) {
        const struct entry *entry = finder->view->measured->pdata[i];
        if (entry_has_uneven_work(entry) && (!widest || entry->cores >= widest->cores))
            widest = entry;
    }
    if (!widest)
        return;
    const double share = entry_work_growth(widest) * widest->base_cores / widest->cores;
    const struct estimate rate = estimate_times(entry_gain(widest, widest->base, 1), share);
    finding_say(finder,
                "The work of a core is not level, as weak scaling needs: on %g %s it is %s that on "
                "%g. So the efficiency misleads. By its work, a core runs at %s of its rate on %g. "
                "The declared work must be that of the whole run, and grow in step with the cores.",
                widest->cores, processors_word(finder->section, widest->cores),
                format_factor(share).text, widest->base_cores, share_text(rate).text,
                widest->base_cores);
    finding_figure(finder, "work_per_core", cell_number(CELL_RATIO, share));
    finding_figure(finder, "rate_per_core", cell_estimate(CELL_SHARE, rate, NULL));
    finding_end(finder, (struct support){.chart = "efficiency", .along = unit});
}

void find_efficiencies(struct finder *finder) {
    const char *unit = finder->section->processors;
    if (!view_sweeps(finder->view, unit) || view_may_be_weak(finder->view))
        return;
    g_autoptr(GPtrArray) counts = entries_split_by(finder->rivals, unit);
    const GPtrArray *widest = counts->pdata[counts->len - 1];
    g_autoptr(GPtrArray) scaled = g_ptr_array_new();
    for (guint i = 0; i < widest->len; i++) {
        struct entry *entry = widest->pdata[i];
        if (entry->base && entry->cores > entry->base_cores && !isnan(entry->efficiency.median) &&
            !entry_has_uneven_work(entry))
            g_ptr_array_add(scaled, entry);
    }
    /* The finding on the best has its efficiency already. */
    const bool is_said = !finder->section->weak && scaled->len == 1 &&
                         scaled->pdata[0] == entries_best(finder->rivals, NULL);
    if (scaled->len && !is_said)
        state_efficiencies(finder, scaled);
}

/* A law's terms are not measured causes, so they get no names but Amdahl's own. */
static void say_scaling_law(struct finder *finder, const struct fit *fit) {
    const struct limits limits = fit_limits(fit);
    say_knee(finder, fit);
    if (limits.law == LAW_AMDAHL || limits.law == LAW_PERFECT)
        finding_figure(finder, "serial_fraction",
                       cell_estimate(CELL_SHARE, limits.serial_fraction, NULL));
    if (limits.law == LAW_AMDAHL)
        finding_say(finder, "Amdahl's law fits, with a serial fraction of %s",
                    share_text(limits.serial_fraction).text);
    else if (limits.law == LAW_PERFECT)
        finding_say(finder, "Amdahl's law finds no serial part up to %g %s: it is at most %s",
                    fit->last->cores, fit->along, format_percent(limits.serial_fraction.high).text);
    else
        say_law(finder, fit);
}

void find_scaling_laws(struct finder *finder) {
    if (view_may_be_weak(finder->view))
        return;
    const char *unit = finder->section->processors;
    g_autoptr(GPtrArray) all = rival_series(finder);
    guint said = 0, longest = 0;
    for (guint i = 0; i < all->len && said < MOST_FINDINGS_OF_RULE; i++) {
        const GPtrArray *series = all->pdata[i];
        const struct fit *fit = series_fit(series, unit);
        longest = MAX(longest, series->len);
        if (!fit->laws->draws)
            continue;
        say_series(finder, series, unit);
        if (fit_is_sound(fit)) {
            say_scaling_law(finder, fit);
        } else {
            finding_say(finder, "no law of scaling fits");
            say_objection(finder, fit);
        }
        end_series(finder, series, unit, !fit_is_sound(fit));
        said++;
    }
    if (!all->len || longest >= FIT_FEWEST)
        return;
    finding_say(finder,
                "There are too few %s counts to fit a law of scaling: that takes four, and the "
                "longest series has %u.",
                processors_word(finder->section, 1), longest);
    finding_figure(finder, "core_counts", cell_count(longest));
    finding_end(finder, (struct support){.is_minor = true});
}

/* ---- Larger problems ---- */

/* Adding 0 turns -0 into 0. */
static double hundredths(double value) {
    return round(100 * value) / 100 + 0.0;
}

/* " (exponent 1.93 to 2.08)" */
static void say_exponent(struct finder *finder, struct estimate exponent) {
    finding_say(finder, " (exponent %.2f", hundredths(exponent.low));
    if (hundredths(exponent.high) > hundredths(exponent.low))
        finding_say(finder, " to %.2f", hundredths(exponent.high));
    finding_say(finder, ")");
    finding_figure(finder, "exponent", cell_estimate(CELL_EXPONENT, exponent, NULL));
}

static void say_growth(struct finder *finder, const GPtrArray *series, const char *key,
                       const struct growth *growth) {
    const char *title = metric_title(finder->view->metric), *size = key_short_name(key);
    const struct estimate exponent = growth->exponent;
    const bool is_level = exponent.low <= 0 && exponent.high >= 0 && fabs(exponent.median) < 0.1;
    g_autofree char *law = growth_text(growth),
                    *exceptions = growth_exceptions(growth, finder->view, key);
    finding_say(finder, "the growth of %s with n = %s %s %s", title, size,
                growth->has_law ? "is" : "follows", law);
    finding_figure(finder, "order", cell_text(law));
    say_exponent(finder, exponent);
    if (*exceptions)
        finding_say(finder, ", apart from %s", exceptions);
    if (series_trails_work(series, key, growth)) {
        const double work = series_work_power(series, key);
        finding_say(finder, ". The work grows faster (exponent %.2f), so the rate is still rising",
                    work);
        finding_figure(finder, "work_exponent", cell_number(CELL_EXPONENT, work));
    } else if (!growth->has_law && (is_level || exponent.high < 0)) {
        finding_say(finder, ". It %s", is_level ? "may be constant" : "falls");
    }
}

void find_growth(struct finder *finder) {
    const char *size = view_size_key(finder->view);
    g_autoptr(GPtrArray) all = view_series_along(finder->view, size);
    guint long_ones = 0;
    for (guint i = 0; i < all->len; i++) {
        const GPtrArray *series = all->pdata[i];
        const struct growth growth = series_growth(series, size);
        if (isnan(growth.exponent.median) || ++long_ones > MOST_FINDINGS_OF_RULE)
            continue;
        say_series(finder, series, size);
        say_growth(finder, series, size, &growth);
        end_series(finder, series, size, growth.exponent.high - growth.exponent.low > 2);
    }
    if (long_ones > MOST_FINDINGS_OF_RULE)
        finding_say(finder, "The table of growth has %u more series.",
                    long_ones - MOST_FINDINGS_OF_RULE);
    else if (size && !long_ones && !finder->view->is_table)
        finding_say(finder, "There are too few sizes to fit a law of growth: that takes four.");
    else
        return;
    finding_figure(finder, "long_series", cell_count(long_ones));
    finding_end(finder, (struct support){.is_minor = true});
}
