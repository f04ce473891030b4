/* A quantity to plot, and a sentence on what its chart shows, which is read off the data. */
#include "analysis/charts/quantity.h"

#include "analysis/study/axes.h"
#include "common/format.h"

#include <math.h>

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
        return *metric->unit && notation_of_unit(metric->unit) == NOTATION_PLAIN
                   ? g_strdup_printf("%s (%s)", metric_title(metric), metric->unit)
                   : g_strdup(metric_title(metric));
    if (key && steps)
        return g_strdup_printf("time for %s %s", steps, *key->unit ? key->unit : "steps");
    g_autofree char *rule = family_key(FAMILY_EXTRACT, METRIC_TIME);
    return g_strdup(view_common_value(view, rule)                ? "time that the program prints"
                    : view_common_value(view, KEY_NAME(command)) ? "wall time of the command"
                                                                 : "time for one run");
}

/* A turn in a line is worth a word if it goes so far beyond both ends. */
static const double TURN = 0.15;

static struct number_text value_text(const struct quantity *quantity, const struct entry *entry) {
    const double value = quantity->of(entry).median;
    if (quantity->unit)
        return format_value(value, quantity->unit);
    struct number_text text = notation_format(quantity->notation, value);
    if (quantity->is_count) {
        g_strlcat(text.text, " ", sizeof text.text);
        g_strlcat(text.text, quantity->label, sizeof text.text);
    }
    return text;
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
    const struct number_text least = value_text(quantity, low), most = value_text(quantity, high);
    g_autofree char *low_name = entry_name(low, keys), *high_name = entry_name(high, keys);
    if (g_str_equal(least.text, most.text)) {
        g_string_append_printf(caption, " %s is %s%s.", quantity->name, least.text,
                               entries->len > 1 ? " for all" : "");
        return;
    }
    g_string_append_printf(
        caption, " %s ranges from %s (%s) to %s (%s)%s.", quantity->name, least.text,
        *low_name ? low_name : "serial", most.text, *high_name ? high_name : "serial",
        quantity->of(low).high >= quantity->of(high).low ? ", but the error bars overlap" : "");
}

static void say_place(GString *caption, const struct quantity *quantity, const struct entry *entry,
                      const char *x_key) {
    g_string_append_printf(caption, " %s at %s=%s", value_text(quantity, entry).text,
                           key_short_name(x_key), entry_key(entry, x_key));
}

static void say_line(GString *caption, const struct quantity *quantity, const GPtrArray *line,
                     const char *x_key) {
    const double first = quantity->of(entries_first(line)).median;
    const double last = quantity->of(entries_last(line)).median;
    if (line->len > 1 && lie_together(quantity, line)) {
        g_string_append_printf(caption, " %s stays level, at about %s.", quantity->name,
                               value_text(quantity, entries_last(line)).text);
        return;
    }
    g_string_append_printf(caption, line->len > 1 ? " %s goes from" : " %s is", quantity->name);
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

static void add_remark(GString *caption, const struct quantity *quantity) {
    if (quantity->remark)
        g_string_append_printf(caption, " %s", quantity->remark);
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
        g_string_append_printf(caption, "At %s%s%s=%s, the", title, *title ? " and " : "",
                               key_short_name(x_key), entry_key(entries_first(shared), x_key));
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
        say_line(g_string_append(caption, caption->len ? "the" : "The"), quantity, line, x_key);
    }
    add_remark(caption, quantity);
}

void caption_bars(GString *caption, const struct quantity *quantity, const GPtrArray *rows) {
    say_range(g_string_append(caption, "The"), quantity, rows, entries_first(rows)->view->swept);
    add_remark(caption, quantity);
}
