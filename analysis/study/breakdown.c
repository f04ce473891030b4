/* Where the time goes: metrics that are the parts of a whole, and what profiles tell. */
#include "analysis/study/breakdown.h"

#include "analysis/study/speedup.h"
#include "common/format.h"

#include <math.h>

/* Each launch's own shares, of which the median is taken, as it is of a launch's efficiencies. The
 * median of each part may come from another launch. */
static bool median_shares(const struct stack *stack, const struct entry *entry,
                          double shares[MOST_PARTS]) {
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    guint launches = 0;
    for (guint p = 0; p < stack->count; p++) {
        GArray *values =
            measurement_values(point_measurement(entry->point, stack->parts[p]->name, NULL));
        g_ptr_array_add(parts, values);
        if (launches && values->len && values->len != launches)
            return false;
        launches = MAX(launches, values->len);
    }
    for (guint i = 0; i < launches; i++) {
        double total = 0;
        for (guint p = 0; p < stack->count; p++)
            total += ((const GArray *)parts->pdata[p])->len ? doubles_of(parts->pdata[p])[i] : 0;
        for (guint p = 0; p < stack->count && total > 0; p++)
            if (((const GArray *)parts->pdata[p])->len)
                doubles_of(parts->pdata[p])[i] /= total;
    }
    for (guint p = 0; p < stack->count; p++)
        shares[p] =
            sampling_median(doubles_of(parts->pdata[p]), ((const GArray *)parts->pdata[p])->len);
    return true;
}

double timer_seconds(const struct timer *timer, const struct entry *entry) {
    const double unit = number_unit_seconds(timer->metric->unit);
    const struct measurement *own = point_measurement(entry->point, timer->metric->name, timer->at);
    return fmax(0, entry_estimate_of(entry, own).median * (unit > 0 ? unit : 1));
}

double timers_sum(const GArray *timers, const struct entry *entry) {
    double sum = 0;
    for (guint t = 0; t < timers->len; t++)
        sum += timer_seconds(&g_array_index(timers, struct timer, t), entry);
    return sum;
}

struct stack stack_of_timers(const GArray *timers) {
    return (struct stack){"timers", .count = MIN(timers->len, MOST_PARTS), .timers = timers};
}

const char *stack_part_title(const struct stack *stack, guint part) {
    if (!stack->timers)
        return metric_title(stack->parts[part]);
    return part + 1 == stack->count && stack->count < stack->timers->len
               ? "the rest"
               : g_array_index(stack->timers, struct timer, part).title;
}

static double shown_percent(double share) {
    return g_ascii_strtod(format_percent(share).text, NULL);
}

/* 33.5%, 33.5% and 33% would be shown as 34, 34 and 33. So the share that was nearest to being
 * rounded the other way is moved just far enough for that. */
static void balance_rounding(double *shares, guint count) {
    for (guint turn = 0; turn < count; turn++) {
        double excess = -100;
        for (guint p = 0; p < count; p++)
            excess += shown_percent(shares[p]);
        if (excess > -0.55 && excess < 0.45) /* the sum, in tenths, rounds to 100 */
            return;
        const double sign = copysign(1, excess);
        guint nearest = 0;
        for (guint p = 1; p < count; p++)
            if (sign * (shown_percent(shares[p]) - 100 * shares[p]) >
                sign * (shown_percent(shares[nearest]) - 100 * shares[nearest]))
                nearest = p;
        shares[nearest] = fmax(0, shown_percent(shares[nearest]) - sign * 0.501) / 100;
    }
}

bool stack_shares(const struct stack *stack, const struct entry *entry, double shares[MOST_PARTS]) {
    if (stack->timers) {
        memset(shares, 0, sizeof(double[MOST_PARTS]));
        for (guint t = 0; t < stack->timers->len; t++)
            shares[MIN(t, MOST_PARTS - 1)] +=
                timer_seconds(&g_array_index(stack->timers, struct timer, t), entry);
    } else if (!median_shares(stack, entry, shares)) {
        for (guint p = 0; p < stack->count; p++)
            shares[p] = entry_estimate(entry, stack->parts[p]->name).median;
    }
    double total = 0;
    for (guint p = 0; p < stack->count; p++)
        total += shares[p] = fmax(0, shares[p]);
    for (guint p = 0; p < stack->count; p++)
        shares[p] /= total;
    if (!(total > 0 && isfinite(total)))
        return false;
    balance_rounding(shares, stack->count);
    return true;
}

GPtrArray *stack_entries(const struct stack *stack, const GPtrArray *entries) {
    GPtrArray *known = g_ptr_array_new();
    double shares[MOST_PARTS];
    for (guint i = 0; i < entries->len; i++)
        if (stack_shares(stack, entries->pdata[i], shares))
            g_ptr_array_add(known, entries->pdata[i]);
    return known;
}

bool stack_has_overhead(const struct stack *stack, const struct entry *entry,
                        double shares[MOST_PARTS]) {
    return entry_cpu_cores(entry) > 1 && stack_shares(stack, entry, shares) && shares[0] < 1;
}

double stack_aside(const struct stack *stack, const struct entry *entry) {
    return stack->aside && entry_cpu_cores(entry) > 1
               ? entry_estimate(entry, stack->aside->name).median
               : NAN;
}

static struct stack stack_named(const struct section *section, const char *name) {
    struct stack stack = {.name = name};
    for (guint m = 0; m < section->experiment->metrics->len; m++) {
        const struct metric *metric = section_metric_at(section, m);
        if (metric->stack != name)
            continue;
        if (stack.count && metric->unit != stack.parts[0]->unit)
            stack.aside = metric;
        else if (stack.count < MOST_PARTS)
            stack.parts[stack.count++] = metric;
    }
    return stack;
}

