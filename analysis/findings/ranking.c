/* Rules on which point is the best. */
#include "analysis/findings/rules.h"
#include "analysis/study/axes.h"
#include "analysis/study/fits.h"
#include "analysis/study/outputs.h"
#include "analysis/study/speedup.h"
#include "common/format.h"
#include "common/statistics/ratio.h"
#include "common/text.h"

#include <math.h>

enum { MOST_NAMED = 3 };

static bool is_time(const struct view *view) {
    return g_str_equal(view->metric->name, METRIC_TIME);
}

static bool has_contest(const struct inquiry *inquiry) {
    return inquiry->rivals->len > 1 && !inquiry->section->weak;
}

/* The rivals that the best does not clearly beat. */
static GPtrArray *close_rivals(const struct inquiry *inquiry, const struct entry *best) {
    GPtrArray *close = g_ptr_array_new();
    for (guint i = 0; i < inquiry->rivals->len; i++) {
        struct entry *rival = inquiry->rivals->pdata[i];
        const struct estimate gain = entry_gain(best, rival, inquiry->rivals->len - 1);
        if (rival != best && !entry_is_outrun(rival) && gain.median > 0 && !gain_is_clear(gain))
            g_ptr_array_add(close, rival);
    }
    return close;
}

static void append_speedup(GString *text, const struct entry *best) {
    if (!best->base || best->base == best || !view_has_speedups(best->view))
        return;
    g_autofree char *base = entry_describe_base(best);
    g_string_append_printf(text, ": a speed-up of %s over the base (%s)",
                           format_number(best->speedup.median).text, base);
    if (best->cores > best->base->cores)
        g_string_append_printf(text, ", at %s efficiency",
                               format_percent(best->efficiency.median).text);
}

static void state_tie(struct inquiry *inquiry, const struct entry *best, const GPtrArray *close,
                      const char *superlative) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < close->len; i++) {
        g_autofree char *rival = method_name(inquiry, close->pdata[i], NULL);
        const char *quote = strchr(rival, ',') ? "\"" : "";
        g_ptr_array_add(names, g_strconcat(quote, rival, quote, NULL));
    }
    g_autofree char *name = method_name(inquiry, best, NULL), *list = text_list(names, MOST_NAMED);
    g_autoptr(GString) text = g_string_new(value_text(best).text);
    append_speedup(text, best);
    bool paired = true;
    for (guint i = 0; i < close->len; i++)
        paired &= entry_cost_ratio(best, close->pdata[i], 1).is_paired;
    state(inquiry,
          (struct grounds){close,
                           {best},
                           .chart = view_subject(best->view),
                           .paired = paired,
                           .minor = entry_sample_count(best, best->view->metric->name) <
                                    RATIO_FEWEST_SAMPLES},
          "%s %s is not certain. In front is %s, with %s. It cannot be told from %s.",
          inquiry->where, superlative, name, text->str, list);
}

/* A point that a search has left behind may have but two samples, so its own interval says little.
 */
static void state_search(struct inquiry *inquiry, const struct entry *best, guint outrun,
                         const char *superlative) {
    g_autofree char *name = method_name(inquiry, best, NULL);
    g_autoptr(GString) text = g_string_new(value_text(best).text);
    append_speedup(text, best);
    state(inquiry, (struct grounds){.pair = {best}, view_subject(best->view)},
          "%s %s is %s, with %s. It has outrun %u other%s.", inquiry->where, superlative, name,
          text->str, outrun, text_plural(outrun));
}

void find_best(struct inquiry *inquiry) {
    if (!has_contest(inquiry))
        return;
    const struct view *view = inquiry->view;
    g_autoptr(GPtrArray) left = g_ptr_array_new();
    for (guint i = 0; i < inquiry->rivals->len; i++)
        if (!entry_is_outrun(inquiry->rivals->pdata[i]))
            g_ptr_array_add(left, inquiry->rivals->pdata[i]);
    const struct entry *best = entries_best(left->len ? left : inquiry->rivals, NULL);
    const struct entry *second = entries_best(inquiry->rivals, best);
    g_autofree char *superlative = is_time(view)
                                       ? g_strdup("fastest")
                                       : g_strconcat("best in ", metric_title(view->metric), NULL);
    g_autoptr(GPtrArray) close = close_rivals(inquiry, best);
    if (close->len) {
        state_tie(inquiry, best, close, superlative);
        return;
    }
    if (left->len < inquiry->rivals->len) {
        state_search(inquiry, best, inquiry->rivals->len - left->len, superlative);
        return;
    }
    const struct estimate gain = entry_gain(best, second, inquiry->rivals->len - 1);
    g_autofree char *name = method_name(inquiry, best, NULL);
    g_autofree char *second_name = method_name(inquiry, second, NULL);
    g_autoptr(GString) text = g_string_new(value_text(best).text);
    append_speedup(text, best);
    const struct entry *worst = entries_worst(inquiry->rivals);
    g_autofree char *worst_name = method_name(inquiry, worst, NULL);
    if (is_time(view) && !view_has_speedups(view) && worst != second)
        g_string_append_printf(text, "; the slowest, %s, takes %s as long", worst_name,
                               gain_text(entry_gain(best, worst, inquiry->rivals->len - 1)).text);
    if (gain.median > 0)
        g_string_append_printf(text, ". It is %s as %s as the next, %s", gain_text(gain).text,
                               is_time(view) ? "fast" : "good", second_name);
    state(inquiry,
          (struct grounds){.pair = {best, second},
                           view_subject(view),
                           .unsure = isnan(gain.low),
                           .paired = entry_cost_ratio(best, second, 1).is_paired},
          "%s %s is %s, with %s.", inquiry->where, superlative, name, text->str);
}

