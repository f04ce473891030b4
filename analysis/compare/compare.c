/* Which points got faster or slower between two studies. */
#include "analysis/compare/compare.h"

#include "analysis/study/axes.h"
#include "analysis/study/functions.h"
#include "common/error.h"
#include "common/expression/expression.h"
#include "common/format.h"
#include "common/model/checksums.h"
#include "common/model/groups.h"
#include "common/model/hosts.h"
#include "common/text.h"

#include <math.h>

enum { MOST_NAMED = 5 };

/* ---- Which old point each new one is compared with ---- */

struct matches {
    GPtrArray *old, *new; /* struct entry: all points of each side */
    GHashTable *like;     /* from a new one to its old one, if it has one */
};

static bool refuse_condition(struct study_side side, const char *flag, const GArray *mentions,
                             const struct keys *keys, GError **error) {
    for (guint i = 0; i < mentions->len; i++) {
        const char *name = g_array_index(mentions, struct mention, i).name;
        if (scope_knows(&(struct scope){.keys = keys}, name))
            continue;
        g_autoptr(GPtrArray) known = g_ptr_array_new();
        for (struct key key = {0}; keys_next(keys, &key);)
            g_ptr_array_add(known, (char *)key_short_name(key.name));
        g_ptr_array_add(known, NULL);
        g_autofree char *hint = text_suggest(name, (const char *const *)known->pdata);
        return bad_input(error, "%s: no point has the key \"%s\"%s", flag, name, hint);
    }
    return bad_input(error, "%s: no point meets \"%s\"; `shoal report` lists the points", flag,
                     side.condition);
}

/* Adds the keys that the condition names to `named`. */
static bool select_points(struct study_side side, const char *flag, GPtrArray *points,
                          GHashTable *named, GError **error) {
    if (!side.condition) {
        g_ptr_array_extend(points, side.study->points, NULL, NULL);
        return true;
    }
    g_autoptr(Expression) condition = expression_parse_condition(side.condition, error);
    if (!condition) {
        g_prefix_error(error, "%s: ", flag);
        return false;
    }
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_auto(Keys) all_keys = keys_create();
    for (guint s = 0; s < side.study->sections->len; s++) {
        const struct section *section = side.study->sections->pdata[s];
        for (guint i = 0; i < section->points->entries->len; i++) {
            struct entry *entry = section->points->entries->pdata[i];
            struct keys keys = entry->point->keys;
            keys.experiment = g_intern_string(section->experiment->name);
            for (struct key key = {0}; keys_next(&keys, &key);)
                keys_set(&all_keys, key.name, key.text);
            if (expression_holds(condition, &(struct scope){.keys = &keys}, NULL) &&
                g_hash_table_add(seen, (gpointer)entry->point))
                g_ptr_array_add(points, entry);
        }
    }
    g_autoptr(GArray) mentions = expression_mentions(condition, &(struct scope){.keys = &all_keys});
    for (guint i = 0; i < mentions->len; i++)
        g_hash_table_add(named,
                         g_strdup(key_short_name(g_array_index(mentions, struct mention, i).name)));
    return points->len || refuse_condition(side, flag, mentions, &all_keys, error);
}

/* How one side uses a key. */
struct key_use {
    const char *value; /* the only one, or NULL if there are several */
    GHashTable *values;
    bool is_method;
    bool is_chosen; /* it is no mere consequence of other keys, as threads are of cores */
};

static void key_use_destroy(struct key_use *use) {
    g_hash_table_unref(use->values);
    g_free(use);
}

static GHashTable *find_uses(const GPtrArray *points) {
    GHashTable *uses =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)key_use_destroy);
    for (guint i = 0; i < points->len; i++) {
        const struct entry *entry = points->pdata[i];
        const GPtrArray *columns = entry->section->experiment->columns;
        for (guint k = 0; k < columns->len; k++) {
            const struct column *key = columns->pdata[k];
            const char *value = role_identifies(key->role) ? entry_key(entry, key->name) : NULL;
            if (!value)
                continue;
            struct key_use *use = g_hash_table_lookup(uses, key->name);
            if (!use) {
                use = g_new(struct key_use, 1);
                *use = (struct key_use){value, g_hash_table_new(g_str_hash, g_str_equal),
                                        key->role == ROLE_METHOD, false};
                g_hash_table_insert(uses, key->name, use);
            }
            use->value = g_strcmp0(use->value, value) == 0 ? value : NULL;
            g_hash_table_add(use->values, (char *)value);
            use->is_chosen |= key->role == ROLE_PROBLEM || section_requests(entry->section, key) ||
                              view_sweeps(entry->view, key->name);
        }
    }
    return uses;
}

