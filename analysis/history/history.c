/* Each point's values over many runs: the steps in them, and whether it has regressed. */
#include "analysis/history/history.h"

#include "analysis/charts/charts.h"
#include "analysis/history/timeline.h"
#include "analysis/study/axes.h"
#include "analysis/study/study.h"
#include "common/files.h"
#include "common/format.h"
#include "common/model/groups.h"
#include "common/order.h"
#include "common/statistics/ratio.h"
#include "common/statistics/steps.h"
#include "common/text.h"

#include <math.h>

enum { MOST_NAMED = 5, MOST_HOSTS = 50, MOST_REGRESSIONS = 10, MOST_CHARTS = 100 };

/* Of a false regression, in all timelines together. */
static const double RISK = 0.05;

struct history {
    const struct study *study;
    double threshold;
    GPtrArray *names;   /* of the runs, in order */
    GHashTable *run_of; /* struct point -> the index of its run */
    GPtrArray *timelines;
    GPtrArray *notes; /* sentences: the doubts, then the counts and the regressions */
    size_t steps, healths[HEALTHS];
    size_t judged; /* the timelines that are long enough to show a step */
};

static guint history_run(const struct history *history, const struct entry *entry) {
    return GPOINTER_TO_UINT(g_hash_table_lookup(history->run_of, entry->point));
}

/* The run with which a level begins. */
static const char *level_name(const struct history *history, const struct timeline *timeline,
                              const struct level *level) {
    return history->names->pdata[history_run(history, timeline_entry(timeline, level->first))];
}

/* ---- The runs, and a timeline for each point ---- */

struct history_run {
    guint source;
    const char *label; /* may be empty */
};

static const char *label_of(const struct point *point) {
    return point->keys.label ? point->keys.label : "";
}

static bool name_by_label(GString *name, const void *point, G_GNUC_UNUSED const void *context) {
    g_string_append(name, label_of(point));
    return true;
}

/* Many locales sort as if a name had only its letters and digits. */
static int by_letters(const char *one, const char *other) {
    g_autoptr(GRegex) marks = g_regex_new("[[:punct:] ]", G_REGEX_RAW, 0, NULL);
    g_autofree char *a = g_regex_replace_literal(marks, one, -1, 0, "", 0, NULL);
    g_autofree char *b = g_regex_replace_literal(marks, other, -1, 0, "", 0, NULL);
    return g_ascii_strcasecmp(a, b);
}

/* The places of the names in the order of time, which is the order given. But a shell's pattern and
 * a sorted file put v1.10 before v1.9, so an alphabetical order gives way to the natural one. So
 * does any order of the names that commits(FROM..TO) gives. */
static GArray *order_in_time(const GPtrArray *names) {
    bool by_bytes = true, by_locale = true, are_commits = true;
    for (guint i = 0; i < names->len; i++)
        are_commits &= g_regex_match(text_regex("^\\d+-g[0-9a-f]+$", G_REGEX_RAW), names->pdata[i],
                                     0, NULL) != 0;
    for (guint i = 1; i < names->len; i++) {
        by_bytes &= strcmp(names->pdata[i - 1], names->pdata[i]) < 0;
        by_locale &= by_letters(names->pdata[i - 1], names->pdata[i]) <= 0;
    }
    GArray *order = natural_order(names, true);
    for (guint i = 0; !by_bytes && !by_locale && !are_commits && i < order->len; i++)
        g_array_index(order, guint, i) = i;
    return order;
}

static void add_runs(GArray *runs, const struct results *results, guint source,
                     GHashTable *run_of) {
    g_autoptr(Groups) labels = groups_create(results->points, name_by_label, NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint l = 0; l < labels->all->len; l++)
        g_ptr_array_add(names, (char *)label_of(((GPtrArray *)labels->all->pdata[l])->pdata[0]));
    g_autoptr(GArray) order = order_in_time(names);
    for (guint l = 0; l < order->len; l++) {
        const GPtrArray *points = labels->all->pdata[g_array_index(order, guint, l)];
        for (guint i = 0; i < points->len; i++)
            g_hash_table_insert(run_of, points->pdata[i], GUINT_TO_POINTER(runs->len));
        g_array_append_val(runs, ((struct history_run){source, label_of(points->pdata[0])}));
    }
}

