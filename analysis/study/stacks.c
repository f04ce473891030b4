/* Metrics that are the parts of a whole. */
#include "analysis/study/stacks.h"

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

bool stack_shares(const struct stack *stack, const struct entry *entry, double shares[MOST_PARTS]) {
    const bool is_by_launch = median_shares(stack, entry, shares);
    double total = 0;
    for (guint p = 0; p < stack->count; p++)
        total += shares[p] =
            fmax(0, is_by_launch ? shares[p] : entry_estimate(entry, stack->parts[p]->name).median);
    for (guint p = 0; p < stack->count; p++)
        shares[p] /= total;
    return total > 0 && isfinite(total);
}

bool stack_has_overhead(const struct stack *stack, const struct entry *entry,
                        double shares[MOST_PARTS]) {
    return entry->cores > 1 && stack_shares(stack, entry, shares) && shares[0] < 1;
}

double stack_aside(const struct stack *stack, const struct entry *entry) {
    return stack->aside && entry->cores > 1 ? entry_estimate(entry, stack->aside->name).median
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
