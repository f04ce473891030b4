/* Rules on causes that were measured. */
#include "analysis/findings/rules.h"
#include "analysis/study/axes.h"
#include "analysis/study/breakdown.h"
#include "common/format.h"
#include "common/text.h"

#include <math.h>

/* Less overhead than this share is not worth a sentence. */
static const double LEAST_OVERHEAD = 0.05;

/* The useful part's share, and the least and most that the parts' intervals allow. */
static struct estimate useful_share(const struct stack *stack, const struct entry *entry) {
    const struct estimate useful = entry_estimate(entry, stack->parts[0]->name);
    struct estimate rest = {0, 0, 0};
    for (guint p = 1; p < stack->count; p++) {
        const struct estimate part = entry_estimate(entry, stack->parts[p]->name);
        if (!isnan(part.median))
            rest = (struct estimate){rest.median + part.median, rest.low + part.low,
                                     rest.high + part.high};
    }
    return (struct estimate){useful.median / (useful.median + rest.median),
                             useful.low / (useful.low + rest.high),
                             useful.high / (useful.high + rest.low)};
}

static void find_overhead(struct inquiry *inquiry, const struct stack *stack) {
    const struct entry *worst = NULL;
    double shares[MOST_PARTS], least = 1 - LEAST_OVERHEAD;
    for (guint i = 0; i < inquiry->rivals->len; i++) {
        const struct entry *entry = inquiry->rivals->pdata[i];
        if (stack_has_overhead(stack, entry, shares) && shares[0] < least &&
            !(useful_share(stack, entry).high > 1 - LEAST_OVERHEAD)) {
            worst = entry;
            least = shares[0];
        }
    }
    if (!worst || g_str_equal(stack->name, PROFILE_STACK) || !stack_shares(stack, worst, shares))
        return;
    const struct estimate useful = useful_share(stack, worst);
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(parts, g_strdup_printf("%s of its time is %s", share_text(useful).text,
                                           metric_title(stack->parts[0])));
    for (guint p = 1; p < stack->count; p++)
        if (shares[p] >= 0.005)
            g_ptr_array_add(parts, g_strdup_printf("%s %s", format_percent(shares[p]).text,
                                                   metric_title(stack->parts[p])));
    g_autofree char *name = method_name(inquiry, worst, NULL), *list = text_list(parts, MOST_PARTS);
    const size_t samples = entry_sample_count(worst, stack->parts[0]->name);
    const struct grounds grounds = {
        .pair = {worst}, stack->name, .unsure = isnan(useful.low), .minor = isnan(useful.low)};
    if (grounds.unsure)
        state(inquiry, grounds, "%s %s of %s have only %zu sample%s, by which %s.", inquiry->where,
              stack->name, name, samples, text_plural(samples), list);
    else
        state(inquiry, grounds, "%s run that loses most to overhead is %s: %s.", inquiry->where,
              name, list);
}

void find_overheads(struct inquiry *inquiry) {
    g_autoptr(GArray) stacks = section_stacks(inquiry->section);
    for (guint i = 0; i < stacks->len; i++)
        find_overhead(inquiry, &g_array_index(stacks, struct stack, i));
}

static void find_bound(struct inquiry *inquiry, const struct view *view) {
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
    const double bound = entry_bound(nearest);
    const struct estimate share = {most, nearest->value.low / bound, nearest->value.high / bound};
    g_autofree char *name = entry_title_but(nearest, NULL);
    state(inquiry,
          (struct grounds){.pair = {nearest}, view_subject(view), .unsure = isnan(share.low)},
          "The run that makes most of the %s is %s: %s, or %s of the %s of %s.",
          metric_title(view->metric), name, value_text(nearest).text, share_text(share).text,
          metric_title(section_bound_of(view->section, view->metric)),
          format_value(bound, view->metric->unit).text);
}

void find_bounds(struct inquiry *inquiry) {
    for (guint v = 0; v < inquiry->section->views->len; v++)
        find_bound(inquiry, inquiry->section->views->pdata[v]);
}

void find_shared_cores(struct inquiry *inquiry) {
    const GPtrArray *points = inquiry->section->points->measured;
    guint shared = 0;
    for (guint i = 0; i < points->len; i++)
        shared += entry_is_oversubscribed(points->pdata[i]);
    if (shared)
        state(inquiry, (struct grounds){0},
              "At %u of %u point%s the workers had to share cores, so those times say little "
              "about scaling.",
              shared, points->len, text_plural(points->len));
}

void find_neighbours(struct inquiry *inquiry) {
    const GPtrArray *points = inquiry->section->points->measured;
    guint disturbed = 0;
    double taken = 0, offered = 0;
    for (guint i = 0; i < points->len; i++) {
        const struct point *point = ((const struct entry *)points->pdata[i])->point;
        if (!point_is_disturbed(point))
            continue;
        disturbed++;
        taken += point->other_work;
        offered += point->spent * (double)MAX(point->keys.cores, 1);
    }
    if (disturbed)
        state(inquiry, (struct grounds){0},
              "Other work took about %s of the cores' time at %u of %u point%s, which %s "
              "marked disturbed.",
              format_percent(fmin(taken / offered, 1)).text, disturbed, points->len,
              text_plural(points->len), disturbed == 1 ? "is" : "are");
}
