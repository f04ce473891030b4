/* One point's values over many runs: its levels, and whether it has regressed. */
#include "analysis/history/timeline.h"

#include "common/statistics/steps.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

/* No machine repeats a run more closely than this share. */
static const double RESOLUTION = 0.001;

/* The last runs that stand for the present, where there is no step. */
enum { STRETCH = 3 };

struct estimate timeline_worsening(const struct timeline *timeline, double before, double after) {
    const bool is_rate = timeline_entry(timeline, 0)->view->metric->better == BETTER_HIGHER;
    const double good = is_rate ? after : before, bad = is_rate ? before : after;
    const double ratio = good == bad           ? 1
                         : good > 0 && bad > 0 ? bad / good
                                               : 1 + (bad - good) / fabs(before);
    return (struct estimate){ratio, ratio, ratio};
}

static struct level level_of(const struct timeline *timeline, guint first, guint end) {
    g_autofree double *medians = g_new(double, end - first);
    for (guint i = first; i < end; i++)
        medians[i - first] = timeline_value(timeline, i);
    return (struct level){first, end, .value = sampling_median(medians, end - first)};
}

static GArray *find_steps(const struct timeline *timeline) {
    const guint count = timeline->entries->len;
    g_autofree double *values = g_new(double, count);
    double least = INFINITY, largest = 0;
    for (guint i = 0; i < count; i++) {
        values[i] = timeline_value(timeline, i);
        least = fmin(least, values[i]);
        largest = fmax(largest, fabs(values[i]));
    }
    for (guint i = 0; least > 0 && i < count; i++)
        values[i] = log(values[i]);
    return steps_find(values, count, RESOLUTION * (least > 0 ? 1 : largest));
}

/* Runs that share their rounds, as the commits of one sweep do, have met the same machine. So two
 * of them tell a step by themselves. Without such rounds, there is no interval. */
static struct estimate paired_worsening(const struct timeline *timeline, guint before,
                                        guint after) {
    const struct metric *metric = timeline_entry(timeline, 0)->view->metric;
    const struct measurement *old =
                                 entry_measurement(timeline_entry(timeline, before), metric->name),
                             *new =
                                 entry_measurement(timeline_entry(timeline, after), metric->name);
    if (!old || !new || !measurement_sample(old, 0)->pass)
        return NO_ESTIMATE;
    const struct ratio ratio = ratio_of(old, new, timeline->entries->len - 1);
    return !ratio.is_paired                  ? NO_ESTIMATE
           : metric->better == BETTER_HIGHER ? ratio_inverse(ratio.value)
                                             : ratio.value;
}

/* One run between two steps is no level, unless both are sure. Nor is a change too small to matter.
 */
static void find_levels(struct timeline *timeline, double threshold) {
    const guint count = timeline->entries->len;
    g_autoptr(GArray) steps = find_steps(timeline);
    g_autofree bool *is_step = g_new0(bool, count + 1), *is_sure = g_new0(bool, count + 1);
    for (guint i = 0; i < steps->len; i++)
        is_step[g_array_index(steps, guint, i)] = true;
    for (guint i = 1; i < count; i++) {
        const enum verdict verdict =
            ratio_verdict(paired_worsening(timeline, i - 1, i), RATIO_NEGLIGIBLE, threshold);
        is_sure[i] = verdict == VERDICT_FASTER || verdict == VERDICT_SLOWER;
    }
    for (guint first = 0, end = 1; first < count; first = end++) {
        while (end < count && !is_step[end] && !is_sure[end])
            end++;
        struct level level = level_of(timeline, first, end);
        struct level *last =
            first ? &g_array_index(timeline->levels, struct level, timeline->levels->len - 1)
                  : NULL;
        const bool is_stray = level_runs(level) == 1 && end < count;
        level.is_sure = is_sure[first];
        if (last && !level.is_sure &&
            (is_stray || ratio_verdict(timeline_worsening(timeline, last->value, level.value),
                                       RATIO_NEGLIGIBLE, threshold) == VERDICT_SAME)) {
            last->value = level_of(timeline, last->first, end).value;
            last->end = end;
        } else {
            g_array_append_val(timeline->levels, level);
        }
    }
}

/* The standard deviation of the changes from run to run, as shares, unswayed by steps or a trend.
 */
static double jitter_of(const struct timeline *timeline) {
    static const double normal_scale = 1.4826;
    const guint count = timeline->entries->len - 1;
    g_autofree double *changes = g_new(double, count);
    for (guint i = 0; i < count; i++)
        changes[i] = timeline_worsening(timeline, timeline_value(timeline, i),
                                        timeline_value(timeline, i + 1))
                         .median;
    const double usual = sampling_median(changes, count);
    for (guint i = 0; i < count; i++)
        changes[i] = fabs(changes[i] - usual);
    return normal_scale * sampling_median(changes, count);
}