GArray *section_stacks(const struct section *section) {
    GArray *stacks = g_array_new(false, false, sizeof(struct stack));
    const GPtrArray *measured = section->points->measured;
    for (guint m = 0; m < section->experiment->metrics->len; m++) {
        const struct metric *metric = section_metric_at(section, m);
        const struct stack stack = stack_named(section, metric->stack);
        double shares[MOST_PARTS];
        bool shows = false;
        for (guint i = 0; *stack.name && stack.parts[0] == metric && i < measured->len && !shows;
             i++)
            shows = stack_has_overhead(&stack, measured->pdata[i], shares);
        if (shows)
            g_array_append_val(stacks, stack);
    }
    return stacks;
}

/* ---- Profiles ---- */

static double median_at(const struct point *point, const char *metric, const char *at) {
    return measurement_estimate(point_measurement(point, metric, at)).median;
}

double profile_figure(const struct entry *entry, const char *metric) {
    const struct entry whole = {.point = entry->point, .derived = entry->derived};
    return entry_estimate(&whole, metric).median;
}

GPtrArray *profile_entries(const struct section *section, const char *metric) {
    GPtrArray *entries = g_ptr_array_new();
    for (guint i = 0; i < section->points->measured->len; i++) {
        struct entry *entry = section->points->measured->pdata[i];
        if (entry->point->profiles && point_measurement(entry->point, metric, NULL))
            g_ptr_array_add(entries, entry);
    }
    return entries;
}

/* Takes the samples. */
static void add_derived(const struct entry *entry, const char *metric, GArray *samples) {
    const struct measurement measurement = {g_intern_string(metric), NULL, samples};
    if (samples->len)
        g_ptr_array_add(entry->derived->measurements, g_memdup2(&measurement, sizeof measurement));
    else
        g_array_unref(samples);
}

static void compare_with_base(const struct entry *entry) {
    const struct measurement *useful = point_measurement(entry->point, "useful_core_seconds", NULL);
    const double parallel = profile_figure(entry, "parallel_efficiency");
    const double due =
        profile_figure(entry->base, "useful_core_seconds") * entry_problem_growth(entry);
    if (!useful || !(due > 0) || !isnan(profile_figure(entry, "computation_scaling")) ||
        !isnan(profile_figure(entry, "global_efficiency")))
        return;
    GArray *scaling = g_array_new(false, false, sizeof(struct sample));
    GArray *global = g_array_new(false, false, sizeof(struct sample));
    for (guint i = 0; i < useful->samples->len; i++) {
        struct sample sample = *measurement_sample(useful, i);
        sample.value = entry->base->point == entry->point ? 1 : due / sample.value;
        g_array_append_val(scaling, sample);
        sample.value *= parallel;
        if (!isnan(sample.value))
            g_array_append_val(global, sample);
    }
    add_derived(entry, "computation_scaling", scaling);
    add_derived(entry, "global_efficiency", global);
}

/* A point may be its own base in one experiment and have a real one in another, which then counts.
 */
void profiles_compare_with_bases(const GPtrArray *sections) {
    for (int own = false; own <= true; own++)
        for (guint s = 0; s < sections->len; s++) {
            const GPtrArray *entries =
                ((const struct section *)sections->pdata[s])->objective->measured;
            for (guint i = 0; i < entries->len; i++) {
                const struct entry *entry = entries->pdata[i];
                if (entry->point->profiles && entry->base &&
                    (entry->base->point == entry->point) == own)
                    compare_with_base(entry);
            }
        }
}

static gint costliest_first(gconstpointer left, gconstpointer right) {
    const struct call_site *a = left, *b = right;
    return (a->seconds < b->seconds) - (a->seconds > b->seconds);
}

GArray *profile_sites(const struct point *point, enum site_kind kind) {
    GArray *sites = g_array_new(false, false, sizeof(struct call_site));
    for (guint i = 0; point->profiles && i < point->measurements->len; i++) {
        const struct measurement *each = point->measurements->pdata[i];
        if (!each->at || !g_str_equal(each->metric, "site_seconds"))
            continue;
        g_autoptr(Record) at = coordinates_record(each->at);
        const struct call_site site = {
            g_intern_string(record_get(at, "function")), g_intern_string(record_get(at, "site")),
            median_at(point, "site_calls", each->at), measurement_estimate(each).median,
            median_at(point, "site_bytes", each->at)};
        if (site.function && site.site &&
            g_str_equal(site.function, REGION_FUNCTION) == (kind == SITES_OF_REGIONS))
            g_array_append_val(sites, site);
    }
    g_array_sort(sites, costliest_first);
    return sites;
}

/* The rounds must show it too, since a profile's launch may just have been slow. A time that is one
 * step's stands for all steps, but not all of those were seen in a launch that was cut. */
bool profile_outlasts_time(const struct entry *entry) {
    const double most = 0.8;
    const struct point *point = entry->point;
    const double steps = profile_figure(entry, METRIC_TIMED_STEPS);
    const double timed =
        profile_figure(entry, METRIC_TIME) *
        (steps > 0 ? steps / (1 - fmax(0, profile_figure(entry, METRIC_SLOW_SHARE))) : 1);
    bool outlasts = point_defines(point, METRIC_TIME) &&
                    timed < most * profile_figure(entry, "profile_seconds");
    for (guint i = 0; outlasts && i < point->launches->len; i++) {
        const struct launch *launch = point->launches->pdata[i];
        outlasts =
            !launch_was_cut(launch) && !(launch_is_sample(launch) && timed >= most * launch->wall);
    }
    return outlasts;
}
