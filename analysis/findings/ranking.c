/* Rules on which point is the best, and which stand out. */
#include "analysis/findings/findings.h"
#include "analysis/study/axes.h"
#include "analysis/study/hosts.h"
#include "analysis/study/outliers.h"
#include "analysis/study/outputs.h"
#include "analysis/study/speedup.h"
#include "analysis/study/timers.h"
#include "common/format.h"
#include "common/reading/repetitions.h"

#include <math.h>

enum { MOST_NAMED = 3, MOST_OUTLIERS = 10, FEWEST_ALIKE = 3 };

static const struct entry *entries_worst(const GPtrArray *entries) {
    const struct entry *worst = entries_first(entries);
    for (guint i = 1; i < entries->len; i++)
        if (entry_beats(worst, entries->pdata[i]))
            worst = entries->pdata[i];
    return worst;
}

static bool has_contest(const struct finder *finder) {
    return finder->rivals->len > 1 && !finder->section->weak && !view_may_be_weak(finder->view);
}

/* A reader who sees two intervals that do not meet must not be told of a tie. */
static bool lie_apart(const struct entry *a, const struct entry *b) {
    return a->value.high < b->value.low || b->value.high < a->value.low;
}

/* The rivals that the best does not clearly beat. */
static GPtrArray *close_rivals(const struct finder *finder, const struct entry *best) {
    GPtrArray *close = g_ptr_array_new();
    for (guint i = 0; i < finder->rivals->len; i++) {
        struct entry *rival = finder->rivals->pdata[i];
        const struct estimate gain = entry_gain(best, rival, finder->rivals->len - 1);
        if (rival != best && !entry_is_outrun(rival) && gain.median > 0 && !gain_is_clear(gain) &&
            !lie_apart(best, rival))
            g_ptr_array_add(close, rival);
    }
    return close;
}

static void say_value(struct finder *finder, const struct entry *best) {
    finding_say(finder, "%s, with %s", method_name(finder, best, NULL), value_text(best).text);
    finding_figure(finder, "value", value_cell(best));
    if (!best->base || best->base->point == best->point || !view_has_speedups(best->view))
        return;
    g_autofree char *base = entry_describe_base(best);
    finding_say(finder, ": a speed-up of %s over the base (%s)",
                format_number(best->speedup.median).text, base);
    finding_figure(finder, "speedup", cell_estimate(CELL_RATIO, best->speedup, NULL));
    if (best->cores > best->base_cores && !view_may_be_weak(best->view)) {
        finding_say(finder, ", at %s efficiency", format_percent(best->efficiency.median).text);
        finding_figure(finder, "efficiency", cell_estimate(CELL_SHARE, best->efficiency, NULL));
    }
}

/* Among speed-ups, the worst is mostly the base, which has been named. */
static void say_worst(struct finder *finder, const struct entry *best) {
    const struct entry *worst = entries_worst(finder->rivals);
    if (view_has_speedups(finder->view) || worst == entries_best(finder->rivals, best))
        return;
    const char *name = method_name(finder, worst, NULL);
    const struct estimate most = entry_gain(best, worst, 1);
    finding_say(finder, " The %s is %s, with %s", view_is_time(finder->view) ? "slowest" : "worst",
                name, value_text(worst).text);
    finding_figure_of(finder, name, "worst", value_cell(worst));
    if (view_is_time(finder->view) && most.median > 0) {
        finding_say(finder, ", or %s as long as the fastest", gain_text(most).text);
        finding_figure_of(finder, name, "gain_over_slowest", cell_estimate(CELL_RATIO, most, NULL));
    }
    finding_say(finder, ".");
}