static bool is_worse(const struct timeline *timeline, double before, double after, double share) {
    return ratio_is_regression(timeline_worsening(timeline, before, after), share);
}

/* How many of the level's runs are nearer to `value` than to `other`. */
static guint count_nearer(const struct timeline *timeline, struct level level, double value,
                          double other) {
    guint count = 0;
    for (guint i = level.first; i < level.end; i++)
        count +=
            fabs(timeline_value(timeline, i) - value) < fabs(timeline_value(timeline, i) - other);
    return count;
}

/* The chance that a level is only odd nights of the other, going by how often that has such nights.
 * A single run may always be one. */
static double chance_of_luck(const struct timeline *timeline, struct level level,
                             struct level other) {
    const guint own = count_nearer(timeline, level, level.value, other.value);
    const double odd = count_nearer(timeline, other, level.value, other.value);
    return own < 2 ? 1 : gsl_cdf_binomial_Q(own - 1, odd / level_runs(other), level_runs(level));
}

/* Keeps the two if they show more than is known so far. A few good runs amid worse ones are a lucky
 * spell, and set no standard. */
static void judge_levels(struct timeline *timeline, struct level best, struct level present,
                         double threshold, double risk) {
    if (!is_worse(timeline, best.value, present.value, threshold))
        return;
    const bool is_confirmed =
        (present.is_sure &&
         ratio_is_regression(paired_worsening(timeline, best.end - 1, present.end - 1),
                             threshold)) ||
        ((best.first == 0 || level_runs(best) >= SAMPLING_FEWEST) &&
         chance_of_luck(timeline, present, best) < risk &&
         chance_of_luck(timeline, best, present) < risk);
    const enum health health = is_confirmed ? HEALTH_REGRESSED : HEALTH_UNCONFIRMED;
    if (health > timeline->health ||
        (health == timeline->health && is_worse(timeline, best.value, timeline->best.value, 0))) {
        timeline->health = health;
        timeline->best = best;
        timeline->present = present;
    }
}

/* A slow creep has no step, so the last few runs are also set against each earlier stretch. Mere
 * wandering does not take those as far apart as this. */
static void find_creep(struct timeline *timeline, double threshold, double risk) {
    const guint count = timeline->entries->len;
    const struct level last = level_of(timeline, count - STRETCH, count);
    const struct timeline by_steps = *timeline;
    judge_levels(timeline, level_of(timeline, 0, STRETCH), last, threshold, risk);
    for (guint first = 1; first + SAMPLING_FEWEST <= last.first; first++)
        judge_levels(timeline, level_of(timeline, first, first + SAMPLING_FEWEST), last, threshold,
                     risk);
    if (timeline->health == by_steps.health)
        return;
    /* A step that was in doubt says best where the change came. */
    if (by_steps.health == HEALTH_UNCONFIRMED && level_runs(by_steps.present) > 1) {
        timeline->best = by_steps.best;
        timeline->present = by_steps.present;
        return;
    }
    timeline->creeps = true;
    if (!is_worse(timeline, timeline->best.value, timeline_value(timeline, last.first), threshold))
        timeline->present = level_of(timeline, last.first + 1, count);
}

void timeline_judge(struct timeline *timeline, double threshold, double risk) {
    enum { FEWEST_FOR_JITTER = 8, DOUBT_JITTERS = 4, CREEP_JITTERS = 6 };
    const guint count = timeline->entries->len;
    find_levels(timeline, threshold);
    const guint last = timeline->levels->len - 1;
    const struct level present = *timeline_level(timeline, last);
    for (guint i = 0; i < last; i++) {
        const struct level best = *timeline_level(timeline, i);
        judge_levels(timeline, best, present, threshold, risk);
        /* An odd last run does not excuse the level before it. */
        if (level_runs(present) == 1 && is_worse(timeline, best.value, present.value, threshold))
            judge_levels(timeline, best, *timeline_level(timeline, last - 1), threshold, risk);
    }
    if (timeline->health == HEALTH_REGRESSED || count < STEPS_FEWEST_RUNS)
        return;
    const double jitter = count < FEWEST_FOR_JITTER ? 0 : jitter_of(timeline);
    if (count >= FEWEST_FOR_JITTER && !(present.is_sure && level_runs(present) < STRETCH))
        find_creep(timeline, threshold + CREEP_JITTERS * jitter, risk);
    if (level_runs(present) > 1)
        judge_levels(timeline, level_of(timeline, present.first, count - 1),
                     level_of(timeline, count - 1, count), threshold + DOUBT_JITTERS * jitter,
                     risk);
}
