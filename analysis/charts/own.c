/* The charts that a sweep's [chart NAME] sections ask for. Each is a view of its own, with copies
 * of the entries that it picks from all sections, and is drawn like any other. */
#include "analysis/charts/kinds.h"
#include "analysis/study/axes.h"
#include "analysis/study/timers.h"
#include "common/text.h"

/* Whether `y` is this ratio. A metric of the user's may have its name. */
static bool asks_for(const struct own_chart *chart, const struct section *section,
                     const char *ratio) {
    return g_ascii_strcasecmp(chart->y, ratio) == 0 && !section_metric_called(section, ratio);
}

static void add_copy(struct view *view, const struct entry *original, const char *at,
                     struct estimate value) {
    struct entry *entry = view_add_entry(view, original, at);
    struct record *coordinates = entry->coordinates;
    *entry = *original;
    entry->view = view;
    entry->at = at;
    entry->coordinates = coordinates;
    entry->value = value;
}

/* Experiments may share a point, which is drawn once. */
static void add_section(struct view *view, const struct section *section, GHashTable *seen) {
    const struct own_chart *chart = view->chart;
    const bool is_ratio =
        asks_for(chart, section, "speedup") || asks_for(chart, section, "efficiency");
    const struct metric *metric =
        is_ratio ? section->objective->metric : section_metric_called(section, chart->y);
    const bool is_objective = metric == section->objective->metric;
    const GPtrArray *entries = (is_objective ? section->objective : section->points)->measured;
    const guint before = view->entries->len;
    for (guint i = 0; metric && i < entries->len; i++) {
        const struct entry *entry = entries->pdata[i];
        g_autoptr(GPtrArray) measurements = entry_measurements(entry);
        const bool has_rows = !is_objective && point_has_table(entry->point, metric->name);
        for (guint m = 0; m < (has_rows ? measurements->len : 1); m++) {
            const struct measurement *each =
                has_rows ? measurements->pdata[m] : entry_measurement(entry, metric->name);
            if (each && each->metric == metric->name && (each->at || !has_rows) &&
                chart_picks(chart, entry, each->at) && g_hash_table_add(seen, (void *)each))
                add_copy(view, entry, each->at,
                         is_objective ? entry->value : entry_estimate_of(entry, each));
        }
    }
    if (!before && view->entries->len) {
        view->section = section;
        view->metric = metric;
    }
}

/* For a stack, the points that have one of its timers. */
static void add_timed(struct view *view, const GPtrArray *points, const GArray *timers,
                      GHashTable *seen) {
    for (guint i = 0; i < points->len; i++) {
        const struct entry *entry = points->pdata[i];
        bool is_picked = false;
        for (guint t = 0; t < timers->len && !is_picked; t++)
            is_picked = chart_picks(view->chart, entry, g_array_index(timers, struct timer, t).at);
        if (is_picked && timers_sum(timers, entry) > 0 &&
            g_hash_table_add(seen, (void *)entry->point))
            add_copy(view, entry, NULL, entry->value);
    }
    if (view->entries->len) {
        view->section = entries_first(view->entries)->section;
        view->metric = view->section->points->metric;
    }
}

/* The key that the user's name stands for: `n` may be `param.N` or a coordinate. NULL if no entry
 * has it. */
static char *key_called(const struct view *view, const char *name) {
    g_autoptr(GPtrArray) keys = view_all_keys(view);
    for (guint k = 0; k < keys->len; k++) {
        char *key = keys->pdata[k];
        if (g_ascii_strcasecmp(key, name) != 0 &&
            g_ascii_strcasecmp(key_short_name(key), name) != 0)
            continue;
        for (guint i = 0; i < view->entries->len; i++)
            if (entry_key(view->entries->pdata[i], key))
                return key;
    }
    return NULL;
}

static void draw(struct charts *charts, const struct view *view, const char *x, GPtrArray *notes) {
    g_autofree char *label = view_axis_label(view);
    const struct quantity quantity =
        asks_for(view->chart, view->section, "speedup")      ? speedup_quantity(view->section)
        : asks_for(view->chart, view->section, "efficiency") ? efficiency_quantity
                                                             : values_quantity(view->metric, label);
    if (x && entries_count_numbers(view->measured, x)) {
        chart_lines(charts, view, &quantity, x);
        return;
    }
    chart_bars(charts, view, &quantity);
    if (view->chart->law_count || view->chart->log_x)
        text_note(notes,
                  "[chart %s] is drawn as bars, without guides or log = x. These need an x that is "
                  "a number.",
                  view->chart->name);
}

/* Returns why it is not drawn, or NULL. */
static char *add_chart(struct charts *charts, const struct study *study,
                       const struct own_chart *chart, struct view *view) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) points = g_ptr_array_new();
    for (guint s = 0; s < MIN(study->sections->len, MOST_SECTIONS); s++) {
        const struct section *section = study->sections->pdata[s];
        if (chart->stack)
            g_ptr_array_extend(points, section->points->measured, NULL, NULL);
        else
            add_section(view, section, seen);
    }
    g_autoptr(GArray) timers = timers_of_chart(chart, points);
    if (chart->stack)
        add_timed(view, points, timers, seen);
    if (chart->stack && timers->len < 2 && (view->entries->len || !chart->where))
        return g_strdup("a stack takes several parts of the time, or a metric with a coordinate; a "
                        "total, such as seconds, is no part");
    if (!view->entries->len)
        return g_strdup_printf("no point%s%s has measured %s", chart->where ? " with " : "",
                               chart->where ? chart->where : "", chart->y);

    g_auto(GStrv) names = g_strsplit(chart->lines ? chart->lines : "", ",", -1);
    for (char **name = names; *name; name++) {
        if (!key_called(view, *name))
            return g_strdup_printf("its points have no key %s", *name);
        g_ptr_array_add(view->named, key_called(view, *name));
    }
    const char *x = chart->x ? key_called(view, chart->x) : NULL;
    if (chart->x && !x)
        return g_strdup_printf("its points have no key %s", chart->x);
    view_find_swept(view, x);
    const guint before = charts->all->len;
    if (chart->stack) {
        const struct stack stack = stack_of_timers(timers);
        chart_stack(charts, view, &stack);
    } else {
        g_autoptr(GPtrArray) axes = view_axes(view);
        for (guint k = 0; k < view->named->len; k++)
            names_remove(axes, view->named->pdata[k]);
        draw(charts, view, x || !axes->len ? x : axes->pdata[0], study->notes);
    }
    return charts->all->len > before ? NULL : g_strdup_printf("its points have no %s", chart->y);
}

void chart_own(struct charts *charts, const struct study *study, const struct own_chart *chart) {
    struct view *view = view_create(NULL, NULL);
    view->chart = chart;
    g_autofree char *trouble = add_chart(charts, study, chart, view);
    if (trouble)
        text_note(study->notes, "[chart %s] is not drawn: %s.", chart->name, trouble);
    view_destroy(view);
}