static void state_tie(struct finder *finder, const struct entry *best, const GPtrArray *close) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    bool paired = true;
    for (guint i = 0; i < close->len; i++) {
        const char *rival = method_name(finder, close->pdata[i], NULL);
        text_note(names, strchr(rival, ',') ? "\"%s\"" : "%s", rival);
        paired &= entry_cost_ratio(best, close->pdata[i], 1).is_paired;
    }
    g_autofree char *list = text_list(names, MOST_NAMED);
    finding_say(finder, "not certain. In front is ");
    say_value(finder, best);
    finding_say(finder, ". It cannot be told from %s.", list);
    if (!g_ptr_array_find((GPtrArray *)close, entries_worst(finder->rivals), NULL))
        say_worst(finder, best);
    finding_figure(finder, "ties", cell_count(close->len));
    const size_t samples = entry_sample_count(best, best->view->metric->name);
    finding_end(finder, (struct support){best, .entries = close, .chart = view_subject(best->view),
                                         .is_paired = paired, .lacks_interval = samples < 2});
}

/* A point that a search left behind may have only two samples, so its interval says little. */
static void state_search(struct finder *finder, const struct entry *best, guint outrun) {
    say_value(finder, best);
    finding_say(finder, ". It has outrun %u other%s.", outrun, text_plural(outrun));
    finding_figure(finder, "outrun", cell_count(outrun));
    finding_end(finder, (struct support){best, .chart = view_subject(best->view)});
}

static void state_winner(struct finder *finder, const struct entry *best) {
    const struct view *view = finder->view;
    const struct entry *second = entries_best(finder->rivals, best);
    const struct estimate gain = entry_gain(best, second, 1);
    say_value(finder, best);
    if (gain.median > 0) {
        finding_say(finder, ". %s is %s %s the next, %s", view_is_time(view) ? "It" : "Its value",
                    gain_text(gain).text, gain_words(view), method_name(finder, second, NULL));
        finding_figure(finder, "gain", cell_estimate(CELL_RATIO, gain, NULL));
    }
    finding_say(finder, ".");
    say_worst(finder, best);
    finding_end(finder, (struct support){best, second, .chart = view_subject(view),
                                         .lacks_interval = isnan(gain.low),
                                         .is_paired = entry_cost_ratio(best, second, 1).is_paired});
}

void find_best(struct finder *finder) {
    if (!has_contest(finder))
        return;
    g_autoptr(GPtrArray) left = g_ptr_array_new();
    for (guint i = 0; i < finder->rivals->len; i++)
        if (!entry_is_outrun(finder->rivals->pdata[i]))
            g_ptr_array_add(left, finder->rivals->pdata[i]);
    const struct entry *best = entries_best(left->len ? left : finder->rivals, NULL);
    g_autoptr(GPtrArray) close = close_rivals(finder, best);
    if (view_is_time(finder->view))
        finding_say(finder, "%s fastest is ", finder->where);
    else
        finding_say(finder, "%s point with the %s %s is ", finder->where,
                    finder->view->metric->better == BETTER_HIGHER ? "highest" : "lowest",
                    metric_title(finder->view->metric));
    if (close->len)
        state_tie(finder, best, close);
    else if (left->len < finder->rivals->len)
        state_search(finder, best, finder->rivals->len - left->len);
    else
        state_winner(finder, best);
}

static void state_machines(struct finder *finder, const GPtrArray *bests, const char *unit) {
    const struct entry *best = entries_best(bests, NULL), *next = entries_best(bests, best);
    const struct estimate gain = entry_gain(best, next, bests->len - 1);
    g_autofree char *place = entry_place(best, unit);
    finding_say(
        finder, "%s best machine %s is %s%s, with %s. That is %s %s %s, with %s.", finder->where,
        place, gain_is_clear(gain) || lie_apart(best, next) ? "" : "not certain. In front is ",
        entry_key(best, KEY_NAME(machine)), value_text(best).text, gain_text(gain).text,
        gain_words(finder->view), entry_key(next, KEY_NAME(machine)), value_text(next).text);
    finding_figure(finder, "value", value_cell(best));
    finding_figure(finder, "gain", cell_estimate(CELL_RATIO, gain, NULL));
    finding_end(finder, (struct support){best, next, .chart = view_subject(finder->view),
                                         .lacks_interval = isnan(gain.low)});
}

