/* Which points got faster or slower between two studies. */
#include "analysis/compare/compare.h"

#include "analysis/study/axes.h"
#include "analysis/study/outcome.h"
#include "common/error.h"
#include "common/format.h"

#include <math.h>

enum { MOST_NAMED = 5 };

static const char *objective_title(const GPtrArray *points) {
    const struct entry *first = points->len ? entries_first(points) : NULL;
    return first ? metric_title(first->section->objective->metric) : "time";
}

/* A time of 0 is a failure of the clock. */
static bool is_usable(const struct measurement *measurement) {
    return measurement && (!g_str_equal(measurement->metric, METRIC_TIME) ||
                           measurement_estimate(measurement).median > 0);
}

/* Adds a change for each judged measurement that both have. Returns how many of the objective's
 * the old point lacks. */
static size_t add_changes(struct changes *changes, const struct entry *old,
                          const struct entry *new) {
    const struct metric *objective = new->section->objective->metric;
    const bool by_row = point_has_table(new->point, objective->name);
    size_t lacking = 0;
    for (guint m = 0; m < new->point->measurements->len; m++) {
        const struct measurement *after = new->point->measurements->pdata[m];
        const struct metric *metric = experiment_metric(new->section->experiment, after->metric);
        const bool decides = metric == objective && (after->at || !by_row);
        if (!decides && !(metric->charted && metric->better != BETTER_UNJUDGED))
            continue;
        const struct change change = {.old = old,
                                      .new = new,
                                      .metric = metric,
                                      .before =
                                          point_measurement(old->point, after->metric, after->at),
                                      .after = after};
        if (is_usable(change.before) && is_usable(after))
            g_array_append_val(decides ? changes->pairs : changes->others, change);
        else
            lacking += decides;
    }
    return lacking;
}

static void note_points(struct changes *changes, const char *what, const GPtrArray *entries) {
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < MIN(entries->len, MOST_NAMED); i++) {
        const struct entry *entry = entries->pdata[i];
        g_autofree char *title = entry_title_but(entry, NULL);
        const char *experiment = entry->section->experiment->name;
        g_string_append(names, i ? "; " : "");
        if (*experiment && !g_str_equal(experiment, title))
            g_string_append_printf(names, "%s: ", experiment);
        g_string_append(names, title);
        if (!entry_is_ok(entry))
            g_string_append_printf(names, " (%s)", status_name(point_status(entry->point)));
    }
    if (entries->len)
        g_ptr_array_add(changes->notes,
                        g_strdup_printf("%s (%u point%s): %s%s.", what, entries->len,
                                        text_plural(entries->len), names->str,
                                        entries->len > MOST_NAMED ? "; and more" : ""));
}

/* Of the new point's objective in the old point's table. */
static size_t count_rows(const struct entry *old, const struct entry *new) {
    size_t rows = 0;
    for (guint m = 0; m < old->point->measurements->len; m++) {
        const struct measurement *each = old->point->measurements->pdata[m];
        rows += each->at && each->metric == new->section->objective->metric->name;
    }
    return rows;
}

/* The points that get a note, by the reason. */
enum remark { GONE, ADDED, UNTIMED, UNEVEN, ALTERED, DISTURBED, DRIFTING, REMARKS };

/* `old` may be NULL. Returns whether --strict would object. */
static bool add_point(struct changes *changes, struct entry *old, struct entry *new,
                      GPtrArray *const *remarks) {
    const bool has_failed = !entry_is_ok(new) && point_status(new->point) != STATUS_SKIPPED;
    if (!old) {
        g_ptr_array_add(remarks[ADDED], new);
        return has_failed;
    }
    const guint known = changes->pairs->len;
    const size_t lacking =
        entry_is_ok(old) && entry_is_ok(new) ? add_changes(changes, old, new) : 0;
    if (changes->pairs->len == known) {
        g_ptr_array_add(remarks[UNTIMED], entry_is_ok(new) ? old : new);
        return has_failed || (entry_is_ok(old) && !(entry_is_ok(new) && lacking));
    }
    const bool lost_rows = count_rows(old, new) > changes->pairs->len - known;
    const bool applies[REMARKS] = {[UNEVEN] = lacking || lost_rows,
                                   [ALTERED] = entry_checksum_changed(old, new),
                                   [DISTURBED] = entry_is_disturbed(old) || entry_is_disturbed(new),
                                   [DRIFTING] = entry_is_drifting(old) || entry_is_drifting(new)};
    for (size_t r = 0; r < REMARKS; r++)
        if (applies[r])
            g_ptr_array_add(remarks[r], new);
    return lost_rows || applies[ALTERED];
}

