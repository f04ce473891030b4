/* The tables of a section that was profiled. */
#include "analysis/report/profile.h"

#include "analysis/document/format.h"
#include "analysis/study/axes.h"
#include "analysis/study/profile.h"

#include <math.h>

enum { MOST_TREES = 8, MOST_NAMED_COLUMNS = 6, MOST_COLUMNS = 12, MOST_POINTS = 8, MOST_SITES = 5 };

/* Each is the product of those one level below it. */
static const struct {
    int level;
    const char *metric;
} tree[] = {
    {0, "global_efficiency"},        {1, "parallel_efficiency"}, {2, "load_balance"},
    {2, "communication_efficiency"}, {2, "openmp_efficiency"},   {3, "openmp_serialisation"},
    {3, "openmp_balance"},           {1, "computation_scaling"},
};

static void add_branch(struct table *table, const GPtrArray *columns, int level,
                       const char *metric) {
    bool is_known = false;
    for (guint c = 0; c < columns->len; c++)
        is_known |= !isnan(profile_figure(columns->pdata[c], metric));
    if (!is_known)
        return;
    g_autoptr(GString) name = g_string_new(NULL);
    for (int i = 1; i <= level; i++)
        g_string_append(name, i < level ? "\u00a0\u00a0\u00a0\u00a0" : "\u00a0–\u00a0");
    table_add_printf(
        table, "%s%s", name->str,
        metric_title(experiment_metric(entries_first(columns)->section->experiment, metric)));
    for (guint c = 0; c < columns->len; c++)
        table_add(table, format_percent(profile_figure(columns->pdata[c], metric)).text);
}

/* The columns of a series are named by their counts alone; `number` is 0 for any other columns. */
static struct table *tree_table(const GPtrArray *columns, guint number) {
    const struct section *section = entries_first(columns)->section;
    g_autofree char *series = entry_title_but(entries_last(columns), section->processors);
    const bool is_named = number && !g_str_equal(series, section->title);
    g_autofree char *name = g_strdup_printf("%s-efficiencies%s%.0u", section->slug,
                                            number > 1 ? "-" : "", number > 1 ? number : 0);
    g_autofree char *caption =
        g_strdup_printf("%s%s%s: median efficiencies. Each is made up of those one level below it.",
                        section->title, is_named ? ", " : "", is_named ? series : "");
    struct table *table = table_create(name, caption);
    table->has_grades = true;
    table_add_header(table, number ? section->processors : "efficiency");
    for (guint c = 0; c < columns->len; c++) {
        g_autofree char *title = entry_title_but(columns->pdata[c], NULL);
        table_add_header(table, number ? entry_key(columns->pdata[c], section->processors) : title);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(tree); i++)
        add_branch(table, columns, tree[i].level, tree[i].metric);
    return table;
}

/* A few points share one table. More get one for each series, as far as there are series. */
void add_efficiency_trees(struct document *document, const struct section *section) {
    g_autoptr(GPtrArray) profiled = profile_entries(section, "profile_seconds");
    g_autoptr(GPtrArray) keys = view_swept_but(section->points, section->processors);
    g_autoptr(GPtrArray) all_series = entries_split(profiled, keys);
    if (all_series->len == profiled->len ||
        (all_series->len > 1 && profiled->len <= MOST_NAMED_COLUMNS)) {
        g_autoptr(GPtrArray) columns = thinned(profiled, MOST_COLUMNS);
        document_add_table(document, columns->len ? tree_table(columns, 0) : NULL);
        return;
    }
    g_autoptr(GPtrArray) shown = thinned(all_series, MOST_TREES);
    for (guint i = 0; i < shown->len; i++) {
        g_autoptr(GPtrArray) columns = thinned(shown->pdata[i], MOST_COLUMNS);
        document_add_table(document, tree_table(columns, i + 1));
    }
}

static gint widest_first(gconstpointer left, gconstpointer right) {
    const struct entry *a = *(const struct entry *const *)left,
                       *b = *(const struct entry *const *)right;
    return (a->cores < b->cores) - (a->cores > b->cores);
}

static struct table *sites_table(const struct section *section) {
    g_autoptr(GPtrArray) entries = profile_entries(section, "communication_efficiency");
    g_ptr_array_sort(entries, widest_first);
    g_autofree char *name = g_strconcat(section->slug, "-calls", NULL);
    g_autofree char *caption = g_strconcat(
        section->title,
        ": the costliest MPI calls on the most cores. The time is a rank's mean, and calls and "
        "data are sums over the ranks. calls.csv has all sites of all points.",
        NULL);
    struct table *table = table_create(name, caption);
    table_add_headers(table, (const char *[]){"point", "function", "site", "time", "of the run",
                                              "calls", "data", NULL});
    for (guint i = 0; i < MIN(entries->len, MOST_POINTS); i++) {
        const struct entry *entry = entries->pdata[i];
        g_autoptr(GArray) sites = profile_sites(entry->point);
        g_autofree char *title = entry_title_but(entry, NULL);
        const bool is_alone = entry_number(entry, "ranks") == 1;
        for (guint s = 0; s < MIN(sites->len, MOST_SITES) && !(is_alone && i > 0); s++) {
            const struct call_site *site = &g_array_index(sites, struct call_site, s);
            table_add(table, title);
            table_add(table, site->function);
            table_add(table, site->site);
            table_add(table, format_value(site->seconds, "s").text);
            table_add(
                table,
                format_percent(site->seconds / profile_figure(entry, "profile_seconds")).text);
            table_add(table, format_whole(site->calls).text);
            table_add(table, site->bytes > 0 ? format_prefixed(site->bytes, "B").text : NULL);
        }
    }
    return table;
}

void add_profile_tables(struct document *document, const struct section *section) {
    add_efficiency_trees(document, section);
    document_add_table(document, sites_table(section));
}

bool study_has_profiles(const struct study *study) {
    for (guint i = 0; i < study->points->len; i++)
        if (((const struct entry *)study->points->pdata[i])->point->profiles)
            return true;
    return false;
}