/* Like with like: on the most processors that two machines have been measured with. */
void find_machines(struct finder *finder) {
    const char *unit = finder->section->processors;
    if (!view_sweeps(finder->view, KEY_NAME(machine)) || !view_sweeps(finder->view, unit))
        return;
    g_autoptr(GPtrArray) counts = entries_split_by(finder->rivals, unit);
    for (guint i = counts->len; i-- > 0;) {
        g_autoptr(GPtrArray) machines = entries_split_by(counts->pdata[i], KEY_NAME(machine));
        g_autoptr(GPtrArray) bests = g_ptr_array_new();
        for (guint m = 0; m < machines->len; m++) {
            const struct entry *best = entries_best(machines->pdata[m], NULL);
            if (entry_key(best, KEY_NAME(machine)) && best->value.median > 0 && best->cores > 0)
                g_ptr_array_add(bests, (struct entry *)best);
        }
        if (bests->len > 1) {
            state_machines(finder, bests, unit);
            return;
        }
    }
}

/* The entries of another view for the rivals' points. */
static GPtrArray *rivals_in(const struct finder *finder, const struct view *view) {
    g_autoptr(GHashTable) points = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < finder->rivals->len; i++)
        g_hash_table_add(points, (void *)((const struct entry *)finder->rivals->pdata[i])->point);
    GPtrArray *rivals = g_ptr_array_new();
    for (guint i = 0; i < view->measured->len; i++)
        if (g_hash_table_contains(points, ((const struct entry *)view->measured->pdata[i])->point))
            g_ptr_array_add(rivals, view->measured->pdata[i]);
    return rivals;
}

/* The entry of the other's point, if the first clearly beats it by an interval; else NULL. */
static const struct entry *beaten(const struct entry *best, const struct entry *other,
                                  const GPtrArray *rivals) {
    for (guint i = 0; i < rivals->len; i++) {
        const struct entry *entry = rivals->pdata[i];
        if (entry->point != other->point)
            continue;
        const struct estimate gain = entry_gain(best, entry, rivals->len - 1);
        return !isnan(gain.low) && gain_is_clear(gain) ? entry : NULL;
    }
    return NULL;
}

static void say_costs(struct finder *finder, const struct entry *time, const struct entry *energy) {
    const char *name = method_name(finder, time, NULL);
    finding_say(finder, "%s, with %s and %s", name, value_text(time).text, value_text(energy).text);
    finding_figure_of(finder, name, "time", value_cell(time));
    finding_figure_of(finder, name, "energy", value_cell(energy));
}

/* Each of the two must clearly beat the other by its own measure. */
void find_energy(struct finder *finder) {
    const struct view *view = NULL;
    for (guint v = 0; v < finder->section->views->len; v++) {
        const struct view *each = finder->section->views->pdata[v];
        view = g_str_equal(each->metric->name, METRIC_ENERGY) && !each->is_table ? each : view;
    }
    if (!view || !has_contest(finder))
        return;
    g_autoptr(GPtrArray) times = rivals_in(finder, finder->section->points);
    g_autoptr(GPtrArray) energies = rivals_in(finder, view);
    if (times->len < 2 || energies->len < 2)
        return;
    const struct entry *fastest = entries_best(times, NULL), *least = entries_best(energies, NULL);
    const struct entry *slower = beaten(fastest, least, times),
                       *more = beaten(least, fastest, energies);
    if (!slower || !more)
        return;
    finding_say(finder, "%s fastest run is not the one that uses least energy. The fastest is ",
                finder->where);
    say_costs(finder, fastest, more);
    finding_say(finder, ". The one with least energy is ");
    say_costs(finder, slower, least);
    finding_say(finder, ".");
    finding_end(finder, (struct support){slower, fastest, .chart = view_subject(view)});
}