static void add_points(struct changes *changes, const struct matches *matches) {
    GPtrArray *remarks[REMARKS];
    for (size_t r = 0; r < REMARKS; r++)
        remarks[r] = g_ptr_array_new();
    g_autoptr(GHashTable) matched = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < matches->new->len; i++) {
        struct entry *old = g_hash_table_lookup(matches->like, matches->new->pdata[i]);
        g_hash_table_add(matched, old);
        changes->faults += add_point(changes, old, matches->new->pdata[i], remarks);
    }
    for (guint i = 0; i < matches->old->len; i++)
        if (!g_hash_table_contains(matched, matches->old->pdata[i]))
            g_ptr_array_add(remarks[GONE], matches->old->pdata[i]);
    changes->faults += remarks[GONE]->len;
    g_autofree char *untimed = g_strdup_printf("Not compared, for want of a %s on one side",
                                               objective_title(matches->new));
    const char *const texts[REMARKS] = {[GONE] = "Only in the old results",
                                        [ADDED] = "Only in the new results",
                                        [UNTIMED] = untimed,
                                        [UNEVEN] = "With rows that only one side has",
                                        [ALTERED] = "The checksum changed",
                                        [DISTURBED] = "Disturbed by other work on the cores",
                                        [DRIFTING] = "Drifting with time"};
    for (size_t r = 0; r < REMARKS; r++) {
        note_points(changes, texts[r], remarks[r]);
        g_ptr_array_unref(remarks[r]);
    }
}

static char *side_name(struct side side) {
    const char *folder = ((const struct results *)side.study->sources->pdata[0])->folder;
    return side.condition ? g_strdup_printf("%s (%s)", folder, side.condition) : g_strdup(folder);
}

static bool match(struct changes *changes, const struct comparison *comparison, GError **error) {
    g_auto(Matches) matches = {0};
    if (!matches_find(&matches, comparison->old, comparison->new, changes->notes, error))
        return false;
    add_points(changes, &matches);
    g_autofree char *old = side_name(comparison->old), *new = side_name(comparison->new);
    return changes->pairs->len || (comparison->is_strict && changes->faults) ||
           bad_input(error, "%s and %s have no point with a %s in common", old, new,
                     objective_title(matches.new));
}

/* Returns whether it had the samples for an interval. */
static bool judge(struct change *change, size_t comparisons, double threshold, bool decides) {
    const struct ratio found = ratio_of(change->before, change->after, comparisons);
    const struct estimate ratio = found.value;
    change->is_paired = found.is_paired;
    const struct estimate worse =
        change->metric->better == BETTER_HIGHER ? ratio_inverse(ratio) : ratio;
    const bool has_ratio = measurement_median(change->before) > 0;
    change->ratio = has_ratio ? ratio : (struct estimate){NAN, NAN, NAN};
    change->verdict = ratio_verdict(worse, RATIO_NEGLIGIBLE, threshold);
    change->regression = decides && ratio_is_regression(worse, threshold);
    return !isnan(ratio.low);
}

static bool check_units(const GArray *changes, GError **error) {
    for (guint i = 0; i < changes->len; i++) {
        const struct change *change = &g_array_index(changes, struct change, i);
        const char *name = change->metric->name, *unit = change->metric->unit;
        const char *was = experiment_metric(change->old->section->experiment, name)->unit;
        if (*was && *unit && was != unit)
            return bad_input(error,
                             "%s is in %s in the old results and in %s in the new; give both one "
                             "unit",
                             name, was, unit);
    }
    return true;
}