static GArray *find_runs(const struct study *study, const char *const *sources,
                         GHashTable *run_of) {
    GArray *runs = g_array_new(false, false, sizeof(struct history_run));
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint s = 0; s < study->sources->len; s++)
        g_ptr_array_add(names, (char *)sources[s]);
    g_autoptr(GArray) order = order_in_time(names);
    for (guint s = 0; s < order->len; s++) {
        const guint source = g_array_index(order, guint, s);
        add_runs(runs, study->sources->pdata[source], source, run_of);
    }
    return runs;
}

/* By its label if that tells it from the others, else by its source, else by both. */
static char *name_run(const GArray *runs, guint index, const char *const *sources,
                      GHashTable *repeated) {
    const struct history_run *run = &g_array_index(runs, struct history_run, index);
    if (*run->label && !g_hash_table_contains(repeated, run->label))
        return g_strdup(run->label);
    const bool is_alone = (index == 0 || run[-1].source != run->source) &&
                          (index + 1 == runs->len || run[1].source != run->source);
    g_autofree char *source = source_name(sources, run->source);
    return is_alone || !*run->label ? g_steal_pointer(&source)
                                    : g_strconcat(source, "/", run->label, NULL);
}

/* Staff may name the machine, as the default, in the course of a history. */
static bool has_one_machine(const GPtrArray *entries) {
    const char *first = NULL;
    for (guint i = 0; i < entries->len; i++) {
        const char *own = point_machine(((const struct entry *)entries->pdata[i])->point);
        if (own && first && own != first)
            return false;
        first = own ? own : first;
    }
    return first;
}

/* A method or a path that changes only along with the run is what the runs differ in. A problem or
 * a resource that does so starts another timeline. */
static GPtrArray *timeline_keys(const struct view *view, const GPtrArray *entries) {
    const char *const of_run[] = {KEY_NAME(label), SOURCE_KEY,
                                  has_one_machine(entries) ? KEY_NAME(machine) : NULL, NULL};
    static const char *const paths[] = {KEY_NAME(command), KEY_NAME(workdir), NULL};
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
        groups = entries_refine(coarser, key->name);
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

static void timeline_destroy(struct timeline *timeline) {
    g_free(timeline->title);
    g_ptr_array_unref(timeline->entries);
    g_array_unref(timeline->levels);
    g_free(timeline);
}

/* Unlike a report, a history keeps the points whose checksums disagree: over months an answer may
 * well change, and that must not end the watch over its time. */
static GPtrArray *entries_with_values(const struct view *view) {
    const double least = g_str_equal(view->metric->name, METRIC_TIME) ? 0 : -INFINITY;
    GPtrArray *entries = g_ptr_array_new();
    for (guint i = 0; i < view->entries->len; i++) {
        struct entry *entry = view->entries->pdata[i];
        if ((entry_is_ok(entry) || entry_status(entry) == STATUS_MISMATCH) &&
            isfinite(entry->value.median) && entry->value.median > least)
            g_ptr_array_add(entries, entry);
    }
    return entries;
}

static void note_checksums(struct history *history, const struct timeline *timeline) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 1; i < timeline->entries->len; i++)
        if (entry_checksum_changed(timeline_entry(timeline, i - 1), timeline_entry(timeline, i)))
            g_ptr_array_add(
                names, history->names->pdata[history_run(history, timeline_entry(timeline, i))]);
    g_autofree char *list = text_list(names, MOST_NAMED);
    if (names->len)
        text_note(history->notes, "The checksum of %s%s%s changed at %s.",
                  timeline_entry(timeline, 0)->section->title, *timeline->title ? ", " : "",
                  timeline->title, list);
}

static void add_timelines(struct history *history, const struct view *view) {
    g_autoptr(GPtrArray) entries = entries_with_values(view), keys = timeline_keys(view, entries);
    g_autoptr(GPtrArray) groups = entries_split(entries, keys);
    for (guint g = 0; g < groups->len; g++) {
        struct timeline *timeline = g_new(struct timeline, 1);
        *timeline = (struct timeline){.title = entry_name(entries_first(groups->pdata[g]), keys),
                                      .entries = g_ptr_array_ref(groups->pdata[g]),
                                      .levels = g_array_new(false, false, sizeof(struct level))};
        g_ptr_array_sort_with_data(timeline->entries, by_run, history);
        note_checksums(history, timeline);
        g_ptr_array_add(history->timelines, timeline);
    }
}

