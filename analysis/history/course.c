/* One point's values over many runs: their levels, and whether the present one is a regression. */
#include "analysis/history/course.h"

#include "common/statistics/ratio.h"
#include "common/statistics/steps.h"

#include <math.h>

/* No machine repeats a run more closely than this share. */
static const double RESOLUTION = 0.001;

double course_loss(const struct course *course, double before, double after) {
    const bool is_rate = course_entry(course, 0)->view->metric->better == BETTER_HIGHER;
    if (before == after)
        return 0;
    if (before > 0 && after > 0)
        return (is_rate ? before / after : after / before) - 1;
    return (is_rate ? before - after : after - before) / fabs(before);
}

static struct level level_of(const struct course *course, guint first, guint end) {
    g_autofree double *medians = g_new(double, end - first);
    for (guint i = first; i < end; i++)
        medians[i - first] = course_entry(course, i)->value.median;
    return (struct level){first, end, sampling_median(medians, end - first)};
}

static GArray *find_steps(const struct course *course) {
    const guint count = course->entries->len;
    g_autofree double *values = g_new(double, count);
    double least = INFINITY, largest = 0;
    for (guint i = 0; i < count; i++) {
        values[i] = course_entry(course, i)->value.median;
        least = fmin(least, values[i]);
        largest = fmax(largest, fabs(values[i]));
    }
    for (guint i = 0; least > 0 && i < count; i++)
        values[i] = log(values[i]);
    return steps_find(values, count, RESOLUTION * (least > 0 ? 1 : largest));
}

/* One run between two steps is no level. Nor is a change too small to matter. */
static void find_levels(struct course *course, double threshold) {
    g_autoptr(GArray) ends = find_steps(course);
    g_array_append_val(ends, course->entries->len);
    for (guint i = 0, first = 0; i < ends->len; first = g_array_index(ends, guint, i++)) {
        const struct level level = level_of(course, first, g_array_index(ends, guint, i));
        struct level *last =
            i ? &g_array_index(course->levels, struct level, course->levels->len - 1) : NULL;
        const bool is_stray = level.end - level.first == 1 && i + 1 < ends->len;
        if (last && (is_stray || fabs(course_loss(course, last->value, level.value)) <=
                                     fmin(threshold, RATIO_NEGLIGIBLE)))
            *last = level_of(course, last->first, level.end);
        else
            g_array_append_val(course->levels, level);
    }
}

/* The standard deviation of the changes from run to run, as shares, unswayed by steps or a trend.
 */
static double jitter_of(const struct course *course) {
    static const double normal_scale = 1.4826;
    const guint count = course->entries->len - 1;
    g_autofree double *changes = g_new(double, count);
    for (guint i = 0; i < count; i++)
        changes[i] = course_loss(course, course_entry(course, i)->value.median,
                                 course_entry(course, i + 1)->value.median);
    const double usual = sampling_median(changes, count);
    for (guint i = 0; i < count; i++)
        changes[i] = fabs(changes[i] - usual);
    return normal_scale * sampling_median(changes, count);
}

static void keep_better(const struct course *course, struct level *best, struct level other) {
    if (course_loss(course, best->value, other.value) < 0)
        *best = other;
}

/* A slow creep has no step, so the last few runs are also set against the best few. Mere wandering
 * does not take those as far apart as this. */
void course_judge(struct course *course, double threshold) {
    enum { STRETCH = 3, FEWEST_FOR_JITTER = 8, CREEP_JITTERS = 6, DOUBT_JITTERS = 4 };
    const guint count = course->entries->len;
    find_levels(course, threshold);
    course->best = *course_level(course, 0);
    course->present = *course_level(course, course->levels->len - 1);
    for (guint i = 1; i < course->levels->len; i++)
        keep_better(course, &course->best, *course_level(course, i));
    course->has_regressed =
        course_loss(course, course->best.value, course->present.value) > threshold;
    if (course->has_regressed)
        return;
    const double jitter = count < FEWEST_FOR_JITTER ? 0 : jitter_of(course);
    if (count >= FEWEST_FOR_JITTER) {
        struct level best = level_of(course, 0, STRETCH);
        const struct level last = level_of(course, count - STRETCH, count);
        for (guint first = 1; first + STRETCH < count; first++)
            keep_better(course, &best, level_of(course, first, first + STRETCH));
        if (course_loss(course, best.value, last.value) > threshold + CREEP_JITTERS * jitter) {
            course->best = best;
            course->present = last;
            course->has_regressed = true;
            return;
        }
    }
    course->is_in_doubt =
        count > 1 &&
        course_loss(
            course,
            level_of(course, MIN(course->best.first, count - 2), MIN(course->best.end, count - 1))
                .value,
            course_entry(course, count - 1)->value.median) > threshold + DOUBT_JITTERS * jitter;
}
