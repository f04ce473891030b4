/* The tables of a section: its values, its laws, and the parts of its time. */
#include "analysis/report/tables.h"

#include "analysis/report/acceptance.h"
#include "analysis/report/forecasts.h"
#include "analysis/report/profiles.h"
#include "analysis/study/axes.h"
#include "analysis/study/breakdown.h"
#include "analysis/study/fits.h"
#include "analysis/study/outliers.h"
#include "analysis/study/outputs.h"
#include "analysis/study/speedup.h"
#include "analysis/study/timers.h"
#include "common/format.h"

#include <math.h>

/* A table with a column for each of `keys`. */
static struct table *table_begin(const struct view *view, const char *subject, const char *caption,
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
        table_add_column(table, NULL, key_short_name(keys->pdata[k]));
    return table;
}

static void add_choices(struct table *table, const struct entry *entry, const GPtrArray *keys) {
    for (guint k = 0; k < keys->len; k++) {
        const char *name = keys->pdata[k];
        const bool is_choice =
            view_sweeps(entry->view, name) && !section_counts(entry->section, name);
        table_add_text(table, is_choice ? entry_choice(entry, name) : entry_key(entry, name));
    }
}

static bool varies(const struct section *section, const char *name) {
    return name && section_varies(section, section_key(section, name));
}

/* The swept keys but for one, with the processors of runs that they name by something else. */
static GPtrArray *shown_keys(const struct view *view, const char *but) {
    GPtrArray *keys = view_swept_but(view, but);
    const char *processors = view->section->processors;
    if (varies(view->section, processors) && !view_sweeps(view, processors))
        g_ptr_array_add(keys, (char *)processors);
    return keys;
}

/* Of a key that only changes along with the swept ones: whether a reader needs it too. Those are a
 * problem that is zipped or grows, and the nodes, GPUs and cores that a count stands for. */
static bool is_worth_showing(const struct section *section, const struct column *key) {
    const char *cores = varies(section, KEY_NAME(cores)) ? KEY_NAME(cores) : KEY_NAME(ranks);
    if (key->role == ROLE_RESOURCE)
        return g_str_equal(key->name, KEY_NAME(nodes)) || g_str_equal(key->name, KEY_NAME(gpus)) ||
               (section_counts(section, KEY_NAME(nodes)) && g_str_equal(key->name, cores));
    const bool is_chosen = section_requests(section, key) || !g_hash_table_size(section->requested);
    return (is_chosen || (key->grows && section->weak)) &&
           !g_str_equal(key->name, KEY_NAME(command)) &&
           (key->role == ROLE_PROBLEM ||
            entries_count_numbers(section->points->entries, key->name) > 1);
}

