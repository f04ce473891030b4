/* The section on scaling that a request for computer time asks for. */
#include "analysis/report/proposal.h"

#include "analysis/charts/kinds.h"
#include "analysis/document/generated.h"
#include "analysis/document/latex.h"
#include "analysis/report/machines.h"
#include "analysis/report/steps.h"
#include "analysis/report/tables.h"
#include "analysis/study/axes.h"
#include "analysis/study/fits.h"
#include "analysis/study/prices.h"
#include "analysis/study/speedup.h"
#include "common/format.h"

/* From these on, an efficiency and the extra cost of the chosen job call for a word. */
static const double SUPERLINEAR = 1.1, FAR_DEARER = 1.5;

static const char *const hours_names[UNITS] = {
    [UNIT_GPUS] = "GPU-hours", [UNIT_NODES] = "node-hours", [UNIT_CORES] = "core-hours"};

/* A study of ranks or threads keeps its word. */
static const char *unit_word(const struct section *section, enum unit unit, double count) {
    static const char *const words[UNITS][2] = {
        {"GPU", "GPUs"}, {"node", "nodes"}, {"core", "cores"}};
    return unit == UNIT_CORES && section_counts_cores(section) ? processors_word(section, count)
                                                               : words[unit][count != 1];
}

/* The first that is known. */
static enum unit charged_unit(const struct price *price) {
    enum unit unit = 0;
    while (unit < UNIT_CORES && isnan(price->counts[unit]))
        unit++;
    return unit;
}

static double cost_of(const struct entry *entry, const struct production *production) {
    const struct price price = price_of(entry, production);
    return price_in(&price, charged_unit(&price)).median;
}

/* "1,000,000" */
static char *grouped_factor(const struct production *production) {
    g_autoptr(GRegex) groups = g_regex_new("\\G\\d{1,3}(?=(\\d{3})+$)", 0, 0, NULL);
    return g_regex_replace(groups, key_value_text(production->factor).text, -1, 0, "\\0,", 0, NULL);
}

/* With as many digits as show on which side of the limit it lies. */
static struct number_text efficiency_text(double share, const struct production *production) {
    struct number_text text = format_percent(share);
    for (int digits = 1; digits < 8 && is_efficient(g_ascii_strtod(text.text, NULL) / 100,
                                                    production) != is_efficient(share, production);
         digits++)
        g_snprintf(text.text, sizeof text.text, "%.*f%%", digits, 100 * share);
    return text;
}

static GPtrArray *joined(const GPtrArray *all) {
    GPtrArray *entries = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++)
        g_ptr_array_extend(entries, all->pdata[i], NULL, NULL);
    return entries;
}

/* ---- The table ---- */

/* Those of the report's table that differ among the rows. The counts have columns of their own. A
 * key that is not swept is needed only where it may be a problem that grows. */
static GPtrArray *naming_keys(const struct view *view, const GPtrArray *rows) {
    const struct section *section = view->section;
    const bool may_grow = section->weak || !view_has_speedups(view);
    GPtrArray *keys = point_keys(view);
    for (guint k = keys->len; k-- > 0;) {
        const char *name = keys->pdata[k];
        g_autoptr(GPtrArray) values = entries_split_by(rows, name);
        const bool grows = may_grow && section_key(section, name)->role != ROLE_RESOURCE;
        if (values->len < 2 || section_counts(section, name) || !(grows || view_sweeps(view, name)))
            g_ptr_array_remove_index(keys, k);
    }
    return keys;
}

static void add_row(struct table *table, const struct entry *entry, const GPtrArray *keys,
                    const struct production *production) {
    const struct price price = price_of(entry, production);
    for (guint k = 0; k < keys->len; k++)
        table_add_text(table, entry_key(entry, keys->pdata[k]));
    for (enum unit u = 0; u < UNITS; u++) {
        const bool is_shown = u != UNIT_CORES || section_counts_cores(entry->section);
        table_add(table, is_shown && price.counts[u] > 0 ? cell_count((uint64_t)price.counts[u])
                                                         : EMPTY_CELL);
    }
    table_add(table, cell_quantity(entry_estimate(entry, METRIC_TIME).median, "s"));
    table_add(table, cell_real(isnan(price.efficiency) ? NAN : entry->speedup.median));
    table_add_text(table, efficiency_text(price.efficiency, production).text);
    for (enum unit u = 0; u < UNITS; u++)
        table_add(table, u == charged_unit(&price)
                             ? cell_estimate(CELL_REAL, price_in(&price, u), NULL)
                             : EMPTY_CELL);
}

