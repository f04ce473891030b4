/* The course of each point over many runs, and the steps in it. */
#include "analysis/history/history.h"

#include "analysis/study/axes.h"
#include "analysis/study/outcome.h"
#include "analysis/study/sources.h"
#include "common/error.h"
#include "common/statistics/steps.h"
#include "common/text.h"

#include <math.h>

enum { MOST_NAMED = 5 };

struct history_run {
    guint source;
    const char *label; /* may be empty */
};

static GArray *find_runs(const struct study *study, GHashTable *run_of) {
    GArray *runs = g_array_new(false, false, sizeof(struct history_run));
    for (guint s = 0; s < study->sources->len; s++) {
        const GPtrArray *points = ((const struct results *)study->sources->pdata[s])->points;
        g_autoptr(GHashTable) by_label = g_hash_table_new(g_str_hash, g_str_equal);
        for (guint i = 0; i < points->len; i++) {
            const char *label = ((const struct point *)points->pdata[i])->keys.label;
            const struct history_run run = {s, label ? label : ""};
            if (!g_hash_table_contains(by_label, run.label)) {
                g_hash_table_insert(by_label, (char *)run.label, GUINT_TO_POINTER(runs->len));
                g_array_append_val(runs, run);
            }
            g_hash_table_insert(run_of, points->pdata[i], g_hash_table_lookup(by_label, run.label));
        }
    }
    return runs;
}

/* By its label if that tells it from the others, else by its source, else by both. */
static char *name_run(const GArray *runs, guint index, const char *const *sources) {
    const struct history_run *run = &g_array_index(runs, struct history_run, index);
    size_t with_label = 0, in_source = 0;
    for (guint i = 0; i < runs->len; i++) {
        with_label += g_str_equal(g_array_index(runs, struct history_run, i).label, run->label);
        in_source += g_array_index(runs, struct history_run, i).source == run->source;
    }
    if (*run->label && with_label == 1)
        return g_strdup(run->label);
    g_autofree char *source = source_name(sources, run->source);
    return in_source == 1 || !*run->label ? g_steal_pointer(&source)
                                          : g_strconcat(source, "/", run->label, NULL);
}

/* A method or a path that changes only along with the run is what the runs differ in. A problem or
 * a resource that does so starts another course. */
static GPtrArray *course_keys(const struct view *view, const GPtrArray *entries) {
    static const char *const of_run[] = {"label", "source", NULL};
    static const char *const paths[] = {"command", "workdir", NULL};
    const struct section *section = view->section;
    GPtrArray *keys = g_ptr_array_new();
    for (guint k = 0; k < view->swept->len; k++)
        if (!g_strv_contains(of_run, view->swept->pdata[k]))
            g_ptr_array_add(keys, view->swept->pdata[k]);
    g_autoptr(GPtrArray) groups = entries_split(entries, keys);
    for (guint k = 0; k < section->experiment->columns->len; k++) {
        const struct column *key = section->experiment->columns->pdata[k];
        if (!section_varies(section, key) || key->role == ROLE_METHOD ||
            g_strv_contains(of_run, key->name) || g_strv_contains(paths, key->name))
            continue;
        g_autoptr(GPtrArray) coarser = groups;
        groups = groups_refine(coarser, key->name);
        if (groups->len > coarser->len)
            g_ptr_array_add(keys, key->name);
    }
    return keys;
}

static gint by_run(gconstpointer left, gconstpointer right, gpointer history) {
    const guint a = history_run(history, *(struct entry *const *)left),
                b = history_run(history, *(struct entry *const *)right);
    return (a > b) - (a < b);
}

static void course_destroy(struct course *course) {
    g_free(course->title);
    g_ptr_array_unref(course->entries);
    g_array_unref(course->levels);
    g_free(course);
}

/* Unlike a report, a history keeps the points whose checksums disagree: over months an answer may
 * well change, and that must not end the watch over its time. */
static GPtrArray *entries_with_values(const struct view *view) {
    const double least = g_str_equal(view->metric->name, METRIC_TIME) ? 0 : -INFINITY;
    GPtrArray *entries = g_ptr_array_new();
    for (guint i = 0; i < view->entries->len; i++) {
        struct entry *entry = view->entries->pdata[i];
        if ((entry_is_ok(entry) || entry->point->mismatch) && isfinite(entry->value.median) &&
            entry->value.median > least)
            g_ptr_array_add(entries, entry);
    }
    return entries;
}

