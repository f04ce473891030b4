/* Rules on series: what more processors bring, and how a cost grows with size. */
#include "analysis/findings/findings.h"
#include "analysis/study/axes.h"
#include "analysis/study/fits.h"
#include "analysis/study/speedup.h"
#include "common/format.h"

#include <math.h>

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
    const char *unit = fit->metric->unit;
    finding_say(finder, "the %s is best described by %s",
                name_as_singular(metric_title(fit->metric)), law);
    if (*unit && !g_str_has_prefix(law, "a constant"))
        finding_say(finder, ", in %s", g_str_equal(unit, "s") ? "seconds" : unit);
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
    const struct entry *best, *worse; /* NULL if there is none */
    struct estimate loss;
};

static int worse_first(const void *left, const void *right) {
    const struct slowdown *a = left, *b = right;
    return (a->loss.median < b->loss.median) - (a->loss.median > b->loss.median);
}

/* The largest clear one, from any count to a higher one. */
static struct slowdown largest_slowdown(const GPtrArray *series, size_t comparisons) {
    struct slowdown most = {series, .loss.median = 1};
    const struct entry *best = entries_first(series);
    for (guint i = 1; i < series->len; i++) {
        const struct entry *entry = series->pdata[i];
        if (entry_beats(entry, best))
            best = entry;
        else if (entry_cost(entry) / entry_cost(best) > most.loss.median &&
                 gain_is_clear(entry_gain(best, entry, comparisons)))
            most = (struct slowdown){series, best, entry, entry_gain(best, entry, 1)};
    }
    return most;
}

void find_slowdowns(struct finder *finder) {
    const bool is_weak = finder->section->weak || view_may_be_weak(finder->view);
    const char *unit = is_weak ? NULL : finder->section->processors;
    g_autoptr(GPtrArray) all = view_series_along(finder->view, unit);
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(struct slowdown));
    for (guint i = 0; i < all->len; i++) {
        const GPtrArray *series = all->pdata[i];
        const struct slowdown slowdown = largest_slowdown(series, all->len * (series->len - 1));
        if (slowdown.worse)
            g_array_append_val(found, slowdown);
    }
    g_array_sort(found, worse_first);
    const bool timed = view_is_time(finder->view);
    for (guint i = 0; i < MIN(found->len, MOST_FINDINGS_OF_RULE); i++) {
        const struct slowdown *each = &g_array_index(found, struct slowdown, i);
        const struct entry *worse = each->worse;
        finding_say_series(finder, each->series, unit);
        finding_say(finder, "more %s %s it %s: with %.0f it is %s %s with %.0f (%s against %s).",
                    processors_word(finder->section, 2),
                    worse == entries_last(each->series) ? "make" : "can make",
                    timed ? "slower" : "worse", each->best->cores, gain_text(each->loss).text,
                    gain_words(finder->view), worse->cores, value_text(each->best).text,
                    value_text(worse).text);
        finding_figure(finder, "slowdown", cell_estimate(CELL_RATIO, each->loss, NULL));
        finding_figure(finder, "value", value_cell(worse));
        finding_end(finder, (struct support){worse, each->best, .chart = view_subject(finder->view),
                                             .along = unit, .lacks_interval = isnan(each->loss.low),
                                             .is_paired =
                                                 entry_cost_ratio(each->best, worse, 1).is_paired});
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

/* Efficiency may be lost in other ways: against a faster base, before a knee, or in the noise. */
static void say_small_fraction(struct finder *finder, const struct fit *fit, double most) {
    const struct entry *last = fit->last;
    finding_say(finder, "the serial fraction of Amdahl's law is too small to measure: at most %s",
                format_percent(most).text);
    if (!(last->efficiency.median < 0.9) || last->serial_fraction <= most)
        return;
    finding_say(finder, ". That does not explain why efficiency is only %s on %.0f %s",
                format_percent(last->efficiency.median).text, last->cores,
                processors_word(finder->section, last->cores));
    finding_figure(finder, "efficiency", cell_estimate(CELL_SHARE, last->efficiency, NULL));
}

/* A law's terms are not measured causes, so they get no names but Amdahl's own. */
static void say_scaling_law(struct finder *finder, const struct fit *fit) {
    const struct limits limits = fit_limits(fit);
    say_knee(finder, fit);
    if (limits.law == LAW_AMDAHL || limits.law == LAW_PERFECT)
        finding_figure(finder, "serial_fraction",
                       cell_estimate(CELL_SHARE, limits.serial_fraction, NULL));
    if (limits.law == LAW_AMDAHL)
        finding_say(finder, "Amdahl's law fits, with a serial fraction of %s of the time on one %s",
                    share_text(limits.serial_fraction).text, processors_word(finder->section, 1));
    else if (limits.law == LAW_PERFECT)
        say_small_fraction(finder, fit, limits.serial_fraction.high);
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
        finding_say_series(finder, series, unit);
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

static bool ends_on_highest_rate(const GPtrArray *series) {
    for (guint i = 0; i < series->len; i++)
        if (entry_rate(series->pdata[i]).median > entry_rate(entries_last(series)).median)
            return false;
    return true;
}

static void say_growth(struct finder *finder, const GPtrArray *series, const char *key,
                       const struct growth *growth) {
    const char *title = metric_title(finder->view->metric);
    const struct estimate exponent = growth->exponent;
    const bool is_level = exponent.low <= 0 && exponent.high >= 0 && fabs(exponent.median) < 0.1;
    g_autofree char *law = growth_text(growth),
                    *exceptions = growth_exceptions(growth, finder->view, key);
    finding_say(finder, "the growth of %s with %s %s %s", title, size_as_n(key),
                growth->has_law ? "is" : "follows", law);
    finding_figure(finder, "order", cell_text(law));
    say_exponent(finder, exponent);
    if (*exceptions)
        finding_say(finder, "%s %s",
                    growth->has_law ? ", apart from" : ". That exponent leaves out", exceptions);
    if (series_trails_work(series, key, growth) && ends_on_highest_rate(series)) {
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
    for (guint i = 0; i < all->len && long_ones < MOST_TABLE_ROWS; i++) {
        const GPtrArray *series = all->pdata[i];
        const struct growth growth = series_growth(series, size);
        if (isnan(growth.exponent.median) || ++long_ones > MOST_FINDINGS_OF_RULE)
            continue;
        finding_say_series(finder, series, size);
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
