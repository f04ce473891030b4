/* Each entry's base, and from it speed-up, efficiency and serial fraction. */
#include "analysis/speedup.h"

#include "analysis/axes.h"
#include "analysis/statistics/scaling.h"
#include "common/error.h"
#include "common/expression/expression.h"

#include <math.h>

/* The timed entries of all sections that do one task, and so may be each other's base. */
struct task {
    GPtrArray *all, *serial;
};

static void task_destroy(void *data) {
    struct task *task = data;
    g_ptr_array_unref(task->all);
    g_ptr_array_unref(task->serial);
    g_free(task);
}

/* Under strong scaling a task is a problem; under weak scaling, what a core's share of it is. */
static char *task_name(const struct entry *entry) {
    const struct section *section = entry->section;
    if (!section->weak)
        return g_strdup(entry->problem);
    GString *name = g_string_new(section->workload);
    for (guint k = 0; k < section->keys->len; k++) {
        const struct key *key = section->keys->pdata[k];
        const char *value = record_get(entry->values, key->name);
        bool share = key->role == ROLE_OUTPUT && section_sweeps(section, key->name);
        bool follows = key->grows || (key->varies && !section_sweeps(section, key->name));
        if (value && (share || (key->role == ROLE_PROBLEM && !follows)))
            g_string_append_printf(name, "\n%s=%s", key->name, value);
        /* How the sweep made a key grow is not known, so no other section's share is comparable. */
        if (key->grows && key->requested)
            g_string_append_printf(name, "\n%s", section->slug);
    }
    return g_string_free(name, false);
}

static struct task *task_of(GHashTable *tasks, const struct entry *entry) {
    g_autofree char *name = task_name(entry);
    struct task *task = g_hash_table_lookup(tasks, name);
    if (!task) {
        task = g_new(struct task, 1);
        *task = (struct task){g_ptr_array_new(), g_ptr_array_new()};
        g_hash_table_insert(tasks, g_steal_pointer(&name), task);
    }
    return task;
}

/* In how many choices of method other than the variant a base differs from the entry. A key that
 * one of them has no use for is no choice, nor is one that merely follows from the others. */
static unsigned method_differences(const struct entry *entry, const struct entry *base) {
    static const char *const apart[] = {"variant", "parallel", "label", NULL};
    const struct section *section = entry->section;
    unsigned count =
        g_strcmp0(record_get(entry->values, "label"), record_get(base->values, "label")) != 0;
    for (guint k = 0; k < section->keys->len; k++) {
        const struct key *key = section->keys->pdata[k];
        if (key->role != ROLE_METHOD || g_strv_contains(apart, key->name) ||
            (key->varies && !key->requested && !section_sweeps(section, key->name)))
            continue;
        const char *own = record_get(entry->values, key->name);
        const char *other = record_get(base->values, key->name);
        count += own && other && !g_str_equal(own, other);
    }
    return count;
}

static const struct entry *best_serial(const struct task *task, const struct entry *entry) {
    const struct entry *best = NULL;
    for (guint i = 0; i < task->serial->len; i++) {
        const struct entry *serial = task->serial->pdata[i];
        if ((!best || serial->time.median < best->time.median) &&
            method_differences(entry, serial) == 0)
            best = serial;
    }
    return best;
}

/* Of those that meet the condition: the most like the entry, then on the fewest cores, then the
 * fastest. */
static const struct entry *best_chosen(const struct task *task, const struct entry *entry,
                                       const struct expression *condition) {
    const struct entry *best = NULL;
    unsigned fewest = 0;
    for (guint i = 0; i < task->all->len; i++) {
        const struct entry *other = task->all->pdata[i];
        if (!expression_holds(condition, &(struct scope){.keys = other->values}, NULL))
            continue;
        unsigned differences = method_differences(entry, other) +
                               (g_strcmp0(record_get(entry->values, "variant"),
                                          record_get(other->values, "variant")) != 0);
        bool better = !best || differences < fewest;
        if (best && differences == fewest)
            better = other->cores < best->cores ||
                     (!(other->cores > best->cores) && other->time.median < best->time.median);
        if (better) {
            best = other;
            fewest = differences;
        }
    }
    return best;
}

