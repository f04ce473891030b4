/* Which points got faster or slower between two studies. */
#include "analysis/compare/compare.h"

#include "analysis/document/format.h"
#include "analysis/study/axes.h"
#include "analysis/study/outcome.h"
#include "common/error.h"
#include "common/model/relocation.h"

#include <math.h>

enum { MOST_NAMED = 5 };

/* How one study uses a key. */
struct use {
    const char *value; /* the only one, or NULL if there are several */
    bool method;
};

static GHashTable *find_uses(const struct study *study) {
    GHashTable *uses = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (guint i = 0; i < study->points->len; i++) {
        const struct entry *entry = study->points->pdata[i];
        const GPtrArray *columns = entry->section->experiment->columns;
        for (guint k = 0; k < columns->len; k++) {
            const struct column *key = columns->pdata[k];
            char *name = key->name;
            const char *value = role_identifies(key->role) ? entry_key(entry, name) : NULL;
            if (!value)
                continue;
            struct use *use = g_hash_table_lookup(uses, name);
            if (!use) {
                use = g_new(struct use, 1);
                *use = (struct use){value, key->role == ROLE_METHOD};
                g_hash_table_insert(uses, name, use);
            }
            use->value = g_strcmp0(use->value, value) == 0 ? value : NULL;
        }
    }
    return uses;
}

static int by_text(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* The keys that both have. A method that is one thing on one side and another on the other, such as
 * a label, is what is being compared. */
static GPtrArray *matching_keys(const struct study *old, const struct study *new,
                                GPtrArray *notes) {
    g_autoptr(GHashTable) before = find_uses(old), after = find_uses(new);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GList) all = g_hash_table_get_keys(before);
    for (const GList *name = all; name; name = name->next)
        g_ptr_array_add(names, name->data);
    g_ptr_array_sort(names, by_text);

    GPtrArray *keys = g_ptr_array_new();
    for (guint i = 0; i < names->len; i++) {
        char *name = names->pdata[i];
        const struct use *a = g_hash_table_lookup(before, name),
                         *b = g_hash_table_lookup(after, name);
        if (b && a->value && b->value && !g_str_equal(a->value, b->value) &&
            (a->method || key_is_relocated(name, a->value, b->value)))
            g_ptr_array_add(notes, g_strdup_printf("Comparing %s=%s with %s=%s.", name, a->value,
                                                   name, b->value));
        else if (b)
            g_ptr_array_add(keys, name);
    }
    return keys;
}

static char *identity(const struct entry *entry, const GPtrArray *keys, bool with_experiment) {
    GString *text = g_string_new(with_experiment ? entry->section->experiment->name : "");
    for (guint k = 0; k < keys->len; k++) {
        const char *value = entry_key(entry, keys->pdata[k]);
        g_string_append_printf(text, "\n%zu:%s", value ? strlen(value) : 0, value ? value : "");
    }
    return g_string_free(text, false);
}

/* From identity to entry; NULL if two points have the same, and then `twin` is one of them. */
static GHashTable *index_points(const struct study *study, const GPtrArray *keys,
                                bool with_experiment, const struct entry **twin) {
    g_autoptr(GHashTable) index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < study->points->len; i++) {
        struct entry *entry = study->points->pdata[i];
        if (!g_hash_table_insert(index, identity(entry, keys, with_experiment), entry)) {
            *twin = entry;
            return NULL;
        }
    }
    return g_steal_pointer(&index);
}

static const char *objective_title(const struct study *study) {
    const struct entry *first = study->points->len ? entries_first(study->points) : NULL;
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

static void pair_up(struct changes *changes, const struct study *old, const struct study *new,
                    GHashTable *old_index, const GPtrArray *keys, bool with_experiment) {
    g_autoptr(GPtrArray) added = g_ptr_array_new(), gone = g_ptr_array_new();
    g_autoptr(GPtrArray) untimed = g_ptr_array_new(), altered = g_ptr_array_new();
    g_autoptr(GPtrArray) uneven = g_ptr_array_new();
    g_autoptr(GHashTable) matched = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < new->points->len; i++) {
        struct entry *after = new->points->pdata[i];
        g_autofree char *name = identity(after, keys, with_experiment);
        struct entry *before = g_hash_table_lookup(old_index, name);
        g_hash_table_add(matched, before);
        if (!before) {
            g_ptr_array_add(added, after);
            continue;
        }
        const guint known = changes->pairs->len;
        const size_t lacking =
            entry_is_ok(before) && entry_is_ok(after) ? add_changes(changes, before, after) : 0;
        if (changes->pairs->len == known) {
            g_ptr_array_add(untimed, entry_is_ok(after) ? before : after);
            continue;
        }
        const char *was = entry_checksum(before), *is = entry_checksum(after);
        if (entry_is_exact(after) && was && is && !g_str_equal(was, is))
            g_ptr_array_add(altered, after);
        if (lacking || count_rows(before, after) > changes->pairs->len - known)
            g_ptr_array_add(uneven, after);
    }
    for (guint i = 0; i < old->points->len; i++)
        if (!g_hash_table_contains(matched, old->points->pdata[i]))
            g_ptr_array_add(gone, old->points->pdata[i]);
    note_points(changes, "Only in the old results", gone);
    note_points(changes, "Only in the new results", added);
    g_autofree char *want =
        g_strdup_printf("Not compared, for want of a %s on one side", objective_title(new));
    note_points(changes, want, untimed);
    note_points(changes, "With rows that only one side has", uneven);
    note_points(changes, "The checksum changed", altered);
}

/* Experiments' names count only if the keys alone do not tell the points apart. */
static bool match(struct changes *changes, const struct study *old, const struct study *new,
                  GError **error) {
    g_autoptr(GPtrArray) keys = matching_keys(old, new, changes->notes);
    const struct entry *twin = NULL;
    for (int with_experiment = 0; with_experiment < 2; with_experiment++) {
        g_autoptr(GHashTable) before = index_points(old, keys, with_experiment, &twin);
        g_autoptr(GHashTable) after = index_points(new, keys, with_experiment, &twin);
        if (before && after) {
            pair_up(changes, old, new, before, keys, with_experiment);
            return changes->pairs->len ||
                   bad_input(error, "%s and %s have no point with a %s in common",
                             ((const struct results *)old->sources->pdata[0])->folder,
                             ((const struct results *)new->sources->pdata[0])->folder,
                             objective_title(new));
        }
    }
    g_autofree char *title = entry_title_but(twin, NULL);
    return bad_input(error,
                     "the point \"%s\" differs from another only in keys that the other side "
                     "lacks, so the points cannot be paired",
                     title);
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
    change->verdict = ratio_verdict(worse, threshold);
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

struct changes *changes_find(const struct study *old, const struct study *new, double threshold,
                             GError **error) {
    g_autoptr(Changes) changes = g_new0(struct changes, 1);
    GArray *pairs = changes->pairs = g_array_new(false, false, sizeof(struct change));
    GArray *others = changes->others = g_array_new(false, false, sizeof(struct change));
    changes->notes = g_ptr_array_new_with_free_func(g_free);
    if (!match(changes, old, new, error) || !check_units(pairs, error) ||
        !check_units(others, error))
        return NULL;
    g_autoptr(GPtrArray) scant = g_ptr_array_new();
    for (guint i = 0; i < pairs->len; i++) {
        struct change *change = &g_array_index(pairs, struct change, i);
        const bool tested = judge(change, pairs->len, threshold, true);
        changes->verdicts[change->verdict]++;
        changes->regressions += change->regression;
        changes->untested += !tested;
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
