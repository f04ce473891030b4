/* The tables of a section. */
#include "analysis/report/tables.h"

#include "analysis/document/format.h"
#include "analysis/study/axes.h"
#include "analysis/study/outcome.h"
#include "analysis/study/speedup.h"
#include "analysis/study/views.h"

#include <math.h>

struct table *table_begin(const struct view *view, const char *subject, const char *caption,
                          const GPtrArray *keys, guint rows) {
    g_autofree char *name = g_strdup_printf("%s-%s", view->section->slug, subject);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s: %s", view->section->title, caption);
    if (rows > MOST_TABLE_ROWS)
        g_string_append_printf(text,
                               " These are the first %d of %u rows; metrics.csv has them all.",
                               MOST_TABLE_ROWS, rows);
    struct table *table = table_create(name, text->str);
    table->keys = MAX(1, keys->len);
    for (guint k = 0; k < keys->len; k++)
        table_add_header(table, key_short_name(keys->pdata[k]));
    return table;
}

void add_choices(struct table *table, const struct entry *entry, const GPtrArray *keys) {
    for (guint k = 0; k < keys->len; k++) {
        bool counts = g_strcmp0(keys->pdata[k], entry->section->processors) == 0;
        table_add(table,
                  counts ? entry_key(entry, keys->pdata[k]) : entry_choice(entry, keys->pdata[k]));
    }
}

GPtrArray *shown_keys(const struct view *view, const char *but) {
    GPtrArray *keys = view_swept_but(view, but);
    const struct column *processors =
        view->section->processors ? section_key(view->section, view->section->processors) : NULL;
    if (processors && section_varies(view->section, processors) &&
        !view_sweeps(view, processors->name))
        g_ptr_array_add(keys, processors->name);
    return keys;
}

/* The caption says so if all rows have as many samples. Returns whether they need a column. */
static bool count_samples(GString *caption, const GPtrArray *rows, const char *metric) {
    const size_t count = rows->len ? entry_sample_count(entries_first(rows), metric) : 0;
    bool differ = count == 0;
    for (guint i = 1; i < rows->len; i++)
        differ |= entry_sample_count(rows->pdata[i], metric) != count;
    if (!differ)
        g_string_append_printf(caption, ", from %zu sample%s%s", count, text_plural(count),
                               rows->len > 1 ? " each" : "");
    g_string_append_c(caption, '.');
    return differ;
}

/* A lone base is named above the table, and one among the rows shows by its speed-up of 1. */
static bool needs_bases(const GPtrArray *rows) {
    g_autoptr(GHashTable) bases = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < rows->len; i++) {
        const struct entry *base = ((const struct entry *)rows->pdata[i])->base;
        if (base)
            g_hash_table_add(bases, (struct point *)base->point);
    }
    const guint count = g_hash_table_size(bases);
    for (guint i = 0; i < rows->len; i++)
        g_hash_table_remove(bases, ((const struct entry *)rows->pdata[i])->point);
    return count > 1 && g_hash_table_size(bases);
}

static void add_scaling(struct table *table, const struct entry *entry, bool brief, bool has_base) {
    table_add(table, format_number(entry->speedup.median).text);
    table_add(table, format_percent(entry->efficiency.median).text);
    if (brief)
        return;
    g_autofree char *base = has_base && entry->base ? entry_describe_base(entry) : NULL;
    table_add(table,
              format_percent(entry->serial_fraction > 1 ? NAN : entry->serial_fraction).text);
    table_add(table, base);
}

/* Points that never ran are only counted. A program's long table is sampled evenly, since its
 * first rows say little of the rest. */
static GPtrArray *shown_entries(const struct view *view, bool brief, GString *remarks) {
    enum { BRIEF_ROWS = 24 };
    g_autoptr(GPtrArray) started = g_ptr_array_new(), sorted = g_ptr_array_new();
    guint skipped = 0;
    for (guint i = 0; i < view->entries->len; i++) {
        struct entry *entry = view->entries->pdata[i];
        if (point_status(entry->point) == STATUS_SKIPPED)
            skipped++;
        else if (point_status(entry->point) != STATUS_PENDING)
            g_ptr_array_add(started, entry);
    }
    g_autoptr(GPtrArray) groups = entries_split(started, view->swept);
    for (guint g = 0; g < groups->len && (view->is_table || sorted->len < MOST_TABLE_ROWS); g++)
        g_ptr_array_extend(sorted, groups->pdata[g], NULL, NULL);
    GPtrArray *rows = thinned(sorted, brief && view->is_table ? BRIEF_ROWS : MOST_TABLE_ROWS);
    const guint pending = view->entries->len - started->len - skipped;
    if (skipped)
        g_string_append_printf(remarks, " Not shown: %u skipped.", skipped);
    if (pending)
        g_string_append_printf(remarks, " Not shown: %u pending.", pending);
    if (rows->len < started->len)
        g_string_append_printf(remarks, " These are %u of %u rows; metrics.csv has them all.",
                               rows->len, started->len);
    return rows;
}

struct table *values_table(const struct view *view, bool brief) {
    const struct metric *metric = view->metric;
    const char *work_unit = section_work_unit(view->section);
    g_autoptr(GString) caption = g_string_new(NULL), remarks = g_string_new(NULL);
    g_autoptr(GPtrArray) keys = shown_keys(view, NULL), rows = shown_entries(view, brief, remarks);
    g_string_printf(caption, "median %s", metric_title(metric));
    const bool has_samples = count_samples(caption, rows, metric->name);
    g_string_append(caption, remarks->str);
    g_autofree char *slug = name_to_slug(metric->name);
    g_autofree char *subject =
        view == view->section->objective ? g_strdup("points") : g_strconcat("table-", slug, NULL);
    g_autofree char *rate = g_strdup_printf("%s/s", *work_unit ? work_unit : "work");
    struct table *table = table_begin(view, subject, caption->str, keys, 0);
    const bool scales = view_has_speedups(view), has_bases = needs_bases(rows);
    table_add_headers(table, (const char *[]){"samples", "median", "95% interval", rate, NULL});
    if (scales)
        table_add_headers(table, (const char *[]){"speed-up", "efficiency",
                                                  brief ? NULL : "serial fraction", "base", NULL});
    table_add_header(table, "note");

