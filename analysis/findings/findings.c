/* What a section shows, in sentences. */
#include "analysis/findings/findings.h"

#include "analysis/document/format.h"
#include "analysis/findings/profile.h"
#include "analysis/study/axes.h"
#include "analysis/study/fits.h"
#include "analysis/study/outcome.h"
#include "analysis/study/profile.h"
#include "analysis/study/speedup.h"
#include "analysis/study/stacks.h"
#include "analysis/study/views.h"

#include <math.h>

enum { MOST_SERIES = 6 };

/* The findings on speed are about one problem: the largest that the most entries solve. */
struct focus {
    const struct view *view;
    GPtrArray *problem_keys, *method_keys;
    GPtrArray *entries;
    char *where; /* "At size=1024, the", or "The" */
};

static struct focus focus_on(const struct view *view) {
    struct focus focus = {
        .view = view, .problem_keys = g_ptr_array_new(), .method_keys = g_ptr_array_new()};
    for (guint k = 0; k < view->swept->len; k++) {
        char *name = view->swept->pdata[k];
        enum role role = section_key(view->section, name)->role;
        bool method = role == ROLE_METHOD || role == ROLE_RESOURCE;
        g_ptr_array_add(method ? focus.method_keys : focus.problem_keys, name);
    }
    g_autoptr(GPtrArray) problems = entries_split(view->measured, focus.problem_keys);
    GPtrArray *best = problems->pdata[0];
    for (guint i = 1; i < problems->len; i++)
        if (((GPtrArray *)problems->pdata[i])->len >= best->len)
            best = problems->pdata[i];
    focus.entries = g_ptr_array_ref(best);
    g_autofree char *name = entry_name(entries_first(best), focus.problem_keys);
    focus.where = *name ? g_strdup_printf("At %s, the", name) : g_strdup("The");
    return focus;
}

static char *method_name(const struct focus *focus, const struct entry *entry, const char *but) {
    g_autoptr(GPtrArray) keys = g_ptr_array_copy(focus->method_keys, NULL, NULL);
    keys_remove(keys, but);
    g_autofree char *name = entry_name(entry, keys);
    return *name ? g_steal_pointer(&name) : entry_title_but(entry, but);
}

/* With a `sign` of -1, the slowest. */
static struct entry *fastest(const GPtrArray *entries, const struct entry *but, int sign) {
    struct entry *best = NULL;
    for (guint i = 0; i < entries->len; i++) {
        struct entry *entry = entries->pdata[i];
        if (entry != but &&
            (!best || (sign > 0 ? entry_beats(entry, best) : entry_beats(best, entry))))
            best = entry;
    }
    return best;
}

static struct number_text value_text(const struct entry *entry) {
    return format_value(entry->value.median, entry->view->metric->unit);
}

static void add_range(struct document *document, const struct view *view) {
    const struct entry *best = fastest(view->measured, NULL, 1);
    const struct entry *worst = fastest(view->measured, NULL, -1);
    g_autofree char *best_name = entry_title_but(best, NULL);
    g_autofree char *worst_name = entry_title_but(worst, NULL);
    if (best == worst)
        document_add(document, BLOCK_ITEM, "The %s is %s%s.", metric_title(view->metric),
                     value_text(best).text, view->measured->len > 1 ? " throughout" : "");
    else
        document_add(document, BLOCK_ITEM, "The %s ranges from %s (%s) to %s (%s).",
                     metric_title(view->metric), value_text(best).text, best_name,
                     value_text(worst).text, worst_name);
}

static bool is_clear_of(const struct entry *a, const struct entry *b) {
    return a->value.high < b->value.low || b->value.high < a->value.low;
}