static void note_checksums(struct history *history, const struct course *course) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 1; i < course->entries->len; i++)
        if (entry_checksum_changed(course_entry(course, i - 1), course_entry(course, i)))
            g_ptr_array_add(names,
                            history->names->pdata[history_run(history, course_entry(course, i))]);
    g_autofree char *list = text_list(names, MOST_NAMED);
    if (names->len)
        text_note(history->notes, "The checksum of %s%s%s changed at %s.",
                  course_entry(course, 0)->section->title, *course->title ? ", " : "",
                  course->title, list);
}

static void add_courses(struct history *history, const struct view *view, double threshold) {
    g_autoptr(GPtrArray) entries = entries_with_values(view), keys = course_keys(view, entries);
    g_autoptr(GPtrArray) groups = entries_split(entries, keys);
    for (guint g = 0; g < groups->len; g++) {
        struct course *course = g_new(struct course, 1);
        *course = (struct course){.title = entry_name(entries_first(groups->pdata[g]), keys),
                                  .entries = g_ptr_array_ref(groups->pdata[g]),
                                  .levels = g_array_new(false, false, sizeof(struct level))};
        g_ptr_array_sort_with_data(course->entries, by_run, history);
        course_judge(course, threshold);
        note_checksums(history, course);
        history->steps += course->levels->len - 1;
        history->regressions += course->has_regressed;
        history->judged += course->entries->len >= STEPS_FEWEST_RUNS;
        g_ptr_array_add(history->courses, course);
    }
}

static void note_courses(struct history *history, const char *what, const GPtrArray *courses) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (guint c = 0; c < courses->len; c++) {
        const struct course *course = courses->pdata[c];
        text_note(names, "%s%s%s", course_entry(course, 0)->section->title,
                  *course->title ? ": " : "", course->title);
    }
    g_autofree char *list = text_list(names, MOST_NAMED);
    if (courses->len)
        text_note(history->notes, "%s (%u point%s): %s.", what, courses->len,
                  text_plural(courses->len), list);
}

static void note_doubts(struct history *history) {
    g_autoptr(GPtrArray) scant = g_ptr_array_new(), absent = g_ptr_array_new(),
                         doubted = g_ptr_array_new();
    size_t disturbed = 0;
    for (guint c = 0; c < history->courses->len; c++) {
        struct course *course = history->courses->pdata[c];
        if (course->entries->len < STEPS_FEWEST_RUNS)
            g_ptr_array_add(scant, course);
        if (history_run(history, entries_last(course->entries)) + 1 < history->names->len)
            g_ptr_array_add(absent, course);
        if (course->is_in_doubt)
            g_ptr_array_add(doubted, course);
        for (guint i = 0; i < course->entries->len; i++)
            disturbed += entry_is_disturbed(course_entry(course, i));
    }
    note_courses(history, "Not judged, for want of three runs", scant);
    note_courses(history, "Failed or missing in the last run", absent);
    note_courses(history, "Worse in the last run, but it takes more runs to tell that from noise",
                 doubted);
    if (disturbed)
        text_note(history->notes, "Disturbed by other work on the cores: %zu of the values.",
                  disturbed);
}

static bool check_units(const struct view *view, GError **error) {
    for (guint i = 0; i < view->measured->len; i++) {
        const struct entry *entry = view->measured->pdata[i];
        const struct metric *own = experiment_metric(entry->point->experiment, view->metric->name);
        if (own && *own->unit && own->unit != view->metric->unit)
            return bad_input(error,
                             "%s is in %s in %s, and in %s elsewhere; give all runs one unit",
                             own->name, own->unit, entry->results->folder, view->metric->unit);
    }
    return true;
}

struct history *history_find(const struct study *study, const char *const *sources,
                             double threshold, GError **error) {
    for (guint s = 0; s < study->sections->len; s++)
        if (!check_units(((const struct section *)study->sections->pdata[s])->objective, error))
            return NULL;
    struct history *history = g_new(struct history, 1);
    *history =
        (struct history){.names = g_ptr_array_new_with_free_func(g_free),
                         .run_of = g_hash_table_new(NULL, NULL),
                         .courses = g_ptr_array_new_with_free_func((GDestroyNotify)course_destroy),
                         .notes = g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(GArray) runs = find_runs(study, history->run_of);
    for (guint i = 0; i < runs->len; i++)
        g_ptr_array_add(history->names, name_run(runs, i, sources));
    for (guint s = 0; s < study->sections->len; s++)
        add_courses(history, ((const struct section *)study->sections->pdata[s])->objective,
                    threshold);
    note_doubts(history);
    return history;
}

void history_destroy(struct history *history) {
    if (!history)
        return;
    g_ptr_array_unref(history->names);
    g_hash_table_unref(history->run_of);
    g_ptr_array_unref(history->courses);
    g_ptr_array_unref(history->notes);
    g_free(history);
}