static void note_timelines(struct history *history, const char *what, const GPtrArray *timelines) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (guint c = 0; c < timelines->len; c++) {
        const struct timeline *timeline = timelines->pdata[c];
        text_note(names, "%s%s%s", timeline_entry(timeline, 0)->section->title,
                  *timeline->title ? ": " : "", timeline->title);
    }
    const bool are_hosts =
        timelines->len && point_has_hosts(timeline_entry(timelines->pdata[0], 0)->point);
    g_autofree char *list = text_list(names, are_hosts ? MOST_HOSTS : MOST_NAMED);
    if (timelines->len)
        text_note(history->notes, "%s (%u point%s): %s.", what, timelines->len,
                  text_plural(timelines->len), list);
}

static bool is_absent(const struct history *history, const struct timeline *timeline) {
    return history_run(history, entries_last(timeline->entries)) + 1 < history->names->len;
}

/* A commit that does not build may be the one that brought the step. */
static void add_blind_steps(const struct history *history, const struct timeline *timeline,
                            GPtrArray *parts) {
    for (guint l = 1; l < timeline->levels->len; l++) {
        const guint first = timeline_level(timeline, l)->first;
        const guint missing = history_run(history, timeline_entry(timeline, first - 1)) + 1,
                    run = history_run(history, timeline_entry(timeline, first));
        g_autofree char *part =
            g_strconcat(history->names->pdata[run], " may have come as early as ",
                        history->names->pdata[MIN(missing, run)], NULL);
        if (missing < run && parts->len <= MOST_NAMED &&
            !g_ptr_array_find_with_equal_func(parts, part, g_str_equal, NULL))
            g_ptr_array_add(parts, g_steal_pointer(&part));
    }
}

static void note_doubts(struct history *history) {
    g_autoptr(GPtrArray) scant = g_ptr_array_new(), absent = g_ptr_array_new();
    g_autoptr(GPtrArray) blind = g_ptr_array_new_with_free_func(g_free);
    size_t disturbed = 0;
    for (guint c = 0; c < history->timelines->len; c++) {
        struct timeline *timeline = history->timelines->pdata[c];
        add_blind_steps(history, timeline, blind);
        if (timeline->entries->len < STEPS_FEWEST_RUNS)
            g_ptr_array_add(scant, timeline);
        if (is_absent(history, timeline))
            g_ptr_array_add(absent, timeline);
        for (guint i = 0; i < timeline->entries->len; i++)
            disturbed += entry_is_disturbed(timeline_entry(timeline, i));
    }
    note_timelines(history, "Not judged, for want of three runs", scant);
    note_timelines(history, "Failed or missing in the last run", absent);
    for (guint i = 0; i < blind->len; i++)
        text_note(history->notes, "The step at %s, which has no value.", (char *)blind->pdata[i]);
    if (disturbed)
        text_note(history->notes, "Disturbed by other work on the cores: %zu of the values.",
                  disturbed);
}

static void note_health(const struct history *history, const struct timeline *timeline,
                        GPtrArray *notes) {
    const struct view *view = timeline_entry(timeline, 0)->view;
    const struct level *best = &timeline->best, *last = &timeline->present;
    const struct number_text now = format_value(last->value, view->metric->unit),
                             then = format_value(best->value, view->metric->unit);
    g_autofree char *name =
        g_strconcat(view->section->title, *timeline->title ? ", " : "", timeline->title, NULL);
    if (timeline->health == HEALTH_REGRESSED && timeline->creeps)
        text_note(notes, "Regression: %s has crept from %s around %s to %s since %s.", name,
                  then.text, level_name(history, timeline, best), now.text,
                  level_name(history, timeline, last));
    else if (timeline->health == HEALTH_REGRESSED)
        text_note(notes, "Regression: %s has been at %s since %s, and was at %s from %s.", name,
                  now.text, level_name(history, timeline, last), then.text,
                  level_name(history, timeline, best));
    else
        text_note(
            notes,
            "Not confirmed yet: %s is at %s for %u run%s from %s, and was at %s for %u from %s. "
            "That may be chance.",
            name, now.text, level_runs(*last), text_plural(level_runs(*last)),
            level_name(history, timeline, last), then.text, level_runs(*best),
            level_name(history, timeline, best));
}

