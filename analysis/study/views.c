/* What a section varied, and its view through each metric. */
#include "analysis/study/views.h"

#include "analysis/study/axes.h"
#include "analysis/study/outcome.h"
#include "common/number.h"

#include <math.h>

static void classify_keys(struct section *section) {
    const GPtrArray *entries = section->points->entries;
    for (guint k = 0; k < section->experiment->columns->len; k++) {
        struct column *key = section->experiment->columns->pdata[k];
        const char *first = entry_key(entries_first(entries), key->name);
        bool varies = false, requested = false;
        for (guint i = 0; role_identifies(key->role) && i < entries->len; i++) {
            const struct entry *entry = entries->pdata[i];
            varies = varies || g_strcmp0(first, entry_key(entry, key->name)) != 0;
            requested = requested || (record_get(entry->point->request, key->name) &&
                                      keys_get(&entry->point->keys, key->name));
        }
        if (varies)
            g_hash_table_add(section->varied, key);
        if (requested)
            g_hash_table_add(section->requested, key);
    }
}

/* Whether the sweep gave its cores under this other name. */
static bool stands_for_cores(const struct section *section, const char *name) {
    const struct column *key = section_key(section, name), *cores = section_key(section, "cores");
    bool stands =
        key && cores && section_requests(section, key) && !section_requests(section, cores);
    for (guint i = 0; stands && i < section->points->entries->len; i++) {
        const struct entry *entry = section->points->entries->pdata[i];
        stands = entry_number(entry, name) == entry_number(entry, "cores");
    }
    return stands;
}

/* A fixed count of threads is one per node if the nodes vary. Fixed cores or ranks are totals. */
static const char *find_processors(const struct section *section) {
    static const char *const counts[] = {"cores", "threads", "ranks", "nodes"};
    if (stands_for_cores(section, "threads"))
        return "threads";
    if (stands_for_cores(section, "ranks"))
        return "ranks";
    bool nodes_vary = entries_count_numbers(section->points->entries, "nodes") > 1;
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        size_t fewest = nodes_vary && g_str_equal(counts[i], "threads") ? 2 : 1;
        if (entries_count_numbers(section->points->entries, counts[i]) >= fewest)
            return counts[i];
    }
    return NULL;
}

/* Of keys that change together, the one with the lowest rank names the axis. */
static int rank(const struct section *section, const struct column *key) {
    if (g_str_equal(key->name, "variant"))
        return 0;
    if (g_str_equal(key->name, "label") || g_str_equal(key->name, "parallel"))
        return 1;
    if (g_str_equal(key->name, "source"))
        return section_requests(section, key) ? 2 : 9;
    if (section->weak && key->grows)
        return 10;
    if (g_str_equal(key->name, "size"))
        return 4;
    if (g_strcmp0(key->name, section->processors) == 0)
        return section->weak ? 3 : 5;
    if (g_str_equal(key->name, "threads"))
        return 6;
    return section_requests(section, key) ? 7 : 8;
}

enum { LAST_RANK = 10 };

/* Weak series that differ only in a key that grows are told apart by its share of one core. */
static char *add_share(struct section *section, const struct column *key) {
    g_autofree char *name = g_strconcat(key->name, " per core", NULL);
    for (guint i = 0; i < section->points->entries->len; i++) {
        const struct entry *entry = section->points->entries->pdata[i];
        double share = entry_number(entry, key->name) / entry->cores;
        if (isfinite(share))
            keys_set((struct keys *)&entry->point->keys, name, number_real(share).text);
    }
    return experiment_set_column(section->experiment, name, ROLE_OUTPUT, key->unit)->name;
}

/* Whether the key splits any group. */
static bool refine(GPtrArray **groups, const char *name) {
    g_autoptr(GPtrArray) coarser = *groups;
    *groups = groups_refine(coarser, name);
    return (*groups)->len > coarser->len;
}

static void find_swept_keys(struct section *section) {
    GPtrArray *swept = section->points->swept;
    g_autoptr(GPtrArray) groups = entries_split(section->points->entries, swept);
    for (int turn = 0; turn <= LAST_RANK; turn++)
        for (guint k = 0; k < section->experiment->columns->len; k++) {
            const struct column *key = section->experiment->columns->pdata[k];
            if (section_varies(section, key) && rank(section, key) == turn &&
                refine(&groups, key->name))
                g_ptr_array_add(swept, turn == LAST_RANK ? add_share(section, key) : key->name);
        }
}

static void find_swept_coordinates(struct section *section, struct view *view) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < view->entries->len; i++) {
        const struct entry *entry = view->entries->pdata[i];
        for (size_t c = 0; entry->at && c < record_size(entry->coordinates); c++) {
            g_autofree char *name =
                g_strconcat(COORDINATE_PREFIX, record_name_at(entry->coordinates, c), NULL);
            if (!section_key(section, name))
                experiment_set_column(section->experiment, name, ROLE_PROBLEM, NULL);
            if (!g_ptr_array_find(names, section_key(section, name)->name, NULL))
                g_ptr_array_add(names, section_key(section, name)->name);
        }
    }
    g_ptr_array_extend_and_steal(view->swept, g_steal_pointer(&names));
}

