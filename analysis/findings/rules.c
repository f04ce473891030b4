/* What the rules have in common: ratios, names and numbers in words. */
#include "analysis/findings/rules.h"

#include "analysis/study/axes.h"
#include "common/format.h"
#include "common/statistics/ratio.h"

#include <math.h>

/* Without an interval, a smaller gain may well be noise. */
static const double LARGE_GAIN = 1.1;

struct estimate entry_gain(const struct entry *entry, const struct entry *other,
                           size_t comparisons) {
    if (isnan(entry_cost(entry) + entry_cost(other)))
        return (struct estimate){NAN, NAN, NAN};
    return entry_cost_ratio(other, entry, comparisons).value;
}

bool gain_is_clear(struct estimate gain) {
    return isnan(gain.low) ? gain.median > LARGE_GAIN : gain.low > 1;
}

static struct number_text with_interval(struct number_text median, struct number_text low,
                                        struct number_text high) {
    struct number_text whole = median;
    if (*low.text && *high.text && !g_str_equal(low.text, high.text))
        g_snprintf(whole.text, sizeof whole.text, "%s (%s to %s)", median.text, low.text,
                   high.text);
    return whole;
}

struct number_text gain_text(struct estimate gain) {
    return with_interval(format_factor(gain.median), format_number(gain.low),
                         format_number(gain.high));
}

struct number_text share_text(struct estimate share) {
    return with_interval(format_percent(share.median), format_percent(share.low),
                         format_percent(share.high));
}

struct number_text value_text(const struct entry *entry) {
    return format_value(entry->value.median, entry->view->metric->unit);
}

const char *view_subject(const struct view *view) {
    return *view->metric->label ? view->metric->label : view->metric->name;
}

char *method_name(const struct inquiry *inquiry, const struct entry *entry, const char *but) {
    g_autoptr(GPtrArray) keys = g_ptr_array_copy(inquiry->method_keys, NULL, NULL);
    names_remove(keys, but);
    g_autofree char *name = entry_name(entry, keys);
    return *name ? g_steal_pointer(&name) : entry_title_but(entry, but);
}

/* The only series of a nameless file would be called "timings". */
char *series_name(const GPtrArray *series, const char *along) {
    const struct entry *last = entries_last(series);
    g_autofree char *name = entry_title_but(last, along);
    const bool nameless =
        !*last->section->experiment->name && g_str_equal(name, last->section->title);
    return nameless ? g_strdup("this series") : g_steal_pointer(&name);
}

const struct entry *entries_best(const GPtrArray *entries, const struct entry *but) {
    const struct entry *best = NULL;
    for (guint i = 0; i < entries->len; i++)
        if (entries->pdata[i] != but && (!best || entry_beats(entries->pdata[i], best)))
            best = entries->pdata[i];
    return best;
}

const struct entry *entries_worst(const GPtrArray *entries) {
    const struct entry *worst = entries_first(entries);
    for (guint i = 1; i < entries->len; i++)
        if (entry_beats(worst, entries->pdata[i]))
            worst = entries->pdata[i];
    return worst;
}