static void note_verdict(struct history *history) {
    text_note(history->notes, "%u point%s over %u run%s: %zu step%s.", history->timelines->len,
              text_plural(history->timelines->len), history->names->len,
              text_plural(history->names->len), history->steps, text_plural(history->steps));
    for (enum health health = HEALTH_UNCONFIRMED; health < HEALTHS; health++) {
        size_t named = 0;
        for (guint c = 0; c < history->timelines->len; c++) {
            const struct timeline *timeline = history->timelines->pdata[c];
            if (timeline->health == health && named++ < MOST_REGRESSIONS)
                note_health(history, timeline, history->notes);
        }
        if (named > MOST_REGRESSIONS)
            text_note(history->notes, "%zu more %s.", named - MOST_REGRESSIONS,
                      health == HEALTH_REGRESSED ? "have regressed" : "are not confirmed");
    }
    if (!history->judged)
        text_note(history->notes, "Nothing was tested. For two runs, use `shoal compare`.");
    else if (!history->healths[HEALTH_REGRESSED])
        text_note(history->notes, "No regression of more than %g%% is confirmed.",
                  100 * history->threshold);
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
    *history = (struct history){
        .study = study,
        .threshold = threshold,
        .names = g_ptr_array_new_with_free_func(g_free),
        .run_of = g_hash_table_new(NULL, NULL),
        .timelines = g_ptr_array_new_with_free_func((GDestroyNotify)timeline_destroy),
        .notes = g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(GArray) runs = find_runs(study, sources, history->run_of);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal),
                          repeated = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < runs->len; i++) {
        char *label = (char *)g_array_index(runs, struct history_run, i).label;
        if (!g_hash_table_add(seen, label))
            g_hash_table_add(repeated, label);
    }
    for (guint i = 0; i < runs->len; i++)
        g_ptr_array_add(history->names, name_run(runs, i, sources, repeated));
    for (guint s = 0; s < study->sections->len; s++)
        add_timelines(history, ((const struct section *)study->sections->pdata[s])->objective);
    for (guint c = 0; c < history->timelines->len; c++) {
        struct timeline *timeline = history->timelines->pdata[c];
        timeline_judge(timeline, threshold, RISK / history->timelines->len);
        history->steps += timeline->levels->len - 1;
        history->healths[timeline->health]++;
        history->judged += timeline->entries->len >= STEPS_FEWEST_RUNS;
    }
    note_doubts(history);
    note_verdict(history);
    return history;
}

void history_destroy(struct history *history) {
    if (!history)
        return;
    g_ptr_array_unref(history->names);
    g_hash_table_unref(history->run_of);
    g_ptr_array_unref(history->timelines);
    g_ptr_array_unref(history->notes);
    g_free(history);
}

/* ---- The listing ---- */

static void add_step(struct table *table, const struct history *history,
                     const struct timeline *timeline, struct level from, struct level to) {
    const struct view *view = timeline_entry(timeline, 0)->view;
    const struct metric *metric = view->metric;
    const double before = from.value, after = to.value;
    table_add_text(table, view->section->experiment->name);
    table_add_text(table, timeline->title);
    table_add_text(table, metric->name);
    table_add_text(table, g_str_equal(metric->name, METRIC_TIME) ? NULL : metric->name);
    table_add_text(table, level_name(history, timeline, &to));
    table_add(table, cell_quantity(before, metric->unit));
    table_add(table, cell_quantity(after, metric->unit));
    table_add(table, before > 0 ? cell_real(after / before) : EMPTY_CELL);
    const bool is_unconfirmed =
        !to.is_sure &&
        (level_runs(to) == 1 || level_runs(from) == 1 ||
         (timeline->health == HEALTH_UNCONFIRMED && to.first == timeline->present.first));
    table_add_text(table, is_unconfirmed ? "unconfirmed"
                                         : verdict_name(ratio_verdict(
                                               timeline_worsening(timeline, before, after), 0, 0)));
}

