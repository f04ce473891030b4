#include "analysis/report/profiles.h"

#include "analysis/study/axes.h"
#include "analysis/study/breakdown.h"
#include "analysis/study/functions.h"

enum { MOST_TREES = 8, MOST_NAMED_COLUMNS = 6, MOST_COLUMNS = 12, MOST_POINTS = 8, MOST_SITES = 5 };

enum { MOST_FUNCTIONS = 12, BRIEF_FUNCTIONS = 5 };

/* The first of its kind has no number. */
static char *numbered_name(const struct section *section, const char *kind, guint number) {
    return g_strdup_printf("%s-%s%s%.0u", section->slug, kind, number > 1 ? "-" : "",
                           number > 1 ? number : 0);
}

/* ---- Efficiencies ---- */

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
        table_add(table, cell_share(profile_figure(columns->pdata[c], metric)));
}

/* The columns of a series are named by their counts alone; `number` is 0 for any other columns. */
static struct table *tree_table(const GPtrArray *columns, guint number) {
    const struct section *section = entries_first(columns)->section;
    g_autofree char *series = entry_title_but(entries_last(columns), section->processors);
    const bool is_named = number && !g_str_equal(series, section->title);
    g_autofree char *name = numbered_name(section, "efficiencies", number);
    g_autofree char *caption =
        g_strdup_printf("%s%s%s: median efficiencies. Each is made up of those one level below it.",
                        section->title, is_named ? ", " : "", is_named ? series : "");
    struct table *table = table_create(name, caption);
    table->has_grades = true;
    table_add_column(table, NULL, number ? section->processors : "efficiency");
    for (guint c = 0; c < columns->len; c++) {
        g_autofree char *title = entry_title_but(columns->pdata[c], NULL);
        table_add_column(table, NULL,
                         number ? entry_key(columns->pdata[c], section->processors) : title);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(tree); i++)
        add_branch(table, columns, tree[i].level, tree[i].metric);
    table_add_text(table, "span of the profile");
    for (guint c = 0; c < columns->len; c++)
        table_add(table, cell_quantity(profile_figure(columns->pdata[c], "profile_seconds"), "s"));
    return table;
}

