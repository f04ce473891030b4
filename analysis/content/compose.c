/* The order of a report's parts. */
#include "analysis/axes.h"
#include "analysis/content/content.h"
#include "analysis/format.h"

/* The settings that all of a section's points share. */
static char *settings_sentence(const struct section *section) {
    static const char *const idle[] = {"workload", "scaling", "parallel", "source", NULL};
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    for (guint k = 0; k < section->keys->len; k++) {
        const struct key *key = section->keys->pdata[k];
        const char *value = NULL;
        bool shared = role_identifies(key->role) && !g_strv_contains(idle, key->name);
        for (guint i = 0; shared && i < section->entries->len; i++) {
            const char *own =
                record_get(((struct entry *)section->entries->pdata[i])->values, key->name);
            shared = !own || !value || g_str_equal(own, value);
            value = own ? own : value;
        }
        if (shared && value && !section_sweeps(section, key->name))
            g_ptr_array_add(parts, g_strdup_printf("%s=%s", key->name, value));
    }
    g_autofree char *list = format_list(parts, 40);
    return g_strdup_printf("%u point%s%s%s%s%s.", section->entries->len,
                           plural(section->entries->len), *section->workload ? " of " : "",
                           section->workload, parts->len ? ", with " : "", list);
}

static void add_section(struct document *document, const struct section *section,
                        const struct gallery *gallery) {
    g_autofree char *settings = settings_sentence(section), *base = base_sentence(section);
    document_add(document, BLOCK_HEADING, "%s", section->title);
    document_add(document, BLOCK_PARAGRAPH, "%s", settings);
    if (base)
        document_add(document, BLOCK_PARAGRAPH, "%s", base);
    for (guint i = 0; i < gallery->charts->len; i++) {
        const struct chart *chart = gallery->charts->pdata[i];
        if (gallery->sections->pdata[i] != section || !chart->drawn)
            continue;
        struct block *figure = document_add(document, BLOCK_FIGURE, "%s", chart->caption->str);
        figure->chart = g_strdup(chart->name);
        figure->raster = chart->raster;
        figure->width = chart->width;
    }
    document_add_table(document, points_table(section, false));
    document_add_table(document, scaling_table(section));
    document_add_table(document, growth_table(section));
    document_add_table(document, phases_table(section));
    document_add_table(document, metrics_table(section));
}

struct document *compose_report(const struct study *study, const char *name,
                                const struct gallery *gallery) {
    struct document *document = document_create();
    g_autofree char *overview = overview_sentence(study);
    guint shown = MIN(study->sections->len, MOST_SECTIONS);
    document_add(document, BLOCK_TITLE, "Benchmark report: %s", name);
    document_add(document, BLOCK_HEADING, "Findings");
    document_add(document, BLOCK_PARAGRAPH, "%s", overview);
    for (guint s = 0; s < shown; s++) {
        const struct section *section = study->sections->pdata[s];
        if (shown > 1)
            document_add(document, BLOCK_SUBHEADING, "%s", section->title);
        add_findings(document, section);
    }
    for (guint s = 0; s < shown; s++)
        add_section(document, study->sections->pdata[s], gallery);
    add_appendix(document, study, gallery->trouble);
    return document;
}