static void add_fastest(struct document *document, const struct focus *focus) {
    const struct entry *best = fastest(focus->entries, NULL, 1);
    const struct entry *second = fastest(focus->entries, best, 1);
    const struct entry *worst = fastest(focus->entries, best, -1);
    g_autofree char *name = method_name(focus, best, NULL);
    g_autofree char *second_name = method_name(focus, second, NULL);
    g_autofree char *worst_name = method_name(focus, worst, NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    const bool is_time = g_str_equal(focus->view->metric->unit, "s");
    g_string_printf(text, "%s %s is %s, with %s", focus->where, is_time ? "fastest" : "best", name,
                    value_text(best).text);
    if (best->base && best->base != best && view_has_speedups(focus->view)) {
        g_autofree char *base = entry_describe_base(best);
        g_string_append_printf(text, ": a speed-up of %s over the base (%s)",
                               format_number(best->speedup.median).text, base);
        if (best->cores > best->base->cores)
            g_string_append_printf(text, ", at %s efficiency",
                                   format_percent(best->efficiency.median).text);
    } else if (!is_time || isnan(entry_cost(best))) {
        g_string_append_printf(text, "; the worst, %s, has %s", worst_name, value_text(worst).text);
    } else {
        g_string_append_printf(text, "; the slowest, %s, takes %s as long", worst_name,
                               format_factor(worst->value.median / best->value.median).text);
    }
    if (isnan(best->value.high + second->value.low))
        g_string_append(text, ". There are too few samples to say how sure that is");
    else if (!is_clear_of(best, second))
        g_string_append_printf(
            text, ". Its interval overlaps that of %s, so the lead may be chance", second_name);
    document_add(document, BLOCK_ITEM, "%s.", text->str);
}

static void add_efficiencies(struct document *document, const struct focus *focus) {
    const struct view *view = focus->view;
    g_autoptr(GPtrArray) counts = entries_split_by(focus->entries, view->section->processors);
    const GPtrArray *widest = counts->pdata[counts->len - 1];
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < widest->len; i++) {
        const struct entry *entry = widest->pdata[i];
        g_autofree char *name = method_name(focus, entry, view->section->processors);
        if (entry->base && entry->cores > entry->base->cores)
            g_ptr_array_add(parts,
                            g_strdup_printf(focus->method_keys->len > 1 ? "%s (%s)" : "%s%.0s",
                                            format_percent(entry->efficiency.median).text, name));
    }
    g_autofree char *list = text_list(parts, MOST_SERIES);
    if (parts->len > 1 || (parts->len && view->section->weak))
        document_add(document, BLOCK_ITEM, "%s %s-scaling efficiency on %g %s is %s.", focus->where,
                     view->section->weak ? "weak" : "strong", entries_first(widest)->cores,
                     view->section->processors, list);
}

/* A new leader counts only once its interval is clear of the old one's. */
static void add_leaders(struct document *document, const struct focus *focus, const char *size) {
    g_autoptr(GPtrArray) sizes = entries_split_by(focus->view->measured, size);
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *leader = NULL;
    for (guint s = 0; s < sizes->len; s++) {
        const GPtrArray *rivals = sizes->pdata[s];
        const struct entry *best = fastest(rivals, NULL, 1);
        bool clear = rivals->len > 1 && entry_choice(best, size);
        for (guint i = 0; i < rivals->len; i++) {
            const struct entry *rival = rivals->pdata[i];
            g_autofree char *name = method_name(focus, rival, NULL);
            clear &= g_strcmp0(name, leader) != 0 || is_clear_of(best, rival);
        }
        if (!clear)
            continue;
        g_free(leader);
        leader = method_name(focus, best, NULL);
        g_ptr_array_add(parts, g_strdup_printf("%s from %s=%s", leader, key_short_name(size),
                                               entry_choice(best, size)));
    }
    if (parts->len < 2 || parts->len > MOST_SERIES)
        return;
    g_ptr_array_add(parts, NULL);
    g_autofree char *list = g_strjoinv("; ", (char **)parts->pdata);
    document_add(document, BLOCK_ITEM, "The lead changes with the size: %s.", list);
}

/* The only series of a nameless file would be called "timings". */
static char *series_name(const GPtrArray *series, const char *along) {
    const struct entry *last = entries_last(series);
    g_autofree char *name = entry_title_but(last, along);
    bool nameless = !*last->section->experiment->name && g_str_equal(name, last->section->title);
    return nameless ? g_strdup("this series") : g_steal_pointer(&name);
}

