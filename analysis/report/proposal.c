/* The section on scaling that a request for computer time asks for. */
#include "analysis/report/proposal.h"

#include "analysis/document/generated.h"
#include "analysis/document/latex.h"
#include "analysis/report/machines.h"
#include "analysis/report/steps.h"
#include "analysis/study/axes.h"
#include "analysis/study/fits.h"
#include "analysis/study/prices.h"
#include "analysis/study/speedup.h"
#include "common/format.h"

enum { MOST_SERIES = 24 };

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

static char *series_name(const GPtrArray *series) {
    const struct entry *last = entries_last(series);
    g_autoptr(GPtrArray) naming = view_swept_but(last->view, last->section->processors);
    return entry_name(last, naming);
}

static void add_rows(struct table *table, const GPtrArray *series,
                     const struct production *production) {
    g_autofree char *name = series_name(series);
    for (guint i = 0; i < series->len; i++) {
        const struct entry *entry = series->pdata[i];
        const struct price price = price_of(entry, production);
        table_add_text(table, name);
        for (enum unit u = 0; u < UNITS; u++) {
            const bool is_shown = u != UNIT_CORES || section_counts_cores(entry->section);
            table_add(table, is_shown && price.counts[u] > 0 ? cell_count((uint64_t)price.counts[u])
                                                             : EMPTY_CELL);
        }
        table_add(table, cell_quantity(entry_estimate(entry, METRIC_TIME).median, "s"));
        table_add(table, cell_real(entry->section->weak ? NAN : entry->speedup.median));
        table_add(table, cell_share(entry->efficiency.median));
        for (enum unit u = 0; u < UNITS; u++)
            table_add(table, u == charged_unit(&price)
                                 ? cell_estimate(CELL_REAL, price_in(&price, u), NULL)
                                 : EMPTY_CELL);
    }
}

static struct table *scaling_table(const struct section *section, const GPtrArray *all,
                                   const struct production *production) {
    g_autofree char *caption = g_strdup_printf(
        "%s scaling: the median time that was measured, and the cost of %s times that work.%s",
        section->weak ? "Weak" : "Strong", key_value_text(production->factor).text,
        all->len > MOST_SERIES ? " proposal.csv has further series." : "");
    struct table *table = table_create(NULL, caption);
    table->keys = 1 + UNITS;
    table_add_column(table, NULL, "series");
    for (enum unit u = 0; u < UNITS; u++)
        table_add_column(table, NULL, unit_word(section, u, 2));
    table_add_headings(table, "time", "speed-up", "efficiency", NULL);
    for (enum unit u = 0; u < UNITS; u++)
        table_add_columns(
            table, (const struct table_column[]){
                       {.heading = hours_names[u], .interval_heading = "95% interval"}, {0}});
    for (guint i = 0; i < MIN(all->len, MOST_SERIES); i++)
        add_rows(table, all->pdata[i], production);
    return table;
}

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
        format_percent(entry->efficiency.median).text, format_number(price.hours.median).text,
        format_number(cost.median).text, hours_names[unit]);
    if (!isnan(cost.low))
        g_string_append_printf(text, " (95%% interval %s to %s)", format_number(cost.low).text,
                               format_number(cost.high).text);
}

static void add_choices(struct document *document, const GPtrArray *all,
                        const struct production *production) {
    for (guint i = 0; i < MIN(all->len, MOST_SERIES); i++) {
        const GPtrArray *series = all->pdata[i];
        const struct entry *chosen = series_choice(series, production);
        g_autofree char *name = series_name(series);
        g_autoptr(GString) text = g_string_new(NULL);
        if (*name)
            g_string_printf(text, "For %s, %s", name, chosen ? "the largest" : "no");
        else
            g_string_assign(text, chosen ? "The largest" : "No");
        g_string_append_printf(text, " job with an efficiency of at least %g%% ",
                               100 * production->efficiency);
        if (chosen)
            say_job(text, chosen, production);
        else
            g_string_append(text, "was measured");
        if (chosen == entries_last(series) && series->len > 1)
            g_string_append(text, ". No larger job was measured");
        document_add(document, BLOCK_ITEM, "%s.", text->str);
    }
}

static void add_chart(struct document *document, const struct section *section,
                      const struct charts *charts) {
    g_autofree char *name = g_strjoin("-", section->slug, section->weak ? "efficiency" : "speedup",
                                      section->processors, NULL);
    for (guint i = 0; i < charts->all->len; i++) {
        const struct chart *chart = charts->all->pdata[i];
        if (chart->drawn && g_str_equal(chart->name, name))
            chart_add_figure(chart, document, false);
    }
}

/* With no charts, it has only the jobs to ask for. */
static void add_sections(struct document *document, const struct study *study,
                         const struct charts *charts) {
    for (guint s = 0; s < MIN(study->sections->len, MOST_SECTIONS); s++) {
        const struct section *section = study->sections->pdata[s];
        if (study->sections->len > 1)
            document_add(document, BLOCK_HEADING, "%s", section->title);
        if (price_obstacle(section)) {
            document_add(document, BLOCK_PARAGRAPH, "This is not priced: %s.",
                         price_obstacle(section));
            continue;
        }
        g_autoptr(GPtrArray) all = view_series(section->objective, section->processors);
        add_choices(document, all, &study->production);
        if (!charts)
            continue;
        document_add_table(document, scaling_table(section, all, &study->production));
        g_autofree char *base = base_sentence(section->objective);
        if (base)
            document_add(document, BLOCK_PARAGRAPH, "%s", base);
        add_chart(document, section, charts);
    }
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

static void add_assumptions(struct document *document, const struct study *study) {
    g_autoptr(GPtrArray) entries = g_ptr_array_new(), steps = steps_explain(study);
    for (guint s = 0; s < study->sections->len; s++) {
        const struct section *section = study->sections->pdata[s];
        if (!price_obstacle(section))
            g_ptr_array_extend(entries, section->objective->measured, NULL, NULL);
    }
    document_add(document, BLOCK_HEADING, "Assumptions");
    document_add(document, BLOCK_ITEM,
                 "The production work is %s times the work that was measured, on a problem of the "
                 "same size. Nothing is added for failed or repeated runs.",
                 key_value_text(study->production.factor).text);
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
    add_sections(document, study, charts);
    add_assumptions(document, study);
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
    add_sections(document, study, NULL);
    const struct price price = price_of(study->points->pdata[0], &study->production);
    if (charged_unit(&price) == UNIT_CORES)
        document_add(document, BLOCK_PARAGRAPH,
                     "The data have no count of nodes. For node-hours, add --cores-per-node N.");
    putchar('\n');
    document_print(document);
}
