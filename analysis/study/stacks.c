/* Metrics that are the parts of a whole. */
#include "analysis/study/stacks.h"

#include <math.h>

bool stack_shares(const struct stack *stack, const struct entry *entry, double shares[MOST_PARTS]) {
    double total = 0;
    for (guint p = 0; p < stack->count; p++)
        total += shares[p] = fmax(0, entry_estimate(entry, stack->parts[p]->name).median);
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