static struct estimate scaled(struct estimate estimate, double factor) {
    return (struct estimate){estimate.median * factor, estimate.low * factor,
                             estimate.high * factor};
}

static void set_base(struct entry *entry, const struct entry *base, enum base_kind kind) {
    struct estimate ratio = {base->time.median / entry->time.median,
                             base->time.low / entry->time.high, base->time.high / entry->time.low};
    if ((base->original ? base->original : base) == (entry->original ? entry->original : entry))
        ratio = (struct estimate){1, NAN, NAN};
    double more_cores = entry->cores / base->cores;
    bool weak = entry->section->weak;
    entry->base = base;
    entry->base_kind = kind;
    entry->speedup = weak ? scaled(ratio, more_cores) : ratio;
    entry->efficiency = weak ? ratio : scaled(ratio, 1 / more_cores);
    if (!weak && more_cores > 1)
        entry->serial_fraction = karp_flatt(ratio.median, entry->cores, base->cores);
}

/* Returns whether the condition, which may be NULL, picked the base. */
static bool set_series_base(const GPtrArray *series, GHashTable *tasks,
                            const struct expression *condition) {
    const struct entry *first = entries_first(series), *base = NULL;
    const struct task *known = NULL;
    enum base_kind kind = BASE_NONE;
    for (guint i = 0; i < series->len; i++) {
        struct entry *entry = series->pdata[i];
        const struct task *task = task_of(tasks, entry);
        if (task != known) {
            known = task;
            base = condition ? best_chosen(task, entry, condition) : NULL;
            kind = BASE_CHOSEN;
            if (!base && !isnan(entry->cores)) {
                base = best_serial(task, entry);
                kind = BASE_SERIAL;
            }
            if (!base && !isnan(entry->cores)) {
                base = task_of(tasks, first) == task && !isnan(first->cores) ? first : entry;
                kind = BASE_FEWEST_CORES;
            }
        }
        if (base)
            set_base(entry, base, kind);
    }
    return first->base_kind == BASE_CHOSEN;
}

static bool set_section_bases(struct study *study, const struct section *section, GHashTable *tasks,
                              size_t *chosen, GError **error) {
    g_autoptr(GPtrArray) all_series = section_series(section, section->processors);
    size_t missed = 0;
    for (guint i = 0; i < all_series->len; i++) {
        const GPtrArray *series = all_series->pdata[i];
        const char *text = entries_last(series)->baseline;
        g_autoptr(Expression) condition = text ? expression_parse_condition(text, error) : NULL;
        if (text && !condition) {
            g_prefix_error(error, "baseline: ");
            return false;
        }
        if (set_series_base(series, tasks, condition))
            ++*chosen;
        else if (condition)
            missed++;
    }
    if (missed)
        study_note(study,
                   "In %s, the baseline picks no point of the same problem for %zu of %u series; "
                   "these have the usual base.",
                   section->title, missed, all_series->len);
    return true;
}

bool study_find_speedups(struct study *study, const char *baseline, GError **error) {
    g_autoptr(GHashTable) tasks =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, task_destroy);
    for (guint s = 0; s < study->sections->len; s++) {
        const struct section *section = study->sections->pdata[s];
        for (guint i = 0; i < section->timed->len; i++) {
            struct entry *entry = section->timed->pdata[i];
            struct task *task = task_of(tasks, entry);
            g_ptr_array_add(task->all, entry);
            if (entry->parallel == PARALLEL_SERIAL && entry->cores == 1)
                g_ptr_array_add(task->serial, entry);
        }
    }
    size_t chosen = 0;
    for (guint s = 0; s < study->sections->len; s++)
        if (!set_section_bases(study, study->sections->pdata[s], tasks, &chosen, error))
            return false;
    if (baseline && !chosen)
        return bad_input(error, "--baseline: no point that has a time meets \"%s\"", baseline);
    return true;
}

bool section_has_speedups(const struct section *section) {
    for (guint i = 0; i < section->timed->len; i++) {
        const struct entry *entry = section->timed->pdata[i];
        if (entry->base_kind == BASE_CHOSEN ||
            (entry->base && entry->base != entry && entry->parallel != PARALLEL_SERIAL))
            return true;
    }
    return false;
}
