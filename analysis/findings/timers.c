/* The rule on a program's own timers: which of them grows. */
#include "analysis/study/timers.h"
#include "analysis/findings/findings.h"
#include "analysis/study/axes.h"
#include "common/format.h"

/* A smaller rise in a timer's share is not worth a sentence. */
static const double LEAST_RISE = 0.05;

struct rise {
    const GPtrArray *series;
    const struct entry *from, *to;
    guint part;
    double before, after;
};

/* The least and the most of its share that the intervals of the timers allow. */
static struct estimate share_bounds(const struct stack *stack, guint part,
                                    const struct entry *entry) {
    const struct timer *timer = &g_array_index(stack->timers, struct timer, part);
    const struct estimate own =
        entry_estimate_of(entry, point_measurement(entry->point, timer->metric->name, timer->at));
    const double share = timer_seconds(timer, entry) / timers_sum(stack->timers, entry);
    return share > 0 ? estimate_times(own, share / own.median) : (struct estimate){0, 0, 0};
}

static void look_along(const struct stack *stack, const GPtrArray *series, struct rise *most) {
    g_autoptr(GPtrArray) timed = stack_entries(stack, series);
    if (timed->len < 2)
        return;
    const struct entry *from = entries_first(timed), *to = entries_last(timed);
    double before[MOST_PARTS], after[MOST_PARTS];
    stack_shares(stack, from, before);
    stack_shares(stack, to, after);
    for (guint p = 0; p < stack->count - (stack->timers->len > stack->count); p++)
        if (after[p] - before[p] > fmax(LEAST_RISE, most->after - most->before) &&
            !(share_bounds(stack, p, to).low <= share_bounds(stack, p, from).high))
            *most = (struct rise){series, from, to, p, before[p], after[p]};
}

/* Along the processors, or else along the size. */
void find_growing_timer(struct finder *finder) {
    const struct view *view = finder->section->points;
    const char *processors = finder->section->processors;
    const char *along = view_sweeps(view, processors) ? processors : view_size_key(view);
    g_autoptr(GArray) timers = section_timers(finder->section);
    if (!along || !timers->len)
        return;
    const struct stack stack = stack_of_timers(timers);
    g_autoptr(GPtrArray) all = view_series(view, along);
    struct rise rise = {0};
    for (guint i = 0; i < all->len; i++)
        look_along(&stack, all->pdata[i], &rise);
    if (!rise.to)
        return;
    const char *name = stack_part_title(&stack, rise.part);
    finding_say_series(finder, rise.series, along);
    g_autofree char *from = entry_place(rise.from, along), *to = entry_place(rise.to, along);
    finding_say(finder, "the timer whose share grows most is %s: from %s %s to %s %s.", name,
                format_percent(rise.before).text, from, format_percent(rise.after).text, to);
    finding_figure_of(finder, name, "share_before", cell_share(rise.before));
    finding_figure_of(finder, name, "share", cell_share(rise.after));
    finding_end(finder, (struct support){rise.to, rise.from, .chart = stack.name,
                                         .lacks_interval =
                                             isnan(share_bounds(&stack, rise.part, rise.to).low)});
}