/* A few points share one table. More get one for each series, as far as there are series. */
static void add_efficiency_trees(struct document *document, const struct section *section) {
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

/* ---- Call sites and regions ---- */

static gint widest_first(gconstpointer left, gconstpointer right) {
    const struct entry *a = *(const struct entry *const *)left,
                       *b = *(const struct entry *const *)right;
    return (a->cores < b->cores) - (a->cores > b->cores);
}

static struct table *sites_table(const struct section *section, enum site_kind kind) {
    static const struct {
        const char *name, *metric, *caption, *time;
    } kinds[SITE_KINDS] = {
        {"calls", "communication_efficiency",
         "the costliest MPI calls on the most cores. The time is a rank's mean, and calls and data "
         "are sums over the ranks",
         "time"},
        {"regions", "openmp_balance",
         "the parallel regions in which threads are idle longest, on the most cores. The time is a "
         "thread's mean, and the calls are summed over the ranks",
         "idle"}};
    g_autoptr(GPtrArray) entries = profile_entries(section, kinds[kind].metric);
    g_ptr_array_sort(entries, widest_first);
    g_autofree char *name = numbered_name(section, kinds[kind].name, 1);
    g_autofree char *caption = g_strdup_printf("%s: %s. calls.csv has all sites of all points.",
                                               section->title, kinds[kind].caption);
    struct table *table = table_create(name, caption);
    table_add_headings(table, "point", "function", "site", kinds[kind].time, "of the run", "calls",
                       "data", NULL);
    for (guint i = 0; i < MIN(entries->len, MOST_POINTS); i++) {
        const struct entry *entry = entries->pdata[i];
        g_autoptr(GArray) sites = profile_sites(entry->point, kind);
        g_autofree char *title = entry_title_but(entry, NULL);
        const bool is_alone =
            (kind == SITES_OF_MPI ? entry->point->keys.ranks : entry->point->keys.threads) == 1;
        for (guint s = 0; s < MIN(sites->len, MOST_SITES) && !(is_alone && i > 0); s++) {
            const struct call_site *site = &g_array_index(sites, struct call_site, s);
            table_add_text(table, title);
            table_add_text(table, kind == SITES_OF_MPI ? site->function : NULL);
            table_add_text(table, site->site);
            table_add(table, cell_quantity(site->seconds, "s"));
            table_add(table, cell_share(site->seconds / profile_figure(entry, "profile_seconds")));
            table_add(table, cell_number(CELL_WHOLE, site->calls));
            table_add(table, site->bytes > 0 ? cell_quantity(site->bytes, "B") : EMPTY_CELL);
        }
    }
    return table;
}

/* ---- Functions ---- */

/* A finding may name the costliest, any that loses much, and any that is serial. */
static bool is_shown(const struct functions *functions, guint row, bool brief) {
    const struct function_cost *cost = function_at(functions, row);
    const double loss = fmax(functions->lost, 0.05 * functions->all);
    return (row < (brief ? BRIEF_FUNCTIONS : MOST_FUNCTIONS) &&
            cost->seconds >= 0.005 * functions->all) ||
           fabs(cost->lost) >= 0.1 * loss || (cost->is_serial && !brief);
}

static char *functions_caption(const GPtrArray *series, const struct functions *functions) {
    const struct entry *last = entries_last(series);
    const struct section *section = last->section;
    g_autofree char *name = entry_title_but(last, section->processors);
    GString *caption = g_string_new(section->title);
    if (!g_str_equal(name, section->title))
        g_string_append_printf(caption, ", %s", name);
    g_string_append(caption, ": median core-seconds by function");
    if (series->len > 1)
        g_string_append_printf(
            caption, ", for each count of %s. The shares%s are those of the last",
            processors_word(section, 2), isnan(functions->lost) ? "" : " and the loss");
    if (series->len > 1 && section->weak)
        g_string_append(caption, ". The loss allows for the larger problem");
    if (profile_outlasts_time(last))
        g_string_append(caption, ". They cover more than the program's timed part");
    return g_string_free(g_string_append(caption, ". functions.csv has more functions."), false);
}

static struct table *functions_table(const GPtrArray *series, guint number, bool brief) {
    const struct entry *last = entries_last(series), *base = functions_base(last, series);
    g_autoptr(GPtrArray) columns = thinned(series, brief ? 2 : MOST_NAMED_COLUMNS);
    if (!g_ptr_array_find(columns, base, NULL))
        g_ptr_array_insert(columns, 1, (struct entry *)base);
    g_autoptr(Functions) functions = entry_functions(last, series);
    g_autoptr(GPtrArray) each = g_ptr_array_new_with_free_func((GDestroyNotify)functions_destroy);
    g_autofree char *name = numbered_name(last->section, "functions", number),
                    *caption = functions_caption(series, functions);
    struct table *table = table_create(name, caption);
    table_add_column(table, NULL, "function");
    for (guint c = 0; c < columns->len; c++) {
        const struct entry *entry = columns->pdata[c];
        g_autofree char *count =
            g_strdup_printf("%.0f %s", entry->cores, processors_word(entry->section, entry->cores));
        table_add_column(table, NULL, series->len > 1 ? count : "core-seconds");
        g_ptr_array_add(each, functions_of(entry->point, NULL, 1));
    }
    table_add_headings(table, "of the samples", "lost", "of the loss", NULL);
    const bool has_loss = functions->lost > 0.05 * functions->all;
    for (guint row = 0; row < functions->costs->len; row++) {
        const struct function_cost *cost = function_at(functions, row);
        if (!is_shown(functions, row, brief))
            continue;
        table_add_text(table, cost->file ? function_title(cost) : cost->function);
        for (guint c = 0; c < columns->len; c++) {
            const struct function_cost *own = functions_find(each->pdata[c], cost);
            table_add(table, cell_real(own ? own->seconds : 0));
        }
        table_add(table, cell_share(function_share(functions, cost)));
        table_add(table, cell_real(base == last ? NAN : cost->lost));
        table_add(table, cell_share(has_loss ? cost->lost / functions->lost : NAN));
    }
    return table;
}

void add_profile_tables(struct document *document, const struct section *section, bool brief) {
    add_efficiency_trees(document, section);
    g_autoptr(GPtrArray) all = section_function_series(section);
    g_autoptr(GPtrArray) shown = thinned(all, MOST_FUNCTION_TABLES);
    for (guint i = 0; i < shown->len && !(brief && shown->len > 1); i++)
        document_add_table(document, functions_table(shown->pdata[i], i + 1, brief));
    for (enum site_kind kind = 0; kind < SITE_KINDS && !brief; kind++)
        document_add_table(document, sites_table(section, kind));
}