/* Machines always get the metric's name, and people only if it is not the time. */
static struct table *history_table(const struct history *history) {
    static const struct table_column columns[] = {{.name = "experiment", .heading = "experiment"},
                                                  {.name = "point", .heading = "point"},
                                                  {.name = "metric"},
                                                  {.heading = "metric"},
                                                  {.name = "label", .heading = "label"},
                                                  {.name = "before", .heading = "before"},
                                                  {.name = "after", .heading = "after"},
                                                  {.name = "ratio", .heading = "ratio"},
                                                  {.name = "verdict", .heading = "verdict"},
                                                  {0}};
    struct table *table =
        table_create("steps", "The steps. The label is the first after the step.");
    table_add_columns(table, columns);
    for (guint c = 0; c < history->timelines->len; c++) {
        const struct timeline *timeline = history->timelines->pdata[c];
        for (guint level = 1; level < timeline->levels->len; level++)
            add_step(table, history, timeline, *timeline_level(timeline, level - 1),
                     *timeline_level(timeline, level));
        if (timeline->creeps)
            add_step(table, history, timeline, timeline->best, timeline->present);
    }
    return table;
}

static void add_test(struct gate *gate, const struct history *history,
                     const struct timeline *timeline, bool is_strict) {
    const struct section *section = timeline_entry(timeline, 0)->section;
    g_autoptr(GPtrArray) said = g_ptr_array_new_with_free_func(g_free);
    enum result result = RESULT_SKIPPED;
    if (timeline->health != HEALTH_FINE) {
        note_health(history, timeline, said);
        result = timeline->health == HEALTH_REGRESSED || is_strict ? RESULT_FAILED : RESULT_PASSED;
    } else if (is_absent(history, timeline)) {
        text_note(said, "It has failed or is missing in the last run.");
    } else if (timeline->entries->len < STEPS_FEWEST_RUNS) {
        text_note(said, "It has fewer than three runs.");
    } else {
        result = RESULT_PASSED;
    }
    gate_add_test(gate, section->experiment->name,
                  *timeline->title ? timeline->title : section->title, result,
                  said->len ? said->pdata[0] : NULL);
}

enum exit_code history_print(const struct history *history, enum gate_format format,
                             bool is_strict) {
    g_auto(Gate) gate = gate_create("history", history_table(history));
    gate_add_notes(&gate, history->notes);
    for (guint i = 0; i < history->timelines->len; i++)
        add_test(&gate, history, history->timelines->pdata[i], is_strict);
    const size_t doubted = is_strict ? history->healths[HEALTH_UNCONFIRMED] : 0;
    if (doubted)
        text_note(gate.notes, "--strict: %zu point%s may have regressed.", doubted,
                  text_plural(doubted));
    return gate_print(&gate, format,
                      history->healths[HEALTH_REGRESSED] || doubted ? EXIT_FAILED : EXIT_FINE);
}

/* ---- A chart of each timeline, and a page that shows them ---- */

/* A step of a few percent would not show on an axis that starts at 0, so values are drawn as their
 * change from the first level wherever that has a size. */
static struct estimate shown(struct estimate value, double first) {
    return first > 0 ? (struct estimate){value.median / first - 1, value.low / first - 1,
                                         value.high / first - 1}
                     : value;
}

static void add_levels(struct curves *curves, const struct history *history,
                       const struct timeline *timeline, guint first_style) {
    for (guint i = 0; i < timeline->levels->len; i++) {
        const struct level *level = timeline_level(timeline, i);
        const struct estimate height =
            shown((struct estimate){level->value, NAN, NAN}, timeline_level(timeline, 0)->value);
        curves_begin_curve(curves, first_style + i, level_name(history, timeline, level));
        curves_add_point(curves, history_run(history, timeline_entry(timeline, level->first)) + 0.7,
                         height);
        curves_add_point(
            curves, history_run(history, timeline_entry(timeline, level->end - 1)) + 1.3, height);
    }
}