GPtrArray *point_keys(const struct view *view) {
    GPtrArray *keys = shown_keys(view, NULL);
    for (guint k = 0; k < view->section->experiment->columns->len; k++) {
        const struct column *key = view->section->experiment->columns->pdata[k];
        if (section_varies(view->section, key) && !names_hold(keys, key->name) &&
            is_worth_showing(view->section, key))
            g_ptr_array_add(keys, key->name);
    }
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

static void add_speedup(struct table *table, const struct entry *entry, bool brief, bool has_base) {
    const bool has_fraction = !brief && entry->serial_fraction <= 1;
    g_autofree char *base = has_base && entry->base && !brief ? entry_describe_base(entry) : NULL;
    table_add(table, cell_estimate(CELL_REAL, entry->speedup, NULL));
    table_add(table, cell_estimate(CELL_SHARE, entry->efficiency, NULL));
    table_add(table, has_fraction ? cell_share(entry->serial_fraction) : EMPTY_CELL);
    table_add_text(table, base);
}

/* Points that never ran are only counted. A long table is thinned, since its
 * first rows say little of the rest. */
static GPtrArray *shown_entries(const struct view *view, bool brief, GString *remarks) {
    enum { BRIEF_ROWS = 24 };
    g_autoptr(GPtrArray) started = g_ptr_array_new(), sorted = g_ptr_array_new();
    guint skipped = 0;
    for (guint i = 0; i < view->entries->len; i++) {
        struct entry *entry = view->entries->pdata[i];
        if (entry_status(entry) == STATUS_SKIPPED)
            skipped++;
        else if (entry_status(entry) != STATUS_PENDING)
            g_ptr_array_add(started, entry);
    }
    g_autoptr(GPtrArray) groups = entries_split(started, view->swept);
    for (guint g = 0; g < groups->len; g++)
        g_ptr_array_extend(sorted, groups->pdata[g], NULL, NULL);
    GPtrArray *rows =
        entries_thinned(sorted, brief && view->is_table ? BRIEF_ROWS : MOST_TABLE_ROWS);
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

/* Seconds and bytes are left out, since each cell has the unit that suits it. */
static char *caption_name(const struct metric *metric) {
    return unit_takes_prefix(metric->unit) ? g_strdup(metric_title(metric))
                                           : metric_with_unit(metric);
}

static struct table *values_table(const struct view *view, bool brief) {
    const struct metric *metric = view->metric;
    const char *work_unit = section_work_unit(view->section);
    g_autoptr(GString) caption = g_string_new(NULL), remarks = g_string_new(NULL);
    g_autoptr(GPtrArray) keys = point_keys(view), rows = shown_entries(view, brief, remarks);
    g_autofree char *quantity = caption_name(metric);
    g_string_printf(caption, "median %s", quantity);
    const bool has_samples = count_samples(caption, rows, metric->name);
    g_string_append(caption, remarks->str);
    g_autofree char *slug = name_to_slug(metric->name);
    g_autofree char *subject =
        view == view->section->objective ? g_strdup("points") : g_strconcat("table-", slug, NULL);
    g_autofree char *rate = g_strdup_printf("%s/s", *work_unit ? work_unit : "work");
    struct table *table = table_begin(view, subject, caption->str, keys, 0);
    const bool scales = view_has_speedups(view), has_bases = needs_bases(rows);
    table_add_columns(table, (const struct table_column[]){
                                 {.heading = "samples"},
                                 {.heading = "median", .interval_heading = "95% interval"},
                                 {.heading = rate},
                                 {0}});
    if (scales)
        table_add_headings(table, "speed-up", "efficiency", "serial fraction", "base", NULL);
    table_add_column(table, NULL, "note");

    for (guint i = 0; i < rows->len; i++) {
        const struct entry *entry = rows->pdata[i];
        g_autofree char *caveats = entry_caveats(entry);
        add_choices(table, entry, keys);
        table_add(table,
                  has_samples ? cell_count(entry_sample_count(entry, metric->name)) : EMPTY_CELL);
        table_add(table, cell_estimate(CELL_QUANTITY, entry->value, metric->unit));
        table_add(table, brief && scales ? EMPTY_CELL
                                         : cell_estimate(CELL_PREFIXED, entry_rate(entry), NULL));
        if (scales)
            add_speedup(table, entry, brief, has_bases);
        table_add_text(table, entry_is_ok(entry) ? caveats : status_name(entry_status(entry)));
    }
    return table;
}

static struct table *stack_table(const struct section *section, const struct stack *stack) {
    const struct view *view = section->points;
    g_autoptr(GPtrArray) keys = point_keys(view), known = g_ptr_array_new();
    double shares[MOST_PARTS];
    for (guint i = 0; i < view->measured->len; i++)
        if ((stack->timers ? stack_shares : stack_has_overhead)(stack, view->measured->pdata[i],
                                                                shares))
            g_ptr_array_add(known, view->measured->pdata[i]);
    g_autofree char *subject = name_to_slug(stack->name);
    g_autoptr(GString) caption = g_string_new(
        stack->timers ? "the share of each of the program's timers. Together they make 100%."
                      : "each part's share of the time of the parallel runs");
    const bool has_samples = !stack->timers && count_samples(caption, known, stack->parts[0]->name);
    struct table *table = table_begin(view, subject, caption->str, keys, known->len);
    for (guint p = 0; p < stack->count; p++)
        table_add_column(table, NULL, stack_part_title(stack, p));
    table_add_headings(table, stack->aside ? metric_title(stack->aside) : "", "samples", NULL);
    for (guint i = 0; i < MIN(known->len, MOST_TABLE_ROWS); i++) {
        const struct entry *entry = known->pdata[i];
        stack_shares(stack, entry, shares);
        add_choices(table, entry, keys);
        for (guint p = 0; p < stack->count; p++)
            table_add(table, cell_share(shares[p]));
        table_add(table, cell_share(stack_aside(stack, entry)));
        table_add(table, has_samples ? cell_count(entry_sample_count(entry, stack->parts[0]->name))
                                     : EMPTY_CELL);
    }
    return table;
}

/* Three cells: its value, or else its note; its bound; and the one over the other. */
static void add_metric(struct table *table, const struct entry *entry,
                       const struct metric *metric) {
    const struct metric *bound = section_bound_of(entry->section, metric);
    const double value = entry_estimate(entry, metric->name).median;
    const double limit = bound ? entry_estimate(entry, bound->name).median : NAN;
    table_add(table, isnan(value) ? cell_text(entry_note(entry, metric->name))
                                  : cell_quantity(value, metric->unit));
    table_add(table, cell_quantity(limit, metric->unit));
    table_add(table, value > limit ? cell_text("above it") : cell_share(value / limit));
}

/* Named times and sizes beside the timed part, such as a set-up, are listed without a chart. */
static bool is_cost(const struct section *section, const struct metric *metric) {
    const GPtrArray *measured = section->points->measured;
    return *metric->label && !*metric->stack && metric != section->objective->metric &&
           !g_str_equal(metric->name, METRIC_TIME) &&
           (g_str_equal(metric->unit, "s") || g_str_equal(metric->unit, "B")) && measured->len &&
           entry_sample_count(entries_last(measured), metric->name);
}

static struct table *metrics_table(const struct section *section) {
    enum { MOST_NAMED_METRICS = 6 };
    const bool has_times = section->points->measured->len || section->objective->is_table;
    const struct view *points = has_times ? section->points : section->objective;
    g_autoptr(GPtrArray) keys = point_keys(points), metrics = g_ptr_array_new();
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
    g_autoptr(GPtrArray) titles = g_ptr_array_new_with_free_func(g_free);
    for (guint m = 0; m < metrics->len; m++)
        g_ptr_array_add(titles, caption_name(metrics->pdata[m]));
    g_autofree char *list = text_list(titles, MOST_NAMED_METRICS);
    g_autofree char *caption = g_strdup_printf("median %s.", list);
    struct table *table = table_begin(points, "metrics", caption, keys, rows);
    for (guint m = 0; m < metrics->len; m++) {
        const struct metric *bound = section_bound_of(section, metrics->pdata[m]);
        const char *limit = bound ? metric_title(bound) : "";
        g_autofree char *share = g_strconcat("share of the ", limit, NULL);
        table_add_headings(table, metric_title(metrics->pdata[m]), limit, share, NULL);
    }
    for (guint i = 0; i < MIN(rows, MOST_TABLE_ROWS); i++) {
        add_choices(table, points->measured->pdata[i], keys);
        for (guint m = 0; m < metrics->len; m++)
            add_metric(table, points->measured->pdata[i], metrics->pdata[m]);
    }
    return table;
}

static void add_limits(struct table *table, const struct fit *fit, const GPtrArray *keys) {
    const struct limits limits = fit_limits(fit);
    if (limits.law == LAW_OTHER)
        return;
    const bool is_usl = limits.law == LAW_USL;
    add_choices(table, fit->first, keys);
    table_add(table, is_usl ? EMPTY_CELL : cell_estimate(CELL_SHARE, limits.serial_fraction, NULL));
    table_add(table, is_usl ? cell_share(limits.contention) : EMPTY_CELL);
    table_add(table, is_usl ? cell_real(limits.coherence) : EMPTY_CELL);
    table_add(table, cell_share(fit->laws->scatter));
    table_add_text(table, is_usl ? "USL" : "Amdahl");
}

static struct table *scaling_table(const struct view *view) {
    const char *processors = view->section->processors;
    g_autoptr(GPtrArray) keys = shown_keys(view, processors);
    g_autoptr(GPtrArray) all = view_series_along(view, view->section->weak ? NULL : processors);
    g_autofree char *caption = g_strdup_printf(
        "Amdahl's law or the Universal Scalability Law (USL), for each series whose likeliest law "
        "is one of them. The serial fraction is a share of the time on one %s. The misfit is the "
        "typical distance of the points from the law.",
        processors_word(view->section, 1));
    struct table *table = table_begin(view, "scaling", caption, keys, all->len);
    table_add_columns(
        table, (const struct table_column[]){
                   {.heading = "Amdahl serial fraction", .interval_heading = "95% interval"}, {0}});
    table_add_headings(table, "USL contention", "USL coherence", "misfit", "law", NULL);
    for (guint i = 0; i < MIN(all->len, MOST_TABLE_ROWS); i++) {
        const struct fit *fit = series_fit(all->pdata[i], processors);
        if (fit->laws->draws && fit_is_sound(fit))
            add_limits(table, fit, keys);
    }
    return table;
}

static struct table *growth_table(const struct view *view) {
    const char *size = view_size_key(view);
    g_autoptr(GPtrArray) keys = shown_keys(view, size), all = view_series_along(view, size);
    g_autofree char *caption = g_strdup_printf(
        "how %s grows with %s. The exponent is the slope on logarithmic axes. A law is named "
        "only if its own slope lies in the interval: that of n log n is a little above 1.",
        metric_title(view->metric), size ? size_as_n(size) : "");
    struct table *table = table_begin(view, "growth", caption, keys, all->len);
    table_add_columns(table, (const struct table_column[]){
                                 {.heading = "sizes"},
                                 {.heading = "exponent", .interval_heading = "95% interval"},
                                 {.heading = "law"},
                                 {.heading = "the exponent leaves out"},
                                 {0}});
    for (guint i = 0; i < all->len && table_rows(table) < MOST_TABLE_ROWS; i++) {
        const GPtrArray *series = all->pdata[i];
        const struct growth growth = series_growth(series, size);
        if (isnan(growth.exponent.median))
            continue;
        g_autofree char *law = growth_text(&growth),
                        *exceptions = growth_exceptions(&growth, view, size);
        add_choices(table, entries_first(series), keys);
        table_add(table, cell_count(series->len));
        table_add(table, cell_estimate(CELL_EXPONENT, growth.exponent, NULL));
        table_add_text(table, law);
        table_add_text(table, exceptions);
    }
    return table;
}

static void add_law(struct table *table, const struct fit *fit) {
    g_autofree char *name = entry_title_but(fit->last, fit->along);
    g_autofree char *law = fit_is_sound(fit) ? fit_law_text(fit) : g_strdup("none fits");
    g_autofree char *note = fit_is_sound(fit) ? fit_knee_text(fit) : fit_objection(fit);
    table_add_text(table, name);
    table_add_text(table, law);
    table_add_text(table, note);
}

static struct table *laws_table(const struct view *view) {
    const char *processors = view->section->processors;
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    g_autofree char *caption =
        g_strdup_printf("the likeliest law for each series' %s%s%s.", metric_title(view->metric),
                        *view->metric->unit ? " in " : "", view->metric->unit);
    struct table *table = table_begin(view, "laws", caption, none, 0);
    table_add_headings(table, "series", "law", "note", NULL);
    g_autoptr(GPtrArray) all = view_series_along(view, processors);
    for (guint i = 0; i < MIN(all->len, MOST_TABLE_ROWS); i++)
        if (series_fit(all->pdata[i], processors)->laws->draws)
            add_law(table, series_fit(all->pdata[i], processors));
    return table;
}

static void add_values(struct document *document, const struct section *section, bool brief) {
    for (guint v = 0; v < section->views->len; v++)
        if (v == 0 || ((const struct view *)section->views->pdata[v])->is_table)
            document_add_table(document, values_table(section->views->pdata[v], brief));
}

void add_section_tables(struct document *document, const struct section *section) {
    add_acceptance_tables(document, section);
    add_values(document, section, false);
    document_add_table(document, scaling_table(section->objective));
    document_add_table(document, growth_table(section->objective));
    document_add_table(document, laws_table(section->objective));
    add_forecast_tables(document, section, false);
    g_autoptr(GArray) stacks = section_stacks(section);
    for (guint i = 0; i < stacks->len; i++)
        document_add_table(document, stack_table(section, &g_array_index(stacks, struct stack, i)));
    g_autoptr(GArray) timers = section_timers(section);
    const struct stack own = stack_of_timers(timers);
    document_add_table(document, stack_table(section, &own));
    add_profile_tables(document, section, false);
    if (!section_is_for_outputs(section))
        document_add_table(document, metrics_table(section));
}

void add_brief_tables(struct document *document, const struct section *section, const char *base) {
    add_values(document, section, true);
    if (base)
        document_add(document, BLOCK_PARAGRAPH, "%s", base);
    add_profile_tables(document, section, true);
    add_forecast_tables(document, section, true);
}