static void estimate_entries(const struct view *view) {
    const char *processors = view->section->processors;
    for (guint i = 0; i < view->entries->len; i++) {
        struct entry *entry = view->entries->pdata[i];
        entry->value = entry_estimate(entry, view->metric->name);
        entry->cores = processors ? entry_number(entry, processors) : NAN;
        if (processors && isnan(entry->cores) && entry->parallel == PARALLEL_SERIAL)
            entry->cores = 1;
    }
}

/* A time of 0 is a failure of the clock. Any other metric may well be 0, or below. */
static void sort_measured(const struct view *view) {
    const double least = g_str_equal(view->metric->name, METRIC_TIME) ? 0 : -INFINITY;
    g_autoptr(GPtrArray) trusted = g_ptr_array_new();
    for (guint i = 0; i < view->entries->len; i++) {
        struct entry *entry = view->entries->pdata[i];
        if (entry_is_ok(entry) && isfinite(entry->value.median) && entry->value.median > least)
            g_ptr_array_add(trusted, entry);
    }
    g_autoptr(GPtrArray) groups = entries_split(trusted, view->swept);
    for (guint i = 0; i < groups->len; i++)
        g_ptr_array_extend(view->measured, groups->pdata[i], NULL, NULL);
}

static struct view *make_view(struct section *section, const struct metric *metric) {
    struct view *view = view_create(section, metric);
    for (guint i = 0; i < section->points->entries->len; i++) {
        const struct entry *whole = section->points->entries->pdata[i];
        const guint before = view->entries->len;
        for (guint m = 0; m < whole->point->measurements->len; m++) {
            const struct measurement *each = whole->point->measurements->pdata[m];
            if (each->at && each->metric == metric->name)
                view_add_entry(view, whole->results, whole->point, each->at);
        }
        if (view->entries->len == before)
            view_add_entry(view, whole->results, whole->point, NULL);
    }
    if (metric == section->points->metric && !view->is_table) {
        view_destroy(view);
        return section->points;
    }
    g_ptr_array_extend(view->swept, section->points->swept, NULL, NULL);
    find_swept_coordinates(section, view);
    estimate_entries(view);
    sort_measured(view);
    return view;
}

/* The names of the metrics that any point has a sample of. */
static GHashTable *sampled_metrics(const struct section *section) {
    GHashTable *names = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < section->points->entries->len; i++) {
        const struct entry *entry = section->points->entries->pdata[i];
        for (guint m = 0; m < entry->point->measurements->len; m++) {
            const struct measurement *each = entry->point->measurements->pdata[m];
            if (g_hash_table_add(names, (char *)each->metric))
                experiment_meet_metric(section->experiment, each->metric);
        }
    }
    return names;
}

/* Experiments may share points, and a point has the keys of the first. */
static const char *own_objective(const struct section *section) {
    const GPtrArray *entries = section->points->entries;
    for (guint i = entries->len; i-- > 0;) {
        const struct point *point = ((const struct entry *)entries->pdata[i])->point;
        if (g_str_equal(point->experiment->name, section->experiment->name) &&
            point->keys.objective)
            return point_objective(point);
    }
    return METRIC_TIME;
}

static const struct metric *choose_objective(struct section *section, const char *wanted,
                                             GHashTable *sampled, GPtrArray *notes) {
    const bool has_it = wanted && g_hash_table_contains(sampled, g_intern_string(wanted));
    const char *name = has_it ? wanted : own_objective(section);
    if (wanted && !has_it)
        g_ptr_array_add(notes, g_strdup_printf("No point of %s has %s, so its objective stays %s.",
                                               section->title, wanted, name));
    experiment_meet_metric(section->experiment, name);
    struct metric metric = *experiment_metric(section->experiment, name);
    if (metric.better == BETTER_UNJUDGED)
        metric.better = better_of_unit(metric.unit) == BETTER_HIGHER ? BETTER_HIGHER : BETTER_LOWER;
    experiment_set_metric(section->experiment, metric);
    return experiment_metric(section->experiment, name);
}

const struct metric *section_bound_of(const struct section *section, const struct metric *metric) {
    for (guint m = 0; m < section->experiment->metrics->len; m++)
        if (section_metric_at(section, m)->bounds == metric->name)
            return section_metric_at(section, m);
    return NULL;
}

double entry_bound(const struct entry *entry) {
    const struct metric *bound = section_bound_of(entry->section, entry->view->metric);
    const double value = bound ? entry_estimate(entry, bound->name).median : NAN;
    return value > 0 ? value : NAN;
}

void section_make_views(struct section *section, const char *objective, GPtrArray *notes) {
    g_autoptr(GHashTable) sampled = sampled_metrics(section);
    const struct metric *chief = choose_objective(section, objective, sampled, notes);
    section->points->metric = experiment_metric(section->experiment, METRIC_TIME);
    classify_keys(section);
    section->processors = find_processors(section);
    estimate_entries(section->points);
    find_swept_keys(section);
    sort_measured(section->points);

    g_ptr_array_add(section->views, make_view(section, chief));
    section->objective = section->views->pdata[0];
    for (guint m = 0; m < section->experiment->metrics->len; m++) {
        const struct metric *metric = section_metric_at(section, m);
        const struct metric *bound = section_bound_of(section, metric);
        if (metric != chief && g_hash_table_contains(sampled, metric->name) &&
            (metric->charted || (bound && g_hash_table_contains(sampled, bound->name))))
            g_ptr_array_add(section->views, make_view(section, metric));
    }
}