static gboolean is_in(gpointer value, G_GNUC_UNUSED gpointer same, gpointer values) {
    return g_hash_table_contains(values, value);
}

/* The keys that both sides have, but for what is being compared. Between whole studies that is a
 * method, such as a label, which is one thing on one side and another on the other. Where
 * conditions choose the sides, it is any such key, and a `named` one in which they never agree. */
static GPtrArray *matching_keys(const struct matches *matches, GHashTable *named,
                                GPtrArray *notes) {
    g_autoptr(GHashTable) before = find_uses(matches->old), after = find_uses(matches->new);
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(before), (GCompareFunc)g_strcmp0);
    const bool by_condition = g_hash_table_size(named);
    GPtrArray *keys = g_ptr_array_new();
    for (const GList *each = names; each; each = each->next) {
        const char *name = each->data;
        const struct key_use *a = g_hash_table_lookup(before, name),
                             *b = g_hash_table_lookup(after, name);
        if (!b || (by_condition && !a->is_chosen && !b->is_chosen))
            continue;
        const bool is_apart = !g_hash_table_find(a->values, is_in, b->values);
        if (is_apart && a->value && b->value &&
            (by_condition || a->is_method || key_is_relocated(name, a->value, b->value)))
            text_note(notes, "Comparing %s=%s with %s=%s.", name, a->value, name, b->value);
        else if (!is_apart || !g_hash_table_contains(named, key_short_name(name)))
            g_ptr_array_add(keys, each->data);
    }
    return keys;
}

/* What a point has in common with its like on the other side. */
struct likeness {
    const GPtrArray *keys;
    bool in_experiment;
};

static bool name_by_likeness(GString *name, const void *item, const void *context) {
    const struct entry *entry = item;
    const struct likeness *likeness = context;
    if (likeness->in_experiment)
        group_name_add(name, "[experiment]", entry->section->experiment->name);
    for (guint k = 0; k < likeness->keys->len; k++)
        group_name_add(name, likeness->keys->pdata[k], entry_key(entry, likeness->keys->pdata[k]));
    return true;
}

/* A point that is like another of its own side, or NULL. */
static const struct entry *find_twin(const GPtrArray *points, const struct likeness *likeness) {
    g_autoptr(Groups) groups = groups_create(points, name_by_likeness, likeness);
    for (guint i = 0; i < points->len; i++)
        if (groups_holding(groups, points->pdata[i])->pdata[0] != points->pdata[i])
            return points->pdata[i];
    return NULL;
}

static void pair_points(struct matches *matches, const struct likeness *likeness) {
    g_autoptr(Groups) old = groups_create(matches->old, name_by_likeness, likeness);
    g_autoptr(GString) name = g_string_new(NULL);
    for (guint i = 0; i < matches->new->len; i++) {
        name_by_likeness(g_string_truncate(name, 0), matches->new->pdata[i], likeness);
        const GPtrArray *like = groups_named(old, name);
        if (like)
            g_hash_table_insert(matches->like, matches->new->pdata[i], like->pdata[0]);
    }
}

static bool check_apart(const struct matches *matches, GError **error) {
    g_autoptr(GHashTable) old = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < matches->old->len; i++)
        g_hash_table_add(old, (gpointer)((const struct entry *)matches->old->pdata[i])->point);
    for (guint i = 0; i < matches->new->len; i++) {
        const struct entry *entry = matches->new->pdata[i];
        g_autofree char *title =
            g_hash_table_contains(old, entry->point) ? entry_title_but(entry, NULL) : NULL;
        if (title)
            return bad_input(error, "the point \"%s\" meets both --old and --new", title);
    }
    return true;
}