static struct table *scaling_table(const struct section *section, const GPtrArray *rows,
                                   GPtrArray *chosen, const struct production *production) {
    g_autofree char *factor = grouped_factor(production);
    g_autofree char *caption = g_strdup_printf(
        "%s median time that was measured, and the cost of %s times that work.%s%s",
        !view_has_speedups(section->objective) ? "The"
        : section->weak                        ? "Weak scaling: the"
                                               : "Strong scaling: the",
        factor, chosen->len ? " A star marks the chosen job." : "",
        rows->len < section->objective->measured->len ? " proposal.csv has further points." : "");
    struct table *table = table_create(NULL, caption);
    g_autoptr(GPtrArray) keys = naming_keys(section->objective, rows);
    table->keys = 1 + keys->len + UNITS;
    table_add_column(table, NULL, "");
    for (guint k = 0; k < keys->len; k++)
        table_add_column(table, NULL, key_short_name(keys->pdata[k]));
    for (enum unit u = 0; u < UNITS; u++)
        table_add_column(table, NULL, unit_word(section, u, 2));
    table_add_headings(table, "time", speedup_quantity(section).name, "efficiency", NULL);
    for (enum unit u = 0; u < UNITS; u++)
        table_add_columns(
            table, (const struct table_column[]){
                       {.heading = hours_names[u], .interval_heading = "95% interval"}, {0}});
    for (guint i = 0; i < rows->len; i++) {
        table_add_text(table, g_ptr_array_find(chosen, rows->pdata[i], NULL) ? "*" : NULL);
        add_row(table, rows->pdata[i], keys, production);
    }
    return table;
}

/* ---- The job to ask for ---- */

static void say_job(GString *text, const struct entry *entry, const struct production *production) {
    const struct price price = price_of(entry, production);
    const enum unit unit = charged_unit(&price);
    const struct estimate cost = price_in(&price, unit);
    g_autoptr(GPtrArray) counts = g_ptr_array_new_with_free_func(g_free);
    for (enum unit u = 0; u < UNITS; u++)
        if (price.counts[u] > 0)
            text_note(counts, "%.0f %s", price.counts[u],
                      unit_word(entry->section, u, price.counts[u]));
    g_autofree char *size = text_list(counts, UNITS);
    g_string_append_printf(
        text, "has %s, at %s. There the production work takes %s hours, and costs %s %s", size,
        efficiency_text(price.efficiency, production).text, format_number(price.hours.median).text,
        format_number(cost.median).text, hours_names[unit]);
    if (!isnan(cost.low))
        g_string_append_printf(text, " (95%% interval %s to %s)", format_number(cost.low).text,
                               format_number(cost.high).text);
}

/* Under weak scaling a smaller job does less work, and so is no bargain. */
static void say_doubts(GString *text, const GPtrArray *series, const struct entry *chosen,
                       const struct production *production) {
    const struct entry *cheapest = chosen, *highest = chosen;
    for (guint i = 0; i < series->len; i++) {
        const struct entry *entry = series->pdata[i];
        cheapest = cost_of(entry, production) < cost_of(cheapest, production) ? entry : cheapest;
        highest = entry->efficiency.median > highest->efficiency.median ? entry : highest;
    }
    const struct price price = price_of(cheapest, production);
    g_autofree char *cheap = entry_place(cheapest, chosen->section->processors),
                    *high = entry_place(highest, chosen->section->processors);
    if (highest->efficiency.median > SUPERLINEAR)
        g_string_append_printf(
            text,
            ". Efficiency is %s %s, so the base may be slow, as when its data do not fit in cache "
            "or memory. That makes every efficiency look better",
            format_percent(highest->efficiency.median).text, high);
    if (!chosen->section->weak &&
        cost_of(chosen, production) > FAR_DEARER * cost_of(cheapest, production))
        g_string_append_printf(
            text, ". The work is cheapest %s, where it takes %s hours and costs %s %s", cheap,
            format_number(price.hours.median).text,
            format_number(cost_of(cheapest, production)).text, hours_names[charged_unit(&price)]);
}

