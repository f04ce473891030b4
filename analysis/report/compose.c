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

/* The settings that all of a section's points share. */
static char *settings_sentence(const struct section *section) {
    static const char *const idle[] = {"workload", "scaling", "parallel", "source", NULL};
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    for (guint k = 0; k < section->experiment->columns->len; k++) {
        const struct column *key = section->experiment->columns->pdata[k];
        const char *value = NULL;
        bool shared = role_identifies(key->role) && !g_strv_contains(idle, key->name);
        for (guint i = 0; shared && i < section->points->entries->len; i++) {
            const char *own = entry_key(section->points->entries->pdata[i], key->name);
            shared = !own || !value || g_str_equal(own, value);
            value = own ? own : value;
        }
        if (shared && value && !view_sweeps(section->points, key->name))
            g_ptr_array_add(parts, g_strdup_printf("%s=%s", key->name, value));
    }
    g_autofree char *list = text_list(parts, 40);
    return g_strdup_printf("%u point%s%s%s%s%s.", section->points->entries->len,
                           text_plural(section->points->entries->len),
                           *section->experiment->workload ? " of " : "",
                           section->experiment->workload, parts->len ? ", with " : "", list);
}

/* The number of the first figure whose name begins so, or else is that but for the axis; or 0. */
static guint figure_number(const struct charts *charts, const char *start) {
    g_autofree char *subject = g_strndup(start, (size_t)(strrchr(start, '-') - start));
    guint number = 0, second_best = 0;
    for (guint i = 0; i < charts->all->len; i++) {
        const struct chart *chart = charts->all->pdata[i];
        number += chart->drawn;
        if (!chart->drawn)
            continue;
        if (g_str_has_prefix(chart->name, start) && strchr("-", chart->name[strlen(start)]))
            return number;
        if (g_str_equal(chart->name, subject))
            second_best = number;
    }
    return second_best;
}

static void add_finding(struct document *document, const struct finding *finding, bool titled,
                        const struct charts *charts) {
    const guint figure = finding->figure ? figure_number(charts, finding->figure) : 0;
    g_autofree char *pointer = figure ? g_strdup_printf(" See Figure %u.", figure) : g_strdup("");
    document_add(document, BLOCK_ITEM, "%s%s%s%s", titled ? finding->section->title : "",
                 titled ? ": " : "", finding->text, pointer);
}

static void add_section(struct document *document, const struct section *section,
                        const GPtrArray *findings, const struct charts *charts) {
    g_autofree char *settings = settings_sentence(section),
                    *base = base_sentence(section->objective);
    document_add(document, BLOCK_HEADING, "%s", section->title);
    document_add(document, BLOCK_PARAGRAPH, "%s", settings);
    if (base)
        document_add(document, BLOCK_PARAGRAPH, "%s", base);
    for (guint i = 0; i < findings->len; i++) {
        const struct finding *finding = findings->pdata[i];
        if (finding->section == section && !finding->leads)
            add_finding(document, finding, false, charts);
    }
    for (guint i = 0; i < charts->all->len; i++) {
        const struct chart *chart = charts->all->pdata[i];
        if (charts->sections->pdata[i] != section || !chart->drawn)
            continue;
        struct block *figure = document_add(document, BLOCK_FIGURE, "%s", chart->caption->str);
        figure->chart = g_strdup(chart->name);
        figure->raster = chart->raster;
        figure->width = chart->width;
    }
    for (guint v = 0; v < section->views->len; v++)
        if (v == 0 || ((const struct view *)section->views->pdata[v])->is_table)
            document_add_table(document, values_table(section->views->pdata[v], false));
    document_add_table(document, scaling_table(section->objective));
    document_add_table(document, growth_table(section->objective));
    document_add_table(document, laws_table(section->objective));
    document_add_table(document, forecast_table(section, false));
    g_autoptr(GArray) stacks = section_stacks(section);
    for (guint i = 0; i < stacks->len; i++)
        document_add_table(document, stack_table(section, &g_array_index(stacks, struct stack, i)));
    add_profile_tables(document, section);
    document_add_table(document, metrics_table(section));
}

struct document *compose_report(const struct study *study, const char *name,
                                const struct charts *charts) {
    struct document *document = document_create();
    g_autofree char *overview = overview_sentence(study);
    guint shown = MIN(study->sections->len, MOST_SECTIONS);
    document_add(document, BLOCK_TITLE, "Benchmark report: %s", name);
    document_add(document, BLOCK_HEADING, "Findings");
    document_add(document, BLOCK_PARAGRAPH, "%s", overview);
    g_autoptr(GPtrArray) findings = findings_of(study);
    for (guint i = 0; i < findings->len; i++)
        if (((const struct finding *)findings->pdata[i])->leads)
            add_finding(document, findings->pdata[i], shown > 1, charts);
    for (guint s = 0; s < shown; s++)
        add_section(document, study->sections->pdata[s], findings, charts);
    add_appendix(document, study, charts->trouble);
    return document;
}