static const struct entry *find_method(const struct finder *finder, const GPtrArray *entries,
                                       const struct entry *like) {
    g_autofree char *wanted = entry_name(like, finder->method_keys);
    for (guint i = 0; i < entries->len; i++) {
        g_autofree char *name = entry_name(entries->pdata[i], finder->method_keys);
        if (g_str_equal(name, wanted))
            return entries->pdata[i];
    }
    return NULL;
}

/* Whether the winner's method was measured among these, and clearly beat the loser's there. */
static bool beats_among(const struct finder *finder, const GPtrArray *entries,
                        const struct entry *winner, const struct entry *loser, size_t comparisons,
                        bool *unsure) {
    const struct entry *a = find_method(finder, entries, winner),
                       *b = find_method(finder, entries, loser);
    if (!a || !b || a == b)
        return false;
    const struct estimate gain = entry_gain(a, b, comparisons);
    *unsure |= gain_is_clear(gain) && isnan(gain.low);
    return gain_is_clear(gain);
}

/* `old` is the earlier leader, at the last size where it was clearly ahead. */
static void say_crossing(struct finder *finder, const struct entry *old, const struct entry *best,
                         const char *size) {
    const char *before = method_name(finder, old, NULL), *after = method_name(finder, best, NULL);
    finding_say(finder, "%s overtakes %s between %s=%s and %s=%s", after, before,
                key_short_name(size), entry_key(old, size), key_short_name(size),
                entry_key(best, size));
    finding_figure_of(finder, before, "leads_at", cell_real(entry_number(old, size)));
    finding_figure_of(finder, after, "value", value_cell(best));
    finding_figure_of(finder, after, "overtakes_at", cell_real(entry_number(best, size)));
}

/* The lead changes only where each of two methods clearly beats the other at some size. One that
 * was not measured at a size has not lost there. */
void find_crossings(struct finder *finder) {
    const char *size = view_size_key(finder->view);
    if (!size || finder->problem_keys->len != 1 || finder->section->weak)
        return;
    g_autoptr(GPtrArray) sizes = entries_split_by(finder->view->measured, size);
    g_autoptr(GPtrArray) involved = g_ptr_array_new();
    const struct entry *leader = entries_best(sizes->pdata[0], NULL);
    bool unsure = false;
    for (guint s = 1, from = 0; s < sizes->len && involved->len < 2 * MOST_NAMED; s++) {
        const struct entry *best = entries_best(sizes->pdata[s], NULL);
        const bool measured = find_method(finder, sizes->pdata[s], leader);
        if (measured && !beats_among(finder, sizes->pdata[s], best, leader, sizes->len, &unsure))
            continue;
        const struct entry *old = NULL;
        for (guint won = s; measured && !old && won-- > from;)
            if (beats_among(finder, sizes->pdata[won], leader, best, sizes->len, &unsure))
                old = find_method(finder, sizes->pdata[won], leader);
        if (old) {
            finding_say(finder, "%s", involved->len ? "; " : "The lead changes with the size: ");
            say_crossing(finder, old, best, size);
            g_ptr_array_add(involved, (struct entry *)old);
            g_ptr_array_add(involved, (struct entry *)best);
        }
        leader = best;
        from = s;
    }
    if (!involved->len)
        return;
    finding_say(finder, ".");
    finding_end(finder,
                (struct support){entries_last(involved), entries_first(involved), involved,
                                 view_subject(finder->view), size, .lacks_interval = unsure});
}

/* Among entries that are alike, such as a row for each disk, the outliers that are a tenth
 * from the median, and with all of their interval beside it. */