/* Points match in all keys but those that set the sides apart, which are named in `notes`.
 * Experiments' names count only if the keys alone do not tell the points apart. Where a condition
 * chose them, several new points may share one old. */
static bool find_matches(struct matches *matches, const struct comparison *comparison,
                         GPtrArray *notes, GError **error) {
    const struct study_side old = comparison->old, new = comparison->new;
    g_autoptr(GHashTable) named = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (!select_points(old, "--old", matches->old, named, error) ||
        !select_points(new, "--new", matches->new, named, error) || !check_apart(matches, error))
        return false;
    g_autoptr(GPtrArray) keys = matching_keys(matches, named, notes);
    const struct entry *twin = NULL;
    for (int in_experiment = 0; in_experiment < 2; in_experiment++) {
        const struct likeness likeness = {keys, in_experiment};
        twin = new.condition ? NULL : find_twin(matches->new, &likeness);
        twin = twin ? twin : find_twin(matches->old, &likeness);
        if (!twin) {
            pair_points(matches, &likeness);
            return true;
        }
    }
    g_autofree char *title = entry_title_but(twin, NULL);
    return bad_input(error,
                     "the point \"%s\" differs from another only in keys that the other side "
                     "lacks, so the points cannot be paired%s",
                     title, old.condition ? "; narrow --old" : "");
}

/* ---- What changed ---- */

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
            g_string_append_printf(names, " (%s)", status_name(entry_status(entry)));
    }
    if (entries->len)
        text_note(changes->notes, "%s (%u point%s): %s%s.", what, entries->len,
                  text_plural(entries->len), names->str,
                  entries->len > MOST_NAMED ? "; and more" : "");
}

/* The hosts, or else the rows of the objective, that only the old point has; or NULL. A pair whose
 * nodes have other partners now is no loss. */
static char *lost_rows_of(const struct entry *old, const struct entry *new) {
    g_autoptr(GPtrArray) hosts = point_gone_hosts(old->point, new->point);
    if (hosts->len || (point_has_hosts(old->point) && old->point->keys.hosts == HOSTS_PAIRS))
        return hosts->len ? text_list(hosts, hosts->len) : NULL;
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func(g_free);
    for (guint m = 0; m < old->point->measurements->len; m++) {
        const struct measurement *each = old->point->measurements->pdata[m];
        if (each->at && each->metric == new->section->objective->metric->name &&
            !is_usable(point_measurement(new->point, each->metric, each->at)))
            g_ptr_array_add(rows, coordinates_title(each->at));
    }
    return rows->len ? text_list(rows, MOST_NAMED) : NULL;
}

/* Returns `is_fault`. */
static bool add_gap(struct changes *changes, const struct entry *entry, bool is_fault,
                    const char *what, const char *detail) {
    g_autofree char *text = g_strconcat(what, detail, NULL);
    g_array_append_vals(changes->gaps, &(struct gap){entry, g_intern_string(text), is_fault}, 1);
    return is_fault;
}

/* The points that get a note, by the reason. */
enum remark { GONE, ADDED, UNTIMED, UNEVEN, ALTERED, DISTURBED, DRIFTING, REMARKS };