static void add_failures(struct document *document, const struct view *view) {
    enum { MOST_NAMED = 8 };
    g_autoptr(GPtrArray) failures = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < view->entries->len; i++) {
        const struct entry *entry = view->entries->pdata[i];
        g_autofree char *name = entry_title_but(entry, NULL);
        if (!entry_is_ok(entry))
            text_note(failures, "%s (%s)", name, status_name(entry_status(entry)));
    }
    g_autofree char *list = text_list(failures, MOST_NAMED);
    if (failures->len)
        document_add(document, BLOCK_ITEM, "There is no valid time for %s.", list);
}

/* The job, if there is one, is added to `jobs`. */
static void add_choice(struct document *document, const GPtrArray *series,
                       const struct production *production, GPtrArray *jobs) {
    const struct entry *chosen = series_choice(series, production), *last = entries_last(series);
    g_autoptr(GPtrArray) naming = view_swept_but(last->view, last->section->processors);
    g_autofree char *name = entry_name(last, naming);
    g_autoptr(GString) text = g_string_new(NULL);
    if (*name)
        g_string_printf(text, "For %s, %s", name, chosen ? "the largest" : "no");
    else
        g_string_assign(text, chosen ? "The largest" : "No");
    g_string_append_printf(text, " job with an efficiency of at least %g%% ",
                           100 * production->efficiency);
    if (chosen) {
        g_ptr_array_add(jobs, (struct entry *)chosen);
        say_job(text, chosen, production);
        say_doubts(text, series, chosen, production);
    } else {
        g_string_append(text, "was measured");
    }
    if (chosen == last && last->view->measured->len == last->view->entries->len)
        g_string_append(text, ". No larger job was measured");
    document_add(document, BLOCK_ITEM, "%s.", text->str);
}

/* ---- The sections ---- */

void proposal_add_charts(const struct study *study, struct charts *charts) {
    for (guint s = 0; study->production.factor > 0 && s < MIN(study->sections->len, MOST_SECTIONS);
         s++) {
        const struct section *section = study->sections->pdata[s];
        if (price_obstacle(section))
            continue;
        g_autoptr(GPtrArray) all = section_best_series(section, &study->production),
                             rows = joined(all);
        struct view shown = *section->objective;
        shown.measured = rows;
        struct quantity quantity = section->weak ? efficiency_quantity : speedup_quantity(section);
        quantity.subject = "proposal";
        const guint first = charts->all->len;
        chart_lines(charts, &shown, &quantity, section->processors);
        if (first < charts->all->len)
            chart_set_text(charts->all->pdata[first], "heading",
                           section->weak ? "Weak scaling" : "Strong scaling", G_MAXINT);
    }
}

static void add_evidence(struct document *document, const struct section *section, GPtrArray *rows,
                         const struct charts *charts) {
    struct view shown = *section->objective;
    shown.measured = rows;
    g_autofree char *base = base_sentence(&shown);
    if (base)
        document_add(document, BLOCK_PARAGRAPH, "%s", base);
    g_autofree char *name = g_strjoin("-", section->slug, "proposal", section->processors, NULL);
    for (guint i = 0; i < charts->all->len; i++) {
        const struct chart *chart = charts->all->pdata[i];
        if (chart->drawn && g_str_equal(chart->name, name))
            chart_add_figure(chart, document, false);
    }
}