static struct chart *chart_timeline(struct charts *charts, const struct history *history,
                                    const struct timeline *timeline, const GArray *ticks) {
    const struct view *view = timeline_entry(timeline, 0)->view;
    const char *unit = view->metric->unit, *name = metric_title(view->metric);
    const double first = timeline_level(timeline, 0)->value;
    g_autofree char *slug = name_to_slug(*timeline->title ? timeline->title : "history");
    struct chart *chart =
        charts_add(charts, view->section, slug, "lines", *timeline->title ? timeline->title : name);
    g_autoptr(Curves) curves =
        curves_create(chart, first > 0 ? NOTATION_PERCENT : notation_of_unit(unit));
    const guint runs_style = curves_add_style(curves, (struct style){"#555555", 1, 7}, "each run");
    for (guint i = 0; i < timeline->levels->len; i++) {
        const struct level *level = timeline_level(timeline, i);
        g_autofree char *legend =
            g_strdup_printf("%s from %s%s", format_value(level->value, unit).text,
                            level_name(history, timeline, level),
                            i && level_runs(*level) == 1 ? " (unconfirmed)" : "");
        curves_add_style(curves, (struct style){other_style(i).colour, 1, 0}, legend);
    }
    curves_begin_panel(curves, "");
    curves_begin_curve(curves, runs_style, "each run");
    for (guint i = 0; i < timeline->entries->len; i++)
        curves_add_point(curves, history_run(history, timeline_entry(timeline, i)) + 1,
                         shown(timeline_entry(timeline, i)->value, first));
    add_levels(curves, history, timeline, runs_style + 1);
    g_string_append(chart->caption,
                    " Each dot is a run's median, and each coloured line a level between steps.");
    g_autofree char *x_label =
        g_strdup_printf("run, from %s to %s", (char *)history->names->pdata[0],
                        (char *)history->names->pdata[history->names->len - 1]);
    g_autofree char *y_label = g_strconcat(first > 0 ? "change in " : "", name, NULL);
    curves_finish(curves,
                  &(struct curve_axes){.x_label = x_label, .y_label = y_label, .x_values = ticks});
    return chart;
}

/* Those that stepped come first. */
static void chart_timelines(struct charts *charts, const struct history *history) {
    g_autoptr(GArray) ticks = g_array_new(false, false, sizeof(double));
    for (guint run = 0; run < history->names->len; run++)
        g_array_append_vals(ticks, &(double){run + 1}, 1);
    for (int has_steps = 1; has_steps >= 0; has_steps--)
        for (guint c = 0; c < history->timelines->len && charts->all->len < MOST_CHARTS; c++) {
            const struct timeline *timeline = history->timelines->pdata[c];
            if ((timeline->levels->len > 1) == has_steps)
                chart_timeline(charts, history, timeline, ticks);
        }
}

static struct document *compose(const struct history *history, const struct charts *charts) {
    struct document *document = document_create();
    document_add(document, BLOCK_TITLE, "History");
    for (guint i = 0; i < history->notes->len; i++)
        document_add(document, BLOCK_ITEM, "%s", (char *)history->notes->pdata[i]);
    if (history->timelines->len > charts->all->len)
        document_add(document, BLOCK_ITEM, "Only %u of the points have a chart.", charts->all->len);
    document_add_table(document, history_table(history));
    for (guint i = 0; i < charts->all->len; i++) {
        const struct chart *chart = charts->all->pdata[i];
        if (chart->drawn)
            chart_add_figure(chart, document, false);
    }
    return document;
}

bool history_write_pages(const struct history *history, const char *folder, GError **error) {
    g_autofree char *report = g_build_filename(folder, "report.html", NULL);
    if (results_exist(folder) || g_file_test(report, G_FILE_TEST_EXISTS))
        return bad_input(error,
                         "%s holds results or a report, whose charts would be replaced; name "
                         "another folder with -o",
                         folder);
    g_autoptr(Charts) charts = charts_create(history->study);
    chart_timelines(charts, history);
    if (!files_make_folder(folder, error) || !charts_draw(charts, folder, error))
        return false;
    g_autoptr(Document) document = compose(history, charts);
    g_autoptr(GString) html = document_to_html(document, folder);
    g_autofree char *path = g_build_filename(folder, "history.html", NULL);
    if (!text_write_file(path, html->str, html->len, error))
        return false;
    if (charts->trouble)
        message("Charts are missing: %s.", charts->trouble);
    message("The charts are in %s", path);
    return true;
}