/* `old` may be NULL. Returns whether --strict would object. */
static bool add_point(struct changes *changes, struct entry *old, struct entry *new,
                      GPtrArray *const *remarks) {
    const bool has_failed = !entry_is_ok(new) && entry_status(new) != STATUS_SKIPPED;
    if (!old) {
        g_ptr_array_add(remarks[ADDED], new);
        return add_gap(changes, new, has_failed, "only in the new results, where it is ",
                       status_name(entry_status(new)));
    }
    const guint known = changes->pairs->len;
    const size_t lacking =
        entry_is_ok(old) && entry_is_ok(new) ? add_changes(changes, old, new) : 0;
    if (changes->pairs->len == known) {
        g_ptr_array_add(remarks[UNTIMED], entry_is_ok(new) ? old : new);
        const bool is_fault = has_failed || (entry_is_ok(old) && !(entry_is_ok(new) && lacking));
        /* A point that was too slow to run, and now runs, has not regressed. */
        changes->undecided += !is_fault && entry_is_ok(new) && entry_status(old) != STATUS_SKIPPED;
        return add_gap(changes, new, is_fault,
                       entry_is_ok(new) ? "one side has no value" : "its new status is ",
                       entry_is_ok(new) ? NULL : status_name(entry_status(new)));
    }
    g_autofree char *lost_rows = lost_rows_of(old, new), *title = entry_title_but(new, NULL);
    if (lost_rows && add_gap(changes, new, true, "gone from the new results: ", lost_rows))
        text_note(changes->notes, "Gone from %s: %s.", title, lost_rows);
    const bool applies[REMARKS] = {[UNEVEN] = lacking || lost_rows,
                                   [ALTERED] = entry_checksum_changed(old, new),
                                   [DISTURBED] = entry_is_disturbed(old) || entry_is_disturbed(new),
                                   [DRIFTING] = entry_is_drifting(old) || entry_is_drifting(new)};
    for (size_t r = 0; r < REMARKS; r++)
        if (applies[r])
            g_ptr_array_add(remarks[r], new);
    return (applies[ALTERED] && add_gap(changes, new, true, "the checksum changed", NULL)) ||
           lost_rows;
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
    for (guint i = 0; i < remarks[GONE]->len; i++)
        changes->faults +=
            add_gap(changes, remarks[GONE]->pdata[i], true, "only in the old results", NULL);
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

static char *side_name(struct study_side side) {
    const char *folder = ((const struct results *)side.study->sources->pdata[0])->folder;
    return side.condition ? g_strdup_printf("%s (%s)", folder, side.condition) : g_strdup(folder);
}

static bool match(struct changes *changes, const struct comparison *comparison, GError **error) {
    g_autoptr(GPtrArray) old_points = g_ptr_array_new(), new_points = g_ptr_array_new();
    g_autoptr(GHashTable) like = g_hash_table_new(NULL, NULL);
    struct matches matches = {old_points, new_points, like};
    if (!find_matches(&matches, comparison, changes->notes, error))
        return false;
    add_points(changes, &matches);
    g_autofree char *old = side_name(comparison->old), *new = side_name(comparison->new);
    return changes->pairs->len || (comparison->is_strict && changes->faults) ||
           bad_input(error, "%s and %s have no point with a %s in common", old, new,
                     objective_title(matches.new));
}

/* Returns whether it had the samples for an interval. */
static bool judge(struct change *change, size_t comparisons, double threshold, bool decides) {
    const struct ratio found = ratio_to_reference(change->before, change->after, comparisons);
    const struct estimate ratio = found.value;
    change->is_paired = found.is_paired;
    const struct estimate worse =
        change->metric->better == BETTER_HIGHER ? ratio_inverse(ratio) : ratio;
    const bool has_ratio = measurement_median(change->before) > 0;
    change->ratio = has_ratio ? ratio : (struct estimate){NAN, NAN, NAN};
    change->verdict = ratio_verdict(worse, RATIO_NEGLIGIBLE, threshold);
    change->regression = decides && ratio_is_regression(worse, threshold);
    change->is_undecided = ratio_is_undecided(worse, threshold);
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

static int largest_change_first(const void *left, const void *right) {
    const struct function_cost *a = left, *b = right;
    return (fabs(a->lost) < fabs(b->lost)) - (fabs(a->lost) > fabs(b->lost));
}

/* Names the functions whose change goes the way of the whole, and is a tenth of it or more. */
static void note_functions(struct changes *changes, const struct change *change) {
    enum { MOST_FUNCTIONS = 3 };
    g_autoptr(Functions) functions = functions_of(change->new->point, change->old->point, 1);
    const double sign = change->verdict == VERDICT_SLOWER ? 1 : -1, whole = sign * functions->lost;
    g_array_sort(functions->costs, largest_change_first);
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; whole > 0 && i < functions->costs->len && parts->len < MOST_FUNCTIONS; i++) {
        const struct function_cost *cost = function_at(functions, i);
        const double part = sign * cost->lost / whole;
        if (cost->is_clear && part >= 0.1)
            text_note(parts, "%s from %s to %s (%s of the difference)", function_title(cost),
                      format_number(cost->before).text, format_number(cost->seconds).text,
                      part < 1 ? format_percent(part).text : "all");
    }
    g_autofree char *title = entry_title_but(change->new, NULL),
                    *list = text_list(parts, MOST_FUNCTIONS);
    text_note(changes->notes, "%s is %s. %s%s.", title, verdict_name(change->verdict),
              parts->len ? "In core-seconds, the profiles show "
                         : "The profiles show no function that clearly accounts for it",
              list);
}

/* For the first few points that have changed, and have profiles on both sides. */
static void explain_changes(struct changes *changes, enum verdict verdict) {
    for (guint i = 0, said = 0; i < changes->pairs->len && said < MOST_NAMED; i++) {
        const struct change *change = &g_array_index(changes->pairs, struct change, i);
        if (change->verdict != verdict || change->after->at ||
            !point_has_functions(change->old->point) || !point_has_functions(change->new->point))
            continue;
        note_functions(changes, change);
        said++;
    }
}

struct changes *changes_find(const struct comparison *comparison, GError **error) {
    const double threshold = comparison->threshold;
    g_autoptr(Changes) changes = g_new0(struct changes, 1);
    GArray *pairs = changes->pairs = g_array_new(false, false, sizeof(struct change));
    GArray *others = changes->others = g_array_new(false, false, sizeof(struct change));
    changes->gaps = g_array_new(false, false, sizeof(struct gap));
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
        changes->exact += tested && change->before->samples->len == 1;
        changes->undecided += change->is_undecided;
        if (!tested && !(scant->len && entries_last(scant) == change->new))
            g_ptr_array_add(scant, (struct entry *)change->new);
    }
    /* These share a risk of their own, so that they do not blunt the objective's test. */
    for (guint i = 0; i < others->len; i++)
        judge(&g_array_index(others, struct change, i), others->len, threshold, false);
    note_points(changes, "Without an interval, which takes three samples", scant);
    explain_changes(changes, VERDICT_SLOWER);
    explain_changes(changes, VERDICT_FASTER);
    return g_steal_pointer(&changes);
}