/* With no charts, it has only the jobs to ask for. Returns the entries that it prices. */
static GPtrArray *add_sections(struct document *document, const struct study *study,
                               const struct charts *charts) {
    const bool is_alone = study->sections->len == 1;
    g_autoptr(GPtrArray) unscaled = g_ptr_array_new();
    GPtrArray *priced = g_ptr_array_new();
    bool may_be_weak = false;
    for (guint s = 0; s < MIN(study->sections->len, MOST_SECTIONS); s++) {
        const struct section *section = study->sections->pdata[s];
        const struct view *view = section->objective;
        if (price_obstacle(section)) {
            document_add(document, BLOCK_PARAGRAPH, "%s is not priced: %s.", section->title,
                         price_obstacle(section));
            continue;
        }
        g_autoptr(GPtrArray) all = section_best_series(section, &study->production);
        g_autoptr(GPtrArray) chosen = g_ptr_array_new();
        if (!all->len) {
            g_ptr_array_add(unscaled, section->title);
            may_be_weak |= !section->weak && !view_has_speedups(view) &&
                           entries_count_numbers(view->measured, section->processors) > 1;
        } else if (!is_alone) {
            document_add(document, BLOCK_HEADING, "%s", section->title);
        }
        for (guint i = 0; i < all->len; i++)
            add_choice(document, all->pdata[i], &study->production, chosen);
        g_autoptr(GPtrArray) rows =
            all->len || !is_alone ? joined(all) : thinned(view->measured, MOST_TABLE_ROWS);
        g_ptr_array_extend(priced, rows, NULL, NULL);
        if (rows->len)
            add_failures(document, view);
        if (charts && rows->len) {
            document_add_table(document, scaling_table(section, rows, chosen, &study->production));
            add_evidence(document, section, rows, charts);
        }
    }
    g_autofree char *titles = text_list(unscaled, MOST_SECTIONS);
    if (unscaled->len)
        document_add(document, BLOCK_PARAGRAPH,
                     "No job is recommended%s%s, since no series solves one problem on two counts "
                     "of processors. proposal.csv prices each point.%s",
                     is_alone ? "" : " for ", is_alone ? "" : titles,
                     may_be_weak ? " If the problem grows with the processors, set scaling = weak "
                                   "in the sweep, or add --weak for a file."
                                 : "");
    return priced;
}

/* ---- The assumptions ---- */

static bool is_weak(const struct entry *entry) {
    return entry->section->weak;
}

static bool times_steps(const struct entry *entry) {
    return entry_measurement(entry, METRIC_TIMED_STEPS);
}

static bool times_runs(const struct entry *entry) {
    return !times_steps(entry);
}

static bool goes_by_other_metric(const struct entry *entry) {
    return !view_is_time(entry->view);
}

static bool lacks_interval(const struct entry *entry) {
    return isnan(entry_estimate(entry, METRIC_TIME).low);
}

static bool has_interval(const struct entry *entry) {
    return !lacks_interval(entry);
}

static bool ran_in_one_job(const struct entry *entry) {
    return entry->derived->shares_one_job;
}

static const struct {
    bool (*applies)(const struct entry *entry);
    const char *text;
} assumptions[] = {
    {is_weak,
     "Under weak scaling each row has its own problem, so a larger job is priced for more work."},
    {times_runs, "A time covers what was timed in one run. Any start-up, input or output that lies "
                 "outside it is not priced."},
    {times_steps,
     "A time is that of one step, so the factor is the number of steps in production."},
    {goes_by_other_metric,
     "The efficiency goes by the objective of the study, and the cost by the time."},
    {has_interval, "An interval is that of the median time. It does not cover a change of input, "
                   "program or machine."},
    {lacks_interval, "A point that was measured only once has no interval."},
    {ran_in_one_job, "Launches in one job share their nodes, so their interval leaves out the "
                     "variation between allocations."},
};

