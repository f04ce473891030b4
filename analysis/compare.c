/* Which points got faster or slower between two studies. */
#include "analysis/compare.h"

#include "analysis/axes.h"
#include "analysis/document/table.h"
#include "analysis/format.h"
#include "common/csv.h"
#include "common/error.h"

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
        for (size_t v = 0; v < record_size(entry->values); v++) {
            char *name = (char *)record_name_at(entry->values, v);
            const char *value = record_value_at(entry->values, v);
            struct use *use = g_hash_table_lookup(uses, name);
            if (!use) {
                const struct key *key = section_key(entry->section, name);
                use = g_new(struct use, 1);
                *use = (struct use){value, key && key->role == ROLE_METHOD};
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
        if (b && a->method && a->value && b->value && !g_str_equal(a->value, b->value))
            g_ptr_array_add(notes, g_strdup_printf("Comparing %s=%s with %s=%s.", name, a->value,
                                                   name, b->value));
        else if (b)
            g_ptr_array_add(keys, name);
    }
    return keys;
}

static char *identity(const struct entry *entry, const GPtrArray *keys, bool with_experiment) {
    GString *text = g_string_new(with_experiment ? entry->section->experiment : "");
    for (guint k = 0; k < keys->len; k++) {
        const char *value = record_get(entry->values, keys->pdata[k]);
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

static bool has_time(const struct entry *entry) {
    return entry->status == STATUS_OK && entry->time.median > 0;
}

static void note_points(struct changes *changes, const char *what, const GPtrArray *entries) {
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < MIN(entries->len, MOST_NAMED); i++) {
        const struct entry *entry = entries->pdata[i];
        g_autofree char *title = entry_title_but(entry, NULL);
        const char *experiment = entry->section->experiment;
        g_string_append(names, i ? "; " : "");
        if (*experiment && !g_str_equal(experiment, title))
            g_string_append_printf(names, "%s: ", experiment);
        g_string_append(names, title);
        if (entry->status != STATUS_OK)
            g_string_append_printf(names, " (%s)", status_name(entry->status));
    }
    if (entries->len)
        g_ptr_array_add(changes->notes,
                        g_strdup_printf("%s (%u point%s): %s%s.", what, entries->len,
                                        plural(entries->len), names->str,
                                        entries->len > MOST_NAMED ? "; and more" : ""));
}

static void pair_up(struct changes *changes, const struct study *old, const struct study *new,
                    GHashTable *old_index, const GPtrArray *keys, bool with_experiment) {
    g_autoptr(GPtrArray) added = g_ptr_array_new(), gone = g_ptr_array_new();
    g_autoptr(GPtrArray) untimed = g_ptr_array_new(), altered = g_ptr_array_new();
    g_autoptr(GHashTable) matched = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < new->points->len; i++) {
        struct entry *after = new->points->pdata[i];
        g_autofree char *name = identity(after, keys, with_experiment);
        struct entry *before = g_hash_table_lookup(old_index, name);
        g_hash_table_add(matched, before);
        if (!before) {
            g_ptr_array_add(added, after);
        } else if (!has_time(before) || !has_time(after)) {
            g_ptr_array_add(untimed, has_time(after) ? before : after);
        } else {
            struct change change = {.old = before, .new = after};
            g_array_append_val(changes->pairs, change);
            if (after->exact && before->checksum && after->checksum &&
                !g_str_equal(before->checksum, after->checksum))
                g_ptr_array_add(altered, after);
        }
    }
    for (guint i = 0; i < old->points->len; i++)
        if (!g_hash_table_contains(matched, old->points->pdata[i]))
            g_ptr_array_add(gone, old->points->pdata[i]);
    note_points(changes, "Only in the old results", gone);
    note_points(changes, "Only in the new results", added);
    note_points(changes, "Not compared, for want of a time on one side", untimed);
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
                   bad_input(error, "%s and %s have no point with a time in common",
                             (const char *)old->sources->pdata[0],
                             (const char *)new->sources->pdata[0]);
        }
    }
    g_autofree char *title = entry_title_but(twin, NULL);
    return bad_input(error,
                     "the point \"%s\" differs from another only in keys that the other side "
                     "lacks, so the points cannot be paired",
                     title);
}

struct changes *changes_find(const struct study *old, const struct study *new, double threshold,
                             GError **error) {
    g_autoptr(Changes) changes = g_new0(struct changes, 1);
    changes->pairs = g_array_new(false, false, sizeof(struct change));
    changes->notes = g_ptr_array_new_with_free_func(g_free);
    if (!match(changes, old, new, error))
        return NULL;
    g_autoptr(GPtrArray) scant = g_ptr_array_new();
    for (guint i = 0; i < changes->pairs->len; i++) {
        struct change *change = &g_array_index(changes->pairs, struct change, i);
        change->ratio =
            ratio_estimate(change->old->samples, change->new->samples, changes->pairs->len);
        change->verdict = ratio_verdict(change->ratio, threshold);
        change->regression = ratio_is_regression(change->ratio, threshold);
        changes->verdicts[change->verdict]++;
        changes->regressions += change->regression;
        if (isnan(change->ratio.low))
            g_ptr_array_add(scant, (struct entry *)change->new);
    }
    changes->untested = scant->len;
    note_points(changes, "Without an interval, which takes three samples a side", scant);
    return g_steal_pointer(&changes);
}

void changes_destroy(struct changes *changes) {
    if (!changes)
        return;
    g_array_unref(changes->pairs);
    g_ptr_array_unref(changes->notes);
    g_free(changes);
}

char *changes_to_text(const struct changes *changes) {
    g_autoptr(Table) table = table_create("", "");
    table_add_headers(table, (const char *[]){"experiment", "point", "old", "new", "ratio",
                                              "interval", "verdict", "note", NULL});
    for (guint i = 0; i < changes->pairs->len; i++) {
        const struct change *change = &g_array_index(changes->pairs, struct change, i);
        g_autofree char *title = entry_title_but(change->new, NULL);
        table_add(table, change->new->section->experiment);
        table_add(table, title);
        table_add(table, format_seconds(change->old->time.median).text);
        table_add(table, format_seconds(change->new->time.median).text);
        table_add_printf(table, "%.3f", change->ratio.median);
        if (isnan(change->ratio.low))
            table_add(table, NULL);
        else
            table_add_printf(table, "%.3f–%.3f", change->ratio.low, change->ratio.high);
        table_add(table, verdict_name(change->verdict));
        table_add(table, change->regression ? "regression" : NULL);
    }
    table_finish(table);
    return table_to_text(table);
}

char *changes_to_csv(const struct changes *changes) {
    GString *out = g_string_new("experiment,point,old_samples,new_samples,old_median,new_median,"
                                "ratio,ci_low,ci_high,verdict,regression\n");
    for (guint i = 0; i < changes->pairs->len; i++) {
        const struct change *change = &g_array_index(changes->pairs, struct change, i);
        g_autofree char *title = entry_title_but(change->new, NULL);
        csv_add_guarded(out, change->new->section->experiment);
        csv_add_guarded(out, title);
        csv_add_count(out, change->old->samples->len);
        csv_add_count(out, change->new->samples->len);
        csv_add_real(out, change->old->time.median);
        csv_add_real(out, change->new->time.median);
        csv_add_real(out, change->ratio.median);
        csv_add_real(out, change->ratio.low);
        csv_add_real(out, change->ratio.high);
        csv_add(out, verdict_name(change->verdict));
        csv_add(out, change->regression ? "yes" : "no");
        csv_end_row(out);
    }
    return g_string_free(out, false);
}
