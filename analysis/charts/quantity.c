/* A quantity to plot, and a sentence on what its chart shows, which is read off the data. */
#include "analysis/charts/quantity.h"

#include "analysis/study/axes.h"
#include "analysis/study/speedup.h"
#include "common/format.h"

#include <math.h>

static struct estimate value_of(const struct entry *entry) {
    return entry->value;
}

static struct estimate speedup_of(const struct entry *entry) {
    return entry->speedup;
}

static struct estimate efficiency_of(const struct entry *entry) {
    return entry->efficiency;
}

static double ideal_speedup(const struct entry *entry, double cores) {
    return cores / entry->base_cores;
}

static double ideal_efficiency(G_GNUC_UNUSED const struct entry *entry,
                               G_GNUC_UNUSED double cores) {
    return 1;
}

const struct quantity efficiency_quantity = {
    .subject = "efficiency",
    .name = "efficiency",
    .label = "efficiency",
    .remark = "At 100%, the speed grows in step with the processors.",
    .notation = NOTATION_PERCENT,
    .one_scale = true,
    .of = efficiency_of,
    .ideal = ideal_efficiency,
};

struct quantity speedup_quantity(const struct section *section) {
    const char *name = section->weak ? "scaled speed-up" : "speed-up";
    return (struct quantity){.subject = "speedup",
                             .name = name,
                             .label = name,
                             .may_be_log = true,
                             .one_scale = true,
                             .of = speedup_of,
                             .ideal = ideal_speedup};
}

struct quantity values_quantity(const struct metric *metric, const char *label) {
    return (struct quantity){.subject = metric->name,
                             .name = metric_title(metric),
                             .label = label,
                             .unit = metric->unit,
                             .notation = notation_of_unit(metric->unit),
                             .may_be_log = true,
                             .of = value_of};
}

GPtrArray *view_axes(const struct view *view) {
    static const char *const unordered[] = {KEY_NAME(label), KEY_NAME(variant), SEED_KEY, NULL};
    GPtrArray *axes = g_ptr_array_new(), *lesser = g_ptr_array_new();
    int coordinates = 0;
    for (guint k = 0; k < view->swept->len; k++) {
        char *name = view->swept->pdata[k];
        size_t count = entries_count_numbers(view->measured, name);
        bool chief = g_str_equal(name, SIZE_KEY) || g_strcmp0(name, view->section->processors) == 0;
        bool shape = !chief && g_str_equal(name, KEY_NAME(threads)) &&
                     view_sweeps(view, view->section->processors);
        if (count < 2 || shape || g_strv_contains(unordered, name))
            continue;
        if (is_coordinate(name))
            g_ptr_array_insert(axes, coordinates++, name);
        else if (chief || count > 2)
            g_ptr_array_add(count > 2 ? axes : lesser, name);
    }
    /* Two sizes make a poor chart beside a better one, but two core counts are all a laptop has. */
    if (axes->len)
        names_remove(lesser, SIZE_KEY);
    g_ptr_array_extend_and_steal(axes, lesser);
    g_ptr_array_set_size(axes, (int)MIN(axes->len, MOST_AXES));
    return axes;
}

GPtrArray *quantity_entries(const struct quantity *quantity, const struct view *view) {
    GPtrArray *known = g_ptr_array_new();
    for (guint i = 0; i < view->measured->len; i++)
        if (fabs(quantity->of(view->measured->pdata[i]).median) < 1e100)
            g_ptr_array_add(known, view->measured->pdata[i]);
    return known;
}

char *view_axis_label(const struct view *view) {
    const struct metric *metric = view->metric;
    const struct column *key = section_key(view->section, STEPS_KEY);
    const char *steps = view_common_value(view, STEPS_KEY);
    if (!g_str_equal(metric->name, METRIC_TIME))
        return metric_with_unit(metric);
    if (key && steps)
        return g_strdup_printf("time for %s %s", steps, *key->unit ? key->unit : "steps");
    g_autofree char *rule = family_key(FAMILY_EXTRACT, METRIC_TIME);
    return g_strdup(view_common_value(view, rule)                ? "time that the program prints"
                    : view_common_value(view, KEY_NAME(command)) ? "wall time of the command"
                                                                 : "time for one run");
}

/* A turn in a line is worth a word if it goes so far beyond both ends. */
static const double TURN = 0.15;

/* Interned: "1.20 ms", or for a count "26.5 million cell updates/s". */
static const char *value_text(const struct quantity *quantity, const struct entry *entry) {
    static const char *const words[] = {"", " thousand", " million", " billion", " trillion"};
    double value = quantity->of(entry).median;
    if (!quantity->is_count)
        return g_intern_string(quantity->unit ? format_value(value, quantity->unit).text
                               : quantity->notation == NOTATION_PERCENT
                                   ? format_percent(value).text
                                   : format_number(value).text);
    size_t index = 0;
    for (; value >= 999.5 && index + 1 < G_N_ELEMENTS(words); index++)
        value /= 1000;
    g_autofree char *text =
        g_strconcat(format_number(value).text, words[index], " ", quantity->label, NULL);
    return g_intern_string(text);
}