static void add_fit(struct document *document, const GPtrArray *series,
                    const struct scaling_fit *fit) {
    const struct entry *last = entries_last(series);
    const char *unit = last->section->processors;
    g_autofree char *name = series_name(series, unit);
    double limit = fit->retrograde ? scaling_peak(&fit->usl) : series_half_efficiency(series, fit);
    const char *beyond = limit > last->cores ? ", which is beyond what was measured" : "";
    g_autofree char *half = isnan(limit) ? g_strdup("is below a half from the start")
                                         : g_strdup_printf("falls to a half at about %s %s%s",
                                                           format_whole(limit).text, unit, beyond);
    double cap = entry_cost(last->base) / (fit->amdahl.seconds * fit->amdahl.serial);
    if (fit->poor)
        document_add(document, BLOCK_ITEM,
                     "For %s, Amdahl's law and the Universal Scalability Law are both a poor fit "
                     "(off by %s), so there is no forecast.",
                     name, format_percent(scaling_best(fit)->misfit).text);
    else if (fit->retrograde)
        document_add(document, BLOCK_ITEM,
                     "For %s, the Universal Scalability Law fits, with a contention of %s: more %s "
                     "stop paying at about %s%s.",
                     name, format_percent(fit->usl.serial).text, unit, format_whole(limit).text,
                     beyond);
    else if (fit->amdahl.serial < 5e-5)
        document_add(document, BLOCK_ITEM, "For %s, Amdahl's law finds no serial part up to %g %s.",
                     name, last->cores, unit);
    else
        document_add(document, BLOCK_ITEM,
                     "For %s, Amdahl's law fits, with a serial fraction of %s: that caps the "
                     "speed-up at %s, and efficiency %s.",
                     name, format_percent(fit->amdahl.serial).text, format_number(cap).text, half);
}

static void add_fits(struct document *document, const struct focus *focus) {
    g_autoptr(GPtrArray) all = view_strong_series(focus->view);
    guint said = 0, longest = 0;
    for (guint i = 0; i < all->len && said < MOST_SERIES; i++) {
        const GPtrArray *series = all->pdata[i];
        struct scaling_fit fit;
        longest = MAX(longest, series->len);
        if (!g_str_equal(entries_first(series)->point->problem,
                         entries_first(focus->entries)->point->problem) ||
            !series_fit_scaling(series, &fit))
            continue;
        add_fit(document, series, &fit);
        said++;
    }
    if (all->len && longest < SCALING_FEWEST_COUNTS)
        document_add(document, BLOCK_ITEM,
                     "There are too few core counts to fit Amdahl's law or the Universal "
                     "Scalability Law: that takes five, and the longest series has %u.",
                     longest);
}

static void add_growth(struct document *document, const struct view *view, const char *size) {
    g_autoptr(GPtrArray) all = view_growth_series(view);
    guint fitted = 0;
    for (guint i = 0; i < all->len; i++) {
        struct growth growth = series_fit_growth(all->pdata[i], size);
        if (growth.verdict == GROWTH_TOO_FEW || ++fitted > MOST_SERIES)
            continue;
        g_autofree char *name = series_name(all->pdata[i], size);
        if (growth.verdict == GROWTH_POOR && growth.exponent.low <= 0) {
            document_add(
                document, BLOCK_ITEM, "For %s, %s %s with %s: the exponent is %.2f (%.2f to %.2f).",
                name, metric_title(view->metric),
                growth.exponent.high < 0 ? "falls" : "shows no clear growth", key_short_name(size),
                growth.exponent.median, growth.exponent.low, growth.exponent.high);
            continue;
        }
        g_autofree char *law =
            growth.verdict == GROWTH_CLEAR ? g_strdup_printf("the law that fits is %s", growth.law)
            : growth.verdict == GROWTH_POOR
                ? g_strdup_printf("even the nearest law is a poor fit (off by %s)",
                                  format_percent(expm1(growth.misfit)).text)
                : g_strdup_printf("the data cannot tell %s from %s", growth.law, growth.runner_up);
        document_add(document, BLOCK_ITEM,
                     "For %s, %s grows with %s to the power %.2f (%.2f to %.2f); %s.", name,
                     metric_title(view->metric), key_short_name(size), growth.exponent.median,
                     growth.exponent.low, growth.exponent.high, law);
    }
    if (fitted > MOST_SERIES)
        document_add(document, BLOCK_ITEM, "The table of growth has %u more series.",
                     fitted - MOST_SERIES);
    if (!fitted && view->metric->better == BETTER_LOWER && !view->is_table)
        document_add(document, BLOCK_ITEM,
                     "There are too few sizes to fit a law of growth: that takes four.");
}

