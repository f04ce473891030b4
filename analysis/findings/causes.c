/* Rules on causes that were measured: phases, ceilings and CPU time. */
#include "analysis/findings/findings.h"
#include "analysis/study/axes.h"
#include "analysis/study/breakdown.h"
#include "analysis/study/functions.h"
#include "common/format.h"

#include <math.h>

/* Less overhead than this share is not worth a sentence. */
static const double LEAST_OVERHEAD = 0.05;

static void find_overhead(struct finder *finder, const struct stack *stack) {
    const struct entry *worst = NULL;
    double shares[MOST_PARTS], least = 1 - LEAST_OVERHEAD;
    for (guint i = 0; i < finder->rivals->len; i++) {
        const struct entry *entry = finder->rivals->pdata[i];
        if (stack_has_overhead(stack, entry, shares) && shares[0] < least) {
            worst = entry;
            least = shares[0];
        }
    }
    if (!worst || g_str_equal(stack->name, PROFILE_STACK) || !stack_shares(stack, worst, shares))
        return;
    guint largest = 1;
    for (guint p = 2; p < stack->count; p++)
        largest = shares[p] > shares[largest] ? p : largest;
    finding_say(finder,
                "%s run that loses most to overhead is %s: %s of its time is %s. Its largest loss "
                "is %s, with %s.",
                finder->where, method_name(finder, worst, NULL), format_percent(shares[0]).text,
                metric_title(stack->parts[0]), metric_title(stack->parts[largest]),
                format_percent(shares[largest]).text);
    finding_figure_of(finder, stack->parts[0]->name, "share", cell_share(shares[0]));
    finding_figure_of(finder, stack->parts[largest]->name, "share", cell_share(shares[largest]));
    const bool unsure = entry_sample_count(worst, stack->parts[0]->name) < 2;
    finding_end(finder, (struct support){worst, .chart = stack->name, .lacks_interval = unsure,
                                         .is_minor = unsure});
}

void find_overheads(struct finder *finder) {
    g_autoptr(GArray) stacks = section_stacks(finder->section);
    for (guint i = 0; i < stacks->len; i++)
        find_overhead(finder, &g_array_index(stacks, struct stack, i));
}

static void find_bound(struct finder *finder, const struct view *view) {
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
    const char *limit = metric_title(section_bound_of(view->section, view->metric));
    const struct number_text bound_text = format_value(bound, view->metric->unit);
    finding_say(finder, "The %s of %s is %s", metric_title(view->metric), name,
                value_text(nearest).text);
    if (most <= 1) {
        finding_say(finder, ", or %s of its %s of %s.%s", share_text(share).text, limit,
                    bound_text.text, view->measured->len > 1 ? " No other run comes nearer." : "");
        finding_figure(finder, "share", cell_estimate(CELL_SHARE, share, NULL));
    } else if (most > FAR_ABOVE && !(share.low <= 1)) {
        finding_say(finder,
                    ", which is well above its %s of %s. So the two do not measure the same "
                    "traffic. Check the bytes and the working_set that the program states: it may "
                    "move fewer bytes, or find most of them in a cache.",
                    limit, bound_text.text);
    } else {
        finding_say(finder, ", so it reaches its %s of %s.", limit, bound_text.text);
    }
    finding_figure(finder, "value", value_cell(nearest));
    finding_figure(finder, "bound", cell_quantity(bound, view->metric->unit));
    finding_end(finder, (struct support){nearest, .chart = view_subject(view),
                                         .lacks_interval = isnan(share.low)});
}

void find_bounds(struct finder *finder) {
    for (guint v = 0; v < finder->section->views->len; v++)
        find_bound(finder, finder->section->views->pdata[v]);
}

/* The cores that a rank kept busy, as the median over the rounds; NaN if they are too short to
 * tell. */
static double busy_cores(const struct entry *entry) {
    const GPtrArray *launches = entry->point->launches;
    g_autofree double *busy = g_new(double, launches->len + 1);
    size_t count = 0;
    for (guint i = 0; i < launches->len && !point_defines(entry->point, "cpu_seconds"); i++) {
        const struct launch *launch = launches->pdata[i];
        const double cpu = launch_value(launch, "cpu_seconds") / (double)entry->point->keys.ranks;
        if (cpu > 0.05 && isfinite(cpu))
            busy[count++] = cpu / launch->elapsed;
    }
    return sampling_median(busy, count);
}

/* It has timed OpenMP's regions, or has sampled workers whose CPU time nobody waited for. */
static bool profile_knows_better(const struct entry *entry) {
    g_autoptr(Functions) functions =
        point_has_functions(entry->point) ? functions_of(entry->point, NULL, 1) : NULL;
    return !isnan(profile_figure(entry, "openmp_efficiency")) ||
           (functions &&
            functions->sampled * (double)entry->point->keys.threads > 1.15 * functions->all);
}

/* A program that keeps far less than one core busy is waiting, which more threads may well help. */
void find_idle_threads(struct finder *finder) {
    const struct section *section = finder->section;
    const struct entry *widest = NULL;
    for (guint i = 0; i < section->points->measured->len; i++) {
        const struct entry *entry = section->points->measured->pdata[i];
        const double threads = (double)entry->point->keys.threads;
        const double busy =
            threads > (widest ? (double)widest->point->keys.threads : 1) ? busy_cores(entry) : NAN;
        if (busy > 0.2 && busy < 1.15 && !profile_knows_better(entry))
            widest = entry;
    }
    if (!widest)
        return;
    const struct keys *keys = &widest->point->keys;
    finding_say_place(finder, widest);
    finding_say(finder,
                "%s was given %s threads but kept only one core busy (%.2f by its CPU time). %s%s.",
                keys->ranks > 1 ? "each rank" : "the program", number_count(keys->threads).text,
                busy_cores(widest),
                entry_is_disturbed(widest)
                    ? "Other work on its cores may be the whole cause"
                    : "It may be built without OpenMP, ignore OMP_NUM_THREADS, or be mostly serial",
                entry_is_oversubscribed(widest) ? "; its threads also had to share cores" : "");
    finding_figure(finder, "busy_cores", cell_real(busy_cores(widest)));
    finding_end(finder, (struct support){.subject = widest});
}