struct changes *changes_find(const struct comparison *comparison, GError **error) {
    const double threshold = comparison->threshold;
    g_autoptr(Changes) changes = g_new0(struct changes, 1);
    GArray *pairs = changes->pairs = g_array_new(false, false, sizeof(struct change));
    GArray *others = changes->others = g_array_new(false, false, sizeof(struct change));
    changes->notes = g_ptr_array_new_with_free_func(g_free);
    if (!match(changes, comparison, error) || !check_units(pairs, error) ||
        !check_units(others, error))
        return NULL;
    g_autoptr(GPtrArray) scant = g_ptr_array_new();
    for (guint i = 0; i < pairs->len; i++) {
        struct change *change = &g_array_index(pairs, struct change, i);
        const bool tested = judge(change, pairs->len, threshold, true);
        changes->verdicts[change->verdict]++;
        changes->regressions += change->regression;
        changes->untested += !tested;
        changes->paired += change->is_paired;
        if (!tested && !(scant->len && entries_last(scant) == change->new))
            g_ptr_array_add(scant, (struct entry *)change->new);
    }
    /* These share a risk of their own, so that they do not blunt the objective's test. */
    for (guint i = 0; i < others->len; i++)
        judge(&g_array_index(others, struct change, i), others->len, threshold, false);
    note_points(changes, "Without an interval, which takes three samples a side", scant);
    return g_steal_pointer(&changes);
}

void changes_destroy(struct changes *changes) {
    if (!changes)
        return;
    g_array_unref(changes->pairs);
    g_array_unref(changes->others);
    g_ptr_array_unref(changes->notes);
    g_free(changes);
}

/* NULL past the last. */
static const struct change *change_at(const struct changes *changes, guint index) {
    if (index < changes->pairs->len)
        return &g_array_index(changes->pairs, struct change, index);
    index -= changes->pairs->len;
    return index < changes->others->len ? &g_array_index(changes->others, struct change, index)
                                        : NULL;
}

static char *title_of(const struct change *change) {
    if (!change->after->at)
        return entry_title_but(change->new, NULL);
    g_autofree char *point = entry_name(change->new, change->new->view->swept);
    g_autofree char *row = coordinates_title(change->after->at);
    return g_strconcat(point, *point ? ", " : "", row, NULL);
}

/* People get the metric's name beside the point, and machines at the end. */
struct table *change_table_create(void) {
    struct table *table = table_create(NULL, NULL);
    table_add_columns(
        table, (const struct table_column[]){{.name = "experiment", .heading = "experiment"},
                                             {.name = "point", .heading = "point"},
                                             {.heading = "metric"},
                                             {.name = "old_samples"},
                                             {.name = "new_samples"},
                                             {.name = "old_median", .heading = "old"},
                                             {.name = "new_median", .heading = "new"},
                                             {"ratio", "ratio", "ci_low", "ci_high", "interval"},
                                             {.name = "verdict", .heading = "verdict"},
                                             {.name = "regression"},
                                             {.heading = "note"},
                                             {.name = "metric"},
                                             {0}});
    return table;
}

void change_table_add(struct table *table, const struct change *change, const char *experiment,
                      const char *point, bool shows_metric) {
    const struct metric *metric = change->metric;
    table_add_text(table, experiment);
    table_add_text(table, point);
    table_add_text(table, shows_metric ? metric->name : NULL);
    table_add(table, cell_count(change->before->samples->len));
    table_add(table, cell_count(change->after->samples->len));
    table_add(table, cell_quantity(measurement_median(change->before), metric->unit));
    table_add(table, cell_quantity(measurement_median(change->after), metric->unit));
    table_add(table, cell_estimate(CELL_RATIO, change->ratio, NULL));
    table_add_text(table, verdict_name(change->verdict));
    table_add(table, cell_flag(change->regression));
    table_add_text(table, change->regression ? "regression" : NULL);
    table_add_text(table, metric->name);
}

struct table *changes_table(const struct changes *changes) {
    const struct change *change = NULL;
    bool only_times = true;
    for (guint i = 0; (change = change_at(changes, i)); i++)
        only_times &= g_str_equal(change->metric->name, METRIC_TIME);
    struct table *table = change_table_create();
    for (guint i = 0; (change = change_at(changes, i)); i++) {
        g_autofree char *title = title_of(change);
        change_table_add(table, change, change->new->section->experiment->name, title, !only_times);
    }
    return table;
}