    for (guint i = 0; i < rows->len; i++) {
        const struct entry *entry = rows->pdata[i];
        g_autofree char *caveats = entry_caveats(entry);
        add_choices(table, entry, keys);
        table_add(table,
                  has_samples ? number_count(entry_sample_count(entry, metric->name)).text : NULL);
        table_add(table, format_value(entry->value.median, metric->unit).text);
        table_add(table, format_interval(entry->value, metric->unit).text);
        table_add(table,
                  format_prefixed(brief && scales ? NAN : entry_rate(entry).median, "").text);
        if (scales)
            add_scaling(table, entry, brief, has_bases);
        table_add(table, entry_is_ok(entry) ? caveats : status_name(point_status(entry->point)));
    }
    return table;
}

struct table *stack_table(const struct section *section, const struct stack *stack) {
    const struct view *view = section->points;
    g_autoptr(GPtrArray) keys = shown_keys(view, NULL), known = g_ptr_array_new();
    double shares[MOST_PARTS];
    for (guint i = 0; i < view->measured->len; i++)
        if (stack_has_overhead(stack, view->measured->pdata[i], shares))
            g_ptr_array_add(known, view->measured->pdata[i]);
    g_autofree char *subject = name_to_slug(stack->name);
    g_autoptr(GString) caption = g_string_new("where the time of the parallel runs goes");
    const bool has_samples = count_samples(caption, known, stack->parts[0]->name);
    struct table *table = table_begin(view, subject, caption->str, keys, known->len);
    for (guint p = 0; p < stack->count; p++)
        table_add_header(table, metric_title(stack->parts[p]));
    table_add_headers(
        table, (const char *[]){stack->aside ? metric_title(stack->aside) : "", "samples", NULL});
    for (guint i = 0; i < MIN(known->len, MOST_TABLE_ROWS); i++) {
        const struct entry *entry = known->pdata[i];
        stack_shares(stack, entry, shares);
        add_choices(table, entry, keys);
        for (guint p = 0; p < stack->count; p++)
            table_add(table, format_percent(shares[p]).text);
        table_add(table, format_percent(stack_aside(stack, entry)).text);
        const size_t samples = entry_sample_count(entry, stack->parts[0]->name);
        table_add(table, has_samples ? number_count(samples).text : NULL);
    }
    return table;
}

/* Three cells: its value, or else its note; its bound; and the one over the other. */
static void add_metric(struct table *table, const struct entry *entry,
                       const struct metric *metric) {
    const struct metric *bound = section_bound_of(entry->section, metric);
    const double value = entry_estimate(entry, metric->name).median;
    const double limit = bound ? entry_estimate(entry, bound->name).median : NAN;
    table_add(table, isnan(value) ? entry_note(entry, metric->name)
                                  : format_value(value, metric->unit).text);
    table_add(table, format_value(limit, metric->unit).text);
    table_add(table, format_percent(value / limit).text);
}

/* Named times and sizes beside the timed part, such as a set-up, are listed without a chart. */
static bool is_cost(const struct section *section, const struct metric *metric) {
    const GPtrArray *measured = section->points->measured;
    return *metric->label && !*metric->stack && metric != section->objective->metric &&
           !g_str_equal(metric->name, METRIC_TIME) &&
           (g_str_equal(metric->unit, "s") || g_str_equal(metric->unit, "B")) && measured->len &&
           entry_sample_count(entries_last(measured), metric->name);
}

struct table *metrics_table(const struct section *section) {
    const struct view *points = section->points;
    g_autoptr(GPtrArray) keys = shown_keys(points, NULL), metrics = g_ptr_array_new();
    for (guint v = 0; v < section->views->len; v++) {
        const struct view *view = section->views->pdata[v];
        if (!view->is_table && (v > 0 || section_bound_of(section, view->metric)))
            g_ptr_array_add(metrics, (struct metric *)view->metric);
    }
    for (guint m = 0; m < section->experiment->metrics->len; m++)
        if (is_cost(section, section_metric_at(section, m)) &&
            !g_ptr_array_find(metrics, section_metric_at(section, m), NULL))
            g_ptr_array_add(metrics, (struct metric *)section_metric_at(section, m));
    const guint rows = metrics->len ? points->measured->len : 0;
    struct table *table =
        table_begin(points, "metrics", "what else was measured, as medians.", keys, rows);
    for (guint m = 0; m < metrics->len; m++) {
        const struct metric *bound = section_bound_of(section, metrics->pdata[m]);
        const char *limit = bound ? metric_title(bound) : "";
        g_autofree char *share = g_strconcat("of the ", limit, NULL);
        table_add_headers(table,
                          (const char *[]){metric_title(metrics->pdata[m]), limit, share, NULL});
    }
    for (guint i = 0; i < MIN(rows, MOST_TABLE_ROWS); i++) {
        add_choices(table, points->measured->pdata[i], keys);
        for (guint m = 0; m < metrics->len; m++)
            add_metric(table, points->measured->pdata[i], metrics->pdata[m]);
    }
    return table;
}