static void state_outliers(struct finder *finder, const GPtrArray *series, const char *key) {
    g_autofree double *values = g_new(double, series->len);
    for (guint i = 0; i < series->len; i++)
        values[i] = ((const struct entry *)series->pdata[i])->value.median;
    const double typical = sampling_median(values, series->len);
    g_autoptr(GPtrArray) outliers = series_outliers(series, key);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free), found = g_ptr_array_new();
    for (guint i = 0; i < outliers->len; i++) {
        struct entry *entry = outliers->pdata[i];
        if (!(fabs(entry->value.median / typical - 1) > 0.1) ||
            (entry->value.low <= typical && typical <= entry->value.high))
            continue;
        text_note(names, "%s (%s)", entry_key(entry, key), value_text(entry).text);
        finding_figure_of(finder, entry_key(entry, key), "value", value_cell(entry));
        g_ptr_array_add(found, entry);
    }
    if (!found->len)
        return;
    const struct view *view = entries_first(series)->view;
    g_autofree char *list = text_list(names, MOST_OUTLIERS);
    finding_say_series(finder, series, key);
    finding_say(finder, "the %s is much the same for each %s, except for %s.",
                name_as_singular(metric_title(view->metric)), key_short_name(key), list);
    finding_end(finder, (struct support){entries_first(found), .entries = found,
                                         .chart = view_subject(view)});
}

/* Along names, and not along numbers or methods, whose values are meant to differ. Hosts have
 * a rule of their own. */
void find_outliers(struct finder *finder) {
    for (guint k = 0; k < finder->problem_keys->len; k++) {
        const char *key = finder->problem_keys->pdata[k];
        if (entries_count_numbers(finder->view->measured, key) ||
            g_strcmp0(key, view_host_key(finder->view)) == 0)
            continue;
        g_autoptr(GPtrArray) all = view_series(finder->view, key);
        for (guint i = 0; i < all->len && finder->count < MOST_FINDINGS_OF_RULE; i++)
            if (((const GPtrArray *)all->pdata[i])->len >= FEWEST_ALIKE)
                state_outliers(finder, all->pdata[i], key);
    }
}

static void state_range(struct finder *finder, const struct view *view) {
    const struct entry *best = entries_best(view->measured, NULL);
    const struct entry *worst = entries_worst(view->measured);
    const bool rising = best->value.median <= worst->value.median;
    const struct entry *low = rising ? best : worst, *high = rising ? worst : best;
    g_autofree char *low_name = entry_title_but(low, NULL),
                    *high_name = entry_title_but(high, NULL);
    const char *title = name_as_singular(metric_title(view->metric));
    if (view->entries->len == 1 && view_is_time(view))
        finding_say(finder, "%s takes %s.",
                    repetitions_are_printed(&low->point->keys) ? "The median step" : "The program",
                    value_text(low).text);
    else if (view->measured->len == 1 && view_is_time(view))
        finding_say(finder, "Only %s has a time. It takes %s.", low_name, value_text(low).text);
    else if (g_str_equal(value_text(low).text, value_text(high).text))
        finding_say(finder, "The %s is %s%s.", title, value_text(low).text,
                    view->measured->len > 1 ? " at every point" : "");
    else
        finding_say(finder, "The %s%s from %s (%s) to %s (%s).", title,
                    view_is_time(view) ? "s range" : " ranges", value_text(low).text, low_name,
                    value_text(high).text, high_name);
    finding_figure(finder, "lowest", value_cell(low));
    finding_figure(finder, "highest", value_cell(high));
    const bool is_minor = !view->is_table && (view != finder->view || finder->has_major);
    finding_end(finder,
                (struct support){low, high, .chart = view_subject(view), .is_minor = is_minor});
}

void find_ranges(struct finder *finder) {
    if (section_is_for_outputs(finder->section))
        return;
    if (!has_contest(finder) || finder->view->is_table)
        state_range(finder, finder->view);
    /* The least and the most of different timers say nothing that their shares do not. */
    g_autoptr(GArray) timers = section_timers(finder->section);
    const struct metric *stacked =
        timers->len ? g_array_index(timers, struct timer, 0).metric : NULL;
    for (guint v = 0; v < finder->section->views->len; v++) {
        const struct view *view = finder->section->views->pdata[v];
        if (view != finder->view && !(view->is_table && view->metric == stacked) &&
            view->measured->len && view->metric->charted &&
            (view->is_table || view->metric->better != BETTER_UNJUDGED))
            state_range(finder, view);
    }
}
