/* Rules on the efficiencies that were measured, whether or not a law describes them. */
#include "analysis/findings/findings.h"
#include "analysis/study/axes.h"
#include "analysis/study/fits.h"
#include "analysis/study/speedup.h"
#include "common/format.h"

#include <math.h>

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

/* ---- Efficiencies that call for a word of their own ---- */

/* A loss of this much efficiency is a fall, and one above this is more than noise or rounding. */
static const double LEAST_FALL = 0.25, SUPERLINEAR = 1.1;

/* "53% on 64 cores" */
static void say_efficiency(struct finder *finder, const char *name, const struct entry *entry) {
    finding_say(finder, "%s on %.0f %s", format_percent(entry->efficiency.median).text,
                entry->cores, processors_word(entry->section, entry->cores));
    finding_figure(finder, name, cell_estimate(CELL_SHARE, entry->efficiency, NULL));
}

/* The series along the processors whose efficiencies mean what they say. */
static GPtrArray *efficiency_series(const struct finder *finder) {
    return view_series_along(finder->view,
                             view_may_be_weak(finder->view) ? NULL : finder->section->processors);
}

/* How many times as efficient the first is as the second. */
static struct estimate efficiency_gain(const struct entry *entry, const struct entry *other,
                                       size_t comparisons) {
    const struct estimate gain = entry_gain(entry, other, comparisons);
    return estimate_times(gain, entry->efficiency.median / other->efficiency.median / gain.median);
}

struct fall {
    const GPtrArray *series;
    const struct entry *from, *to; /* NULL if there is none */
    double size;
};

/* The largest clear one over so many steps. To come down from above 100% is no fall. */
static struct fall largest_fall(const GPtrArray *series, guint steps) {
    struct fall fall = {series, .size = LEAST_FALL};
    for (guint i = 0; i + 1 < series->len; i++) {
        const struct entry *from = series->pdata[i],
                           *to = series->pdata[MIN(i + steps, series->len - 1)];
        const double size = fmin(from->efficiency.median, 1) - to->efficiency.median;
        if (size > fall.size && !entry_has_uneven_work(from) && !entry_has_uneven_work(to) &&
            gain_is_clear(efficiency_gain(from, to, series->len)))
            fall = (struct fall){series, from, to, size};
    }
    return fall;
}

static int larger_first(const void *left, const void *right) {
    const struct fall *a = left, *b = right;
    return (a->size < b->size) - (a->size > b->size);
}

/* The shortest stretch says best where a series goes wrong. With two points there is no choice,
 * and other findings give the last efficiency. */
void find_falls(struct finder *finder) {
    const char *along = finder->section->processors;
    g_autoptr(GPtrArray) all = efficiency_series(finder);
    g_autoptr(GArray) falls = g_array_new(false, false, sizeof(struct fall));
    for (guint i = 0; i < all->len; i++) {
        const GPtrArray *series = all->pdata[i];
        struct fall fall = {0};
        for (guint steps = 1; !fall.from && series->len > 2 && steps < 2 * series->len; steps *= 2)
            fall = largest_fall(series, steps);
        if (fall.from)
            g_array_append_val(falls, fall);
    }
    g_array_sort(falls, larger_first);
    for (guint i = 0; i < MIN(falls->len, MOST_FINDINGS_OF_RULE); i++) {
        const struct fall *fall = &g_array_index(falls, struct fall, i);
        const struct ratio ratio = entry_cost_ratio(fall->from, fall->to, 1);
        finding_say_series(finder, fall->series, along);
        finding_say(finder, "efficiency falls from ");
        say_efficiency(finder, "from", fall->from);
        finding_say(finder, " to ");
        say_efficiency(finder, "to", fall->to);
        const struct entry *last = entries_last(fall->series);
        if (last != fall->to && !isnan(last->efficiency.median) && !entry_has_uneven_work(last)) {
            finding_say(finder, ", and ends at ");
            say_efficiency(finder, "last", last);
        }
        finding_say(finder, ".");
        finding_end(finder,
                    (struct support){fall->to, fall->from, .chart = "efficiency", .along = along,
                                     .lacks_interval = isnan(ratio.value.low),
                                     .is_paired = ratio.is_paired});
    }
}

/* Only the highest, since the others mostly have the same base and the same cause. */
void find_superlinear(struct finder *finder) {
    g_autoptr(GPtrArray) all = efficiency_series(finder);
    const GPtrArray *series = NULL;
    const struct entry *highest = NULL;
    for (guint s = 0; s < all->len; s++) {
        const GPtrArray *each = all->pdata[s];
        for (guint i = 0; i < each->len; i++) {
            const struct entry *entry = each->pdata[i];
            if (entry->efficiency.median > (highest ? highest->efficiency.median : SUPERLINEAR) &&
                !(entry->efficiency.low <= 1) && entry->cores > entry->base_cores &&
                !entry_has_uneven_work(entry)) {
                highest = entry;
                series = each;
            }
        }
    }
    if (!highest)
        return;
    const struct entry *first = entries_first(series);
    finding_say_series(finder, series, finder->section->processors);
    finding_say(finder, "efficiency is ");
    say_efficiency(finder, "efficiency", highest);
    finding_say(finder, ", which more %s alone cannot give. ", processors_word(finder->section, 2));
    if (first != highest && first->efficiency.median > SUPERLINEAR) {
        finding_say(finder, "The base is a slower method, since efficiency is already ");
        say_efficiency(finder, "first", first);
        finding_say(finder, ".");
    } else {
        finding_say(finder, "%s, which makes every speed-up over it look better.",
                    finder->section->weak
                        ? "The base may be unusually slow, or do more work for its size"
                        : "The base may be slow because its data do not fit in cache or memory");
    }
    finding_end(finder, (struct support){highest, highest->base, .chart = "efficiency",
                                         .along = finder->section->processors,
                                         .lacks_interval = isnan(highest->efficiency.low),
                                         .is_paired = highest->is_paired});
}