static void add_overhead(struct document *document, const struct focus *focus,
                         const struct stack *stack) {
    const struct entry *worst = NULL;
    double shares[MOST_PARTS], least = 1;
    for (guint i = 0; i < focus->entries->len; i++)
        if (stack_has_overhead(stack, focus->entries->pdata[i], shares) && shares[0] < least) {
            worst = focus->entries->pdata[i];
            least = shares[0];
        }
    if (!worst || g_str_equal(stack->name, PROFILE_STACK) || !stack_shares(stack, worst, shares))
        return;
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    for (guint p = 0; p < stack->count; p++)
        g_ptr_array_add(parts,
                        g_strdup_printf("%s %s%s", format_percent(shares[p]).text,
                                        p ? "" : "of its time is ", metric_title(stack->parts[p])));
    g_autofree char *name = method_name(focus, worst, NULL), *list = text_list(parts, MOST_PARTS);
    document_add(document, BLOCK_ITEM, "%s run that loses most to overhead is %s: %s.",
                 focus->where, name, list);
}

static void add_bound(struct document *document, const struct view *view) {
    const struct entry *nearest = NULL;
    double most = 0;
    for (guint i = 0; i < view->measured->len; i++) {
        const struct entry *entry = view->measured->pdata[i];
        if (entry->value.median / entry_bound(entry) > most) {
            nearest = entry;
            most = entry->value.median / entry_bound(entry);
        }
    }
    if (!nearest)
        return;
    g_autofree char *name = entry_title_but(nearest, NULL);
    document_add(
        document, BLOCK_ITEM, "The run that makes most of the %s is %s: %s, or %s of the %s of %s.",
        metric_title(view->metric), name, value_text(nearest).text, format_percent(most).text,
        metric_title(section_bound_of(view->section, view->metric)),
        format_value(entry_bound(nearest), view->metric->unit).text);
}

static void add_sharing(struct document *document, const struct view *view) {
    guint shared = 0;
    for (guint i = 0; i < view->measured->len; i++)
        shared += entry_is_oversubscribed(view->measured->pdata[i]);
    if (shared)
        document_add(document, BLOCK_ITEM,
                     "At %u of these %u point%s the workers had to share cores, so those times say "
                     "little about scaling.",
                     shared, view->measured->len, text_plural(view->measured->len));
}

void add_findings(struct document *document, const struct section *section) {
    const struct view *view = section->objective;
    if (!view->measured->len) {
        document_add(document, BLOCK_ITEM, "No point has a %s that can be charted.",
                     metric_title(view->metric));
        return;
    }
    struct focus focus = focus_on(view);
    const char *size = view_size_key(view);
    if (focus.entries->len > 1 && !view->section->weak)
        add_fastest(document, &focus);
    else
        add_range(document, view);
    if (view_sweeps(view, view->section->processors))
        add_efficiencies(document, &focus);
    if (size && focus.problem_keys->len == 1 && !view->section->weak)
        add_leaders(document, &focus, size);
    add_fits(document, &focus);
    if (size)
        add_growth(document, view, size);
    g_autoptr(GArray) stacks = section_stacks(section);
    for (guint i = 0; i < stacks->len; i++)
        add_overhead(document, &focus, &g_array_index(stacks, struct stack, i));
    for (guint v = 0; v < section->views->len; v++) {
        const struct view *other = section->views->pdata[v];
        if (other != view && other->measured->len && other->metric->charted &&
            (other->is_table || other->metric->better != BETTER_UNJUDGED))
            add_range(document, other);
        add_bound(document, other);
    }
    add_largest_loss(document, section);
    add_profile_gaps(document, section);
    add_idle_threads(document, section);
    add_sharing(document, section->points);
    g_ptr_array_unref(focus.problem_keys);
    g_ptr_array_unref(focus.method_keys);
    g_ptr_array_unref(focus.entries);
    g_free(focus.where);
}