static void add_charging(struct document *document, const GPtrArray *entries,
                         const struct production *production) {
    static const char *const texts[UNITS] = {
        [UNIT_GPUS] = "A job is charged for the GPUs that it uses. Where a centre charges for "
                      "whole nodes, see the node-hours in proposal.csv.",
        [UNIT_NODES] =
            "A job is charged for whole nodes, even if it leaves some of their cores idle.",
        [UNIT_CORES] = "The data do not say how many nodes a job had, so it is charged for its "
                       "cores: one for each rank or thread."};
    bool is_said[UNITS] = {0};
    for (guint i = 0; i < entries->len; i++) {
        const struct price price = price_of(entries->pdata[i], production);
        const enum unit unit = charged_unit(&price);
        if (!is_said[unit])
            document_add(document, BLOCK_ITEM, "%s", texts[unit]);
        is_said[unit] = true;
    }
}

static void add_assumptions(struct document *document, const struct study *study,
                            const GPtrArray *entries) {
    g_autoptr(GPtrArray) steps = steps_explain(study);
    g_autofree char *factor = grouped_factor(&study->production);
    document_add(document, BLOCK_HEADING, "Assumptions");
    document_add(document, BLOCK_ITEM,
                 "The production work is %s times the work that was measured, on the problem that "
                 "was measured. Nothing is added for failed or repeated runs.",
                 factor);
    add_charging(document, entries, &study->production);
    for (size_t a = 0; a < G_N_ELEMENTS(assumptions); a++) {
        bool applies = false;
        for (guint i = 0; i < entries->len && !applies; i++)
            applies = assumptions[a].applies(entries->pdata[i]);
        if (applies)
            document_add(document, BLOCK_ITEM, "%s", assumptions[a].text);
    }
    for (guint i = 0; i < steps->len; i++)
        document_add(document, BLOCK_ITEM, "%s", (const char *)steps->pdata[i]);
    g_autofree char *doubts = entries_doubts(entries, false);
    if (*doubts)
        document_add(document, BLOCK_ITEM,
                     "Some points are marked %s, so their figures may not hold.", doubts);
}

/* ---- The files ---- */

static const char *const no_companions[] = {NULL};
static const struct {
    struct generated_kind kind;
    GString *(*text_of)(const struct document *document);
} forms[] = {
    {{"", ".md", "<!--", no_companions, .comment_end = " -->"}, document_to_markdown},
    {{"", ".tex", "%", .companions = no_companions}, document_to_latex},
};

bool proposal_check(const struct study *study, const char *folder, GError **error) {
    for (size_t f = 0; f < G_N_ELEMENTS(forms) && study->production.factor > 0; f++)
        if (!generated_check(folder, &forms[f].kind, "proposal", error))
            return false;
    return true;
}

static struct document *compose_proposal(const struct study *study, const struct charts *charts) {
    struct document *document = document_create();
    document_add(document, BLOCK_TITLE, "Scaling and computer time");
    g_autoptr(GPtrArray) priced = add_sections(document, study, charts);
    add_assumptions(document, study, priced);
    g_autoptr(GPtrArray) runs = study_runs(study);
    if (runs->len)
        add_machines(document, study);
    return document;
}

bool proposal_write(const struct study *study, const struct charts *charts, const char *folder,
                    GError **error) {
    g_autoptr(Document) document =
        study->production.factor > 0 ? compose_proposal(study, charts) : NULL;
    for (size_t f = 0; f < G_N_ELEMENTS(forms); f++) {
        g_autoptr(Generated) files = generated_open(folder, &forms[f].kind, error);
        g_autoptr(GString) text = document ? forms[f].text_of(document) : NULL;
        if (!files || !(text ? generated_put(files, "proposal", text->str, error)
                             : generated_remove(files, "proposal", error)))
            return false;
    }
    return true;
}

void proposal_print(const struct study *study) {
    g_autoptr(Document) document = document_create();
    document_add(document, BLOCK_PARAGRAPH, "Proposal");
    g_ptr_array_unref(add_sections(document, study, NULL));
    const struct price price = price_of(study->points->pdata[0], &study->production);
    if (charged_unit(&price) == UNIT_CORES)
        document_add(document, BLOCK_PARAGRAPH,
                     "The data have no count of nodes. For node-hours, add --cores-per-node N.");
    putchar('\n');
    document_print(document);
}