void changes_destroy(struct changes *changes) {
    if (!changes)
        return;
    g_array_unref(changes->pairs);
    g_array_unref(changes->others);
    g_array_unref(changes->gaps);
    g_ptr_array_unref(changes->notes);
    g_free(changes);
}

/* ---- The listing ---- */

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
                                             {.name = "new_median"},
                                             {.heading = "new"},
                                             {"ratio", "ratio", "ci_low", "ci_high", "interval"},
                                             {.name = "verdict", .heading = "verdict"},
                                             {.name = "regression"},
                                             {.heading = "note"},
                                             {.name = "metric"},
                                             {0}});
    return table;
}

double change_adjusted(const struct change *change) {
    const double old = measurement_median(change->before);
    return change->is_paired && old > 0 ? old * change->ratio.median
                                        : measurement_median(change->after);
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
    table_add(table, cell_quantity(change_adjusted(change), metric->unit));
    table_add(table, cell_estimate(CELL_RATIO, change->ratio, NULL));
    table_add_text(table, verdict_name(change->verdict));
    table_add(table, cell_flag(change->regression));
    table_add_text(table, change->regression ? "regression" : NULL);
    table_add_text(table, metric->name);
}

/* A row for each change. The objective's come first. */
static struct table *changes_table(const struct changes *changes) {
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

static void tell_pairing(const struct changes *changes, GPtrArray *notes) {
    const size_t unpaired =
        changes->pairs->len - changes->untested - changes->paired - changes->exact;
    if (changes->exact)
        text_note(notes, "%zu %s one old value, which is taken as exact.", changes->exact,
                  changes->exact == 1 ? "has" : "have");
    if (changes->paired)
        text_note(notes, "%zu %s paired, round by round.", changes->paired,
                  changes->paired == 1 ? "is" : "are");
    if (unpaired)
        text_note(notes,
                  "%zu %s not paired, which takes six rounds of one run. A change in the machine "
                  "between the two sides would look like one in the program.",
                  unpaired, unpaired == 1 ? "is" : "are");
}

static enum exit_code tell_verdict(const struct changes *changes,
                                   const struct comparison *comparison, GPtrArray *notes) {
    const size_t *counts = changes->verdicts;
    text_note(notes, "%u point%s: %zu faster, %zu slower, %zu same, %zu inconclusive.",
              changes->pairs->len, text_plural(changes->pairs->len), counts[VERDICT_FASTER],
              counts[VERDICT_SLOWER], counts[VERDICT_SAME], counts[VERDICT_INCONCLUSIVE]);
    tell_pairing(changes, notes);
    size_t worse = 0;
    for (guint i = 0; i < changes->others->len; i++)
        worse += g_array_index(changes->others, struct change, i).verdict == VERDICT_SLOWER;
    if (worse)
        text_note(notes,
                  "Other metrics got worse in %zu row%s. Only the objective decides the exit code; "
                  "--objective NAME chooses it.",
                  worse, text_plural(worse));
    if (changes->regressions)
        text_note(notes, "Regression: %zu point%s slowed down by more than %g%%.",
                  changes->regressions, text_plural(changes->regressions),
                  100 * comparison->threshold);
    else if (changes->untested == changes->pairs->len)
        text_note(notes,
                  "Nothing was tested: no point has enough samples, so no slowdown could show.");
    else
        text_note(notes, "No slowdown clears the threshold of %g%%.", 100 * comparison->threshold);
    const bool has_faults = comparison->is_strict && changes->faults;
    if (has_faults)
        text_note(notes, "--strict: %zu point%s failed, went missing or gave another checksum.",
                  changes->faults, text_plural(changes->faults));
    if (changes->regressions || has_faults)
        return EXIT_FAILED;
    if (!comparison->is_strict || !changes->undecided)
        return EXIT_FINE;
    text_note(notes,
              "--strict: for %zu point%s, a slowdown of over %g%% is neither shown nor ruled out. "
              "Measure more rounds, or raise --threshold.",
              changes->undecided, text_plural(changes->undecided), 100 * comparison->threshold);
    return EXIT_UNFINISHED;
}

char *change_text(const struct change *change) {
    const struct cell ratio = cell_estimate(CELL_RATIO, change->ratio, NULL);
    g_autofree char *times = cell_to_text(&ratio), *interval = cell_interval_to_text(&ratio);
    const char *unit = change->metric->unit;
    GString *text = g_string_new(verdict_name(change->verdict));
    g_string_append_printf(text, ": from %s to %s",
                           format_value(measurement_median(change->before), unit).text,
                           format_value(change_adjusted(change), unit).text);
    if (*times)
        g_string_append_printf(text, *interval ? ", a ratio of %s (%s)" : ", a ratio of %s", times,
                               interval);
    return g_string_free(text, false);
}

static void add_tests(struct gate *gate, const struct changes *changes, bool is_strict) {
    for (guint i = 0; i < changes->pairs->len; i++) {
        const struct change *change = change_at(changes, i);
        const enum result result = change->regression                  ? RESULT_FAILED
                                   : is_strict && change->is_undecided ? RESULT_UNDECIDED
                                   : isnan(change->ratio.low)          ? RESULT_SKIPPED
                                                                       : RESULT_PASSED;
        g_autofree char *title = title_of(change), *text = change->verdict != VERDICT_SAME || result
                                                               ? change_text(change)
                                                               : NULL;
        gate_add_test(gate, change->new->section->experiment->name, title, result, text);
    }
    for (guint i = 0; i < changes->gaps->len; i++) {
        const struct gap *gap = &g_array_index(changes->gaps, struct gap, i);
        g_autofree char *title = entry_title_but(gap->entry, NULL);
        gate_add_test(gate, gap->entry->section->experiment->name, title,
                      is_strict && gap->is_fault ? RESULT_FAILED : RESULT_SKIPPED, gap->what);
    }
}

enum exit_code changes_print(const struct changes *changes, const struct comparison *comparison,
                             enum gate_format format) {
    g_auto(Gate) gate = gate_create("compare", changes_table(changes));
    gate_add_notes(&gate, changes->notes);
    add_tests(&gate, changes, comparison->is_strict);
    return gate_print(&gate, format, tell_verdict(changes, comparison, gate.notes));
}