static const struct entry *find_method(const struct inquiry *inquiry, const GPtrArray *entries,
                                       const struct entry *like) {
    g_autofree char *wanted = entry_name(like, inquiry->method_keys);
    for (guint i = 0; i < entries->len; i++) {
        g_autofree char *name = entry_name(entries->pdata[i], inquiry->method_keys);
        if (g_str_equal(name, wanted))
            return entries->pdata[i];
    }
    return NULL;
}

/* Whether the winner's method was measured among these, and clearly beat the loser's there. */
static bool beats_among(const struct inquiry *inquiry, const GPtrArray *entries,
                        const struct entry *winner, const struct entry *loser, size_t comparisons,
                        bool *unsure) {
    const struct entry *a = find_method(inquiry, entries, winner),
                       *b = find_method(inquiry, entries, loser);
    if (!a || !b || a == b)
        return false;
    const struct estimate gain = entry_gain(a, b, comparisons);
    *unsure |= gain_is_clear(gain) && isnan(gain.low);
    return gain_is_clear(gain);
}

/* The lead changes only where each of two methods clearly beats the other at some size. One that
 * was not measured at a size has not lost there. */
void find_crossings(struct inquiry *inquiry) {
    const char *size = view_size_key(inquiry->view);
    if (!size || inquiry->problem_keys->len != 1 || inquiry->section->weak)
        return;
    g_autoptr(GPtrArray) sizes = entries_split_by(inquiry->view->measured, size);
    g_autoptr(GPtrArray) involved = g_ptr_array_new();
    g_autoptr(GString) text = g_string_new(NULL);
    const struct entry *leader = entries_best(sizes->pdata[0], NULL);
    bool unsure = false;
    for (guint s = 1, from = 0; s < sizes->len && involved->len < 2 * MOST_NAMED; s++) {
        const struct entry *best = entries_best(sizes->pdata[s], NULL);
        const bool measured = find_method(inquiry, sizes->pdata[s], leader);
        if (measured && !beats_among(inquiry, sizes->pdata[s], best, leader, sizes->len, &unsure))
            continue;
        const struct entry *old = NULL;
        for (guint won = s; measured && !old && won-- > from;)
            if (beats_among(inquiry, sizes->pdata[won], leader, best, sizes->len, &unsure))
                old = find_method(inquiry, sizes->pdata[won], leader);
        if (old) {
            g_autofree char *before = method_name(inquiry, old, NULL);
            g_autofree char *after = method_name(inquiry, best, NULL);
            g_string_append_printf(text, "%s%s overtakes %s between %s=%s and %s=%s",
                                   text->len ? "; " : "", after, before, key_short_name(size),
                                   entry_key(old, size), key_short_name(size),
                                   entry_key(best, size));
            g_ptr_array_add(involved, (struct entry *)old);
            g_ptr_array_add(involved, (struct entry *)best);
        }
        leader = best;
        from = s;
    }
    if (text->len)
        state(inquiry,
              (struct grounds){involved, .chart = view_subject(inquiry->view), size, unsure},
              "The lead changes with the size: %s.", text->str);
}

static bool has_more_to_say(const struct inquiry *inquiry) {
    for (guint i = 0; i < inquiry->findings->len; i++) {
        const struct finding *finding = inquiry->findings->pdata[i];
        if (finding->section == inquiry->section && finding->rank < MINOR_RANK)
            return true;
    }
    return false;
}

static void state_range(struct inquiry *inquiry, const struct view *view) {
    const struct entry *best = entries_best(view->measured, NULL);
    const struct entry *worst = entries_worst(view->measured);
    const bool rising = best->value.median <= worst->value.median;
    const struct entry *low = rising ? best : worst, *high = rising ? worst : best;
    g_autofree char *low_name = entry_title_but(low, NULL),
                    *high_name = entry_title_but(high, NULL);
    const struct grounds grounds = {.pair = {low, high},
                                    view_subject(view),
                                    .minor = !view->is_table &&
                                             (view != inquiry->view || has_more_to_say(inquiry))};
    const char *title = metric_title(view->metric);
    if (view->measured->len == 1 && is_time(view))
        state(inquiry, grounds, "The one point with a time, %s, takes %s.", low_name,
              value_text(low).text);
    else if (g_str_equal(value_text(low).text, value_text(high).text))
        state(inquiry, grounds, "The %s is %s%s.", title, value_text(low).text,
              view->measured->len > 1 ? " at every point" : "");
    else
        state(inquiry, grounds, "The %s%s from %s (%s) to %s (%s).", title,
              is_time(view) ? "s range" : " ranges", value_text(low).text, low_name,
              value_text(high).text, high_name);
}

void find_ranges(struct inquiry *inquiry) {
    if (section_is_for_outputs(inquiry->section))
        return;
    if (!has_contest(inquiry) || inquiry->view->is_table)
        state_range(inquiry, inquiry->view);
    for (guint v = 0; v < inquiry->section->views->len; v++) {
        const struct view *view = inquiry->section->views->pdata[v];
        if (view != inquiry->view && view->measured->len && view->metric->charted &&
            (view->is_table || view->metric->better != BETTER_UNJUDGED))
            state_range(inquiry, view);
    }
}
