/* The order of a report's parts. */
#include "analysis/report/compose.h"

#include "analysis/document/format.h"
#include "analysis/findings/findings.h"
#include "analysis/findings/overview.h"
#include "analysis/report/appendix.h"
#include "analysis/report/forecasts.h"
#include "analysis/report/profile.h"
#include "analysis/report/tables.h"
#include "analysis/study/axes.h"
#include "analysis/study/outputs.h"

/* Of the keys that never vary, a reader needs those that were asked for, and these. */
static bool is_telling(const struct section *section, const struct column *key) {
    static const char *const always[] = {"variant", "size", "steps", NULL};
    static const char *const never[] = {"workload", "scaling", "parallel", "source", "command",
                                        "build",    "prepare", "words",    NULL};
    const struct point *point = entries_first(section->points->entries)->point;
    return role_identifies(key->role) && !g_strv_contains(never, key->name) &&
           !g_str_has_prefix(key->name, "template.") && !view_sweeps(section->points, key->name) &&
           (section_requests(section, key) || g_strv_contains(always, key->name) ||
            !record_size(point->request));
}

static void add_settings(struct document *document, const struct section *section) {
    const GPtrArray *entries = section->points->entries;
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    for (guint k = 0; k < section->experiment->columns->len; k++) {
        const struct column *key = section->experiment->columns->pdata[k];
        const char *value = NULL;
        bool shared = is_telling(section, key);
        for (guint i = 0; shared && i < entries->len; i++) {
            const char *own = entry_choice(entries->pdata[i], key->name);
            shared = !own || !value || g_str_equal(own, value);
            value = own ? own : value;
        }
        if (shared && value)
            text_note(parts, "%s=%s", key_short_name(key->name), value);
    }
    g_autofree char *list = text_list(parts, 12);
    g_autofree char *base = base_sentence(section->objective);
    const char *workload = section->experiment->workload;
    const char *command = view_common_value(section->points, "command");
    const bool is_named = *workload && !section_key(section, "command");
    document_add(document, BLOCK_PARAGRAPH, "%u point%s%s%s%s%s.%s%s", entries->len,
                 text_plural(entries->len), is_named ? " of " : "", is_named ? workload : "",
                 parts->len ? ", with " : "", list, base ? " " : "", base ? base : "");
    if (command)
        document_add(document, BLOCK_CODE, "%s", command);
}

/* The first chart whose name begins as the finding says, or else is that but for the axis. */
static struct chart *chart_of(const struct finding *finding, const GPtrArray *figures) {
    const char *start = finding->figure;
    if (!start)
        return NULL;
    g_autofree char *subject = g_strndup(start, (size_t)(strrchr(start, '-') - start));
    struct chart *second_best = NULL;
    for (guint i = 0; i < figures->len; i++) {
        struct chart *chart = figures->pdata[i];
        if (g_str_has_prefix(chart->name, start) && strchr("-", chart->name[strlen(start)]))
            return chart;
        if (g_str_equal(chart->name, subject))
            second_best = chart;
    }
    return second_best;
}

/* The charts that were drawn, in the order of their numbers. The first opens the report: it shows
 * the most telling finding that can be seen in a chart. */
static GPtrArray *order_figures(const struct charts *charts, const GPtrArray *findings) {
    GPtrArray *figures = g_ptr_array_new();
    for (guint i = 0; i < charts->all->len; i++)
        if (((const struct chart *)charts->all->pdata[i])->drawn)
            g_ptr_array_add(figures, charts->all->pdata[i]);
    struct chart *opening = NULL;
    for (guint i = 0; !opening && i < findings->len; i++)
        opening = chart_of(findings->pdata[i], figures);
    if (opening && g_ptr_array_remove(figures, opening))
        g_ptr_array_insert(figures, 0, opening);
    return figures;
}