/* The highest entry, or with a sign of -1 the lowest. */
static const struct entry *extreme(const struct quantity *quantity, const GPtrArray *entries,
                                   int sign) {
    const struct entry *found = entries_first(entries);
    for (guint i = 1; i < entries->len; i++)
        if (sign * quantity->of(entries->pdata[i]).median > sign * quantity->of(found).median)
            found = entries->pdata[i];
    return found;
}

static bool lie_together(const struct quantity *quantity, const GPtrArray *entries) {
    const double least = quantity->of(extreme(quantity, entries, -1)).median;
    return quantity->of(extreme(quantity, entries, 1)).median - least <= 0.02 * fabs(least);
}

static void say_range(GString *caption, const struct quantity *quantity, const GPtrArray *entries,
                      const GPtrArray *keys) {
    const struct entry *low = extreme(quantity, entries, -1), *high = extreme(quantity, entries, 1);
    const char *least = value_text(quantity, low), *most = value_text(quantity, high);
    g_autofree char *low_name = entry_name(low, keys), *high_name = entry_name(high, keys);
    if (g_str_equal(least, most)) {
        g_string_append_printf(caption, " %s is %s%s.", name_as_singular(quantity->name), least,
                               entries->len > 1 ? " for all" : "");
        return;
    }
    g_string_append_printf(
        caption, " %s ranges from %s (%s) to %s (%s)%s.", name_as_singular(quantity->name), least,
        *low_name ? low_name : "serial", most, *high_name ? high_name : "serial",
        quantity->of(low).high >= quantity->of(high).low ? ", but the error bars overlap" : "");
}

static void say_place(GString *caption, const struct quantity *quantity, const struct entry *entry,
                      const char *x_key) {
    g_autofree char *place = entry_place(entry, x_key);
    g_string_append_printf(caption, " %s %s", value_text(quantity, entry), place);
}

static void say_line(GString *caption, const struct quantity *quantity, const GPtrArray *line,
                     const char *x_key) {
    const double first = quantity->of(entries_first(line)).median;
    const double last = quantity->of(entries_last(line)).median;
    if (line->len > 1 && lie_together(quantity, line)) {
        g_string_append_printf(caption, " %s stays level, at about %s.",
                               name_as_singular(quantity->name),
                               value_text(quantity, entries_last(line)));
        return;
    }
    g_string_append_printf(caption, " %s %s", name_as_singular(quantity->name),
                           line->len == 1 ? "is"
                           : last > first ? "rises from"
                           : last < first ? "falls from"
                                          : "goes from");
    say_place(caption, quantity, entries_first(line), x_key);
    if (line->len > 1)
        say_place(g_string_append(caption, " to"), quantity, entries_last(line), x_key);
    for (int sign = 1; sign >= -1; sign -= 2) {
        const struct entry *turn = extreme(quantity, line, sign);
        const double value = quantity->of(turn).median;
        if (sign * value - fmax(sign * first, sign * last) > TURN * fabs(value)) {
            g_string_append(caption, sign > 0 ? ", with a peak of" : ", with a low of");
            say_place(caption, quantity, turn, x_key);
            break;
        }
    }
    g_string_append_c(caption, '.');
}

/* Lines are compared at the last place that two of them reach. If they do not differ there, the
 * shape of the longest says more. */
void caption_lines(GString *caption, const struct quantity *quantity, const GPtrArray *panel,
                   const char *title, const GPtrArray *line_keys, const char *x_key) {
    g_autoptr(GPtrArray) places = entries_split_by(panel, x_key);
    const GPtrArray *shared = NULL;
    for (guint i = 0; i < places->len; i++)
        if (((const GPtrArray *)places->pdata[i])->len > 1 && (i > 0 || places->len == 1))
            shared = places->pdata[i];
    if (shared && (places->len == 1 || !lie_together(quantity, shared))) {
        g_autofree char *place = entry_place(entries_first(shared), x_key);
        *place = g_ascii_toupper(*place);
        g_string_append_printf(caption, "%s%s%s, the", place, *title ? " with " : "", title);
        say_range(caption, quantity, shared, line_keys);
    } else {
        g_autoptr(GPtrArray) lines = entries_split(panel, line_keys);
        const GPtrArray *line = lines->pdata[0];
        for (guint i = 1; i < lines->len; i++)
            if (((const GPtrArray *)lines->pdata[i])->len >= line->len)
                line = lines->pdata[i];
        g_autofree char *name = entry_name(entries_first(line), line_keys);
        if (*name || *title)
            g_string_append_printf(caption, "For %s%s%s, ", name, *name && *title ? ", " : "",
                                   title);
        say_line(g_string_append(caption, *name || *title ? "the" : "The"), quantity, line, x_key);
    }
}

void caption_bars(GString *caption, const struct quantity *quantity, const GPtrArray *rows) {
    say_range(g_string_append(caption, "The"), quantity, rows, entries_first(rows)->view->swept);
}