/* Those that lead, or the rest of one section's. `figures` may be empty. */
static void add_findings(struct document *document, const struct study *study,
                         const struct section *section, const GPtrArray *findings,
                         const GPtrArray *figures) {
    const bool is_titled = !section && study->sections->len > 1;
    for (guint i = 0; i < findings->len; i++) {
        const struct finding *finding = findings->pdata[i];
        if (section ? finding->leads || finding->section != section : !finding->leads)
            continue;
        guint index = 0;
        g_autofree char *pointer =
            g_ptr_array_find((GPtrArray *)figures, chart_of(finding, figures), &index)
                ? g_strdup_printf(" See Figure %u.", index + 1)
                : g_strdup("");
        document_add(document, BLOCK_ITEM, "%s%s%s%s", is_titled ? finding->section->title : "",
                     is_titled ? ": " : "", finding->text, pointer);
    }
}

static void add_figure(struct document *document, const struct chart *chart, bool is_titled) {
    struct block *figure =
        document_add(document, BLOCK_FIGURE, "%s%s%s", is_titled ? chart->section->title : "",
                     is_titled ? ": " : "", chart->caption->str);
    figure->chart = g_strdup(chart->name);
    figure->raster = chart->raster;
    figure->width = chart->width;
}

static void add_values(struct document *document, const struct section *section, bool brief) {
    for (guint v = 0; v < section->views->len; v++)
        if (v == 0 || ((const struct view *)section->views->pdata[v])->is_table)
            document_add_table(document, values_table(section->views->pdata[v], brief));
}

static void add_tables(struct document *document, const struct section *section) {
    add_values(document, section, false);
    document_add_table(document, scaling_table(section->objective));
    document_add_table(document, growth_table(section->objective));
    document_add_table(document, laws_table(section->objective));
    document_add_table(document, forecast_table(section, false));
    g_autoptr(GArray) stacks = section_stacks(section);
    for (guint i = 0; i < stacks->len; i++)
        document_add_table(document, stack_table(section, &g_array_index(stacks, struct stack, i)));
    add_profile_tables(document, section);
    if (!section_is_for_outputs(section))
        document_add_table(document, metrics_table(section));
}

struct document *compose_report(const struct study *study, const char *name,
                                const GPtrArray *findings, const struct charts *charts) {
    struct document *document = document_create();
    g_autofree char *overview = overview_sentence(study);
    g_autoptr(GPtrArray) figures = order_figures(charts, findings);
    document_add(document, BLOCK_TITLE, "Benchmark report: %s", name);
    document_add(document, BLOCK_HEADING, "Findings");
    add_findings(document, study, NULL, findings, figures);
    if (figures->len)
        add_figure(document, figures->pdata[0], study->sections->len > 1);
    document_add(document, BLOCK_PARAGRAPH, "%s", overview);
    for (guint s = 0; s < MIN(study->sections->len, MOST_SECTIONS); s++) {
        const struct section *section = study->sections->pdata[s];
        document_add(document, BLOCK_HEADING, "%s", section->title);
        add_settings(document, section);
        add_findings(document, study, section, findings, figures);
        for (guint i = 1; i < figures->len; i++)
            if (((const struct chart *)figures->pdata[i])->section == section)
                add_figure(document, figures->pdata[i], false);
        add_tables(document, section);
    }
    add_appendix(document, study, charts->trouble);
    return document;
}

struct document *compose_brief(const struct study *study, const GPtrArray *findings) {
    struct document *document = document_create();
    g_autoptr(GPtrArray) no_figures = g_ptr_array_new();
    for (guint s = 0; s < MIN(study->sections->len, MOST_SECTIONS); s++) {
        const struct section *section = study->sections->pdata[s];
        g_autofree char *base = base_sentence(section->objective);
        add_values(document, section, true);
        if (base)
            document_add(document, BLOCK_PARAGRAPH, "%s", base);
        add_efficiency_trees(document, section);
        document_add_table(document, forecast_table(section, true));
    }
    if (findings->len && ((const struct finding *)findings->pdata[0])->leads)
        document_add(document, BLOCK_HEADING, "Findings");
    add_findings(document, study, NULL, findings, no_figures);
    return document;
}
