/* Each entry's base, and from it speed-up, efficiency and serial fraction. */
#include "analysis/study/speedup.h"

#include "analysis/study/axes.h"
#include "common/error.h"
#include "common/expression/expression.h"
#include "common/format.h"
#include "common/statistics/law.h"

#include <math.h>

/* ---- Which entries may be a base, and the best of them ---- */

struct bases {
    const struct groups *tasks;
    GHashTable *candidates; /* task, condition and keys -> struct candidates */
    GHashTable *conditions; /* each text of `baseline` -> its expression */
    size_t chosen;          /* series whose base a condition picked */
};

/* Thousands of series may each look through thousands of these, so their choices are numbers. */
struct candidates {
    GPtrArray *entries; /* the preferred first */
    GArray *choices;    /* GQuark: for each entry, one for each key of method */
};

static void candidates_destroy(struct candidates *candidates) {
    g_ptr_array_unref(candidates->entries);
    g_array_unref(candidates->choices);
    g_free(candidates);
}

/* Whether a key changes with the processor count in this weak section. */
static bool key_follows_processors(const struct section *section, const struct column *key) {
    return key->role == ROLE_PROBLEM && (key->grows || (section_varies(section, key) &&
                                                        !view_sweeps(section->points, key->name)));
}

static bool name_task(GString *name, const void *item, G_GNUC_UNUSED const void *context) {
    const struct entry *entry = item;
    const struct section *section = entry->section;
    group_name_add(name, entry->view->metric->name, entry->at);
    group_name_add(name, section->weak ? section->experiment->workload : entry_problem(entry),
                   NULL);
    for (guint k = 0; section->weak && k < section->experiment->columns->len; k++) {
        const struct column *key = section->experiment->columns->pdata[k];
        const char *value = entry_key(entry, key->name);
        const bool is_share = key->role == ROLE_OUTPUT && view_sweeps(entry->view, key->name);
        if (value &&
            (is_share || (key->role == ROLE_PROBLEM && !key_follows_processors(section, key))))
            group_name_add(name, key->name, value);
        /* How the sweep made a key grow is not known, so no other section's share is comparable. */
        if (key->grows && section_requests(section, key))
            group_name_add(name, section->slug, NULL);
    }
    return true;
}

struct groups *speedups_find_tasks(const GPtrArray *sections) {
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    for (guint s = 0; s < sections->len; s++)
        g_ptr_array_extend(
            entries, ((const struct section *)sections->pdata[s])->objective->measured, NULL, NULL);
    return groups_create(entries, name_task, NULL);
}

static struct bases bases_create(const struct groups *tasks) {
    return (struct bases){.tasks = tasks,
                          .candidates = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                                              (GDestroyNotify)candidates_destroy),
                          .conditions = g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
                                                              (GDestroyNotify)expression_destroy)};
}

static void bases_clear(struct bases *bases) {
    g_hash_table_unref(bases->candidates);
    g_hash_table_unref(bases->conditions);
}

static bool same_task(const struct bases *bases, const struct entry *a, const struct entry *b) {
    return groups_holding(bases->tasks, a) == groups_holding(bases->tasks, b);
}

/* The choices of method. A key that merely follows from the others is none. */
static GPtrArray *method_keys(const struct section *section, bool with_variant) {
    static const char *const apart[] = {KEY_NAME(variant), KEY_NAME(parallel), KEY_NAME(label),
                                        KEY_NAME(imported), NULL};
    GPtrArray *keys = g_ptr_array_new();
    g_ptr_array_add(keys, (char *)KEY_NAME(label));
    g_ptr_array_add(keys, (char *)KEY_NAME(imported));
    g_ptr_array_add(keys, (char *)KEY_NAME(machine));
    if (with_variant)
        g_ptr_array_add(keys, (char *)KEY_NAME(variant));
    for (guint k = 0; k < section->experiment->columns->len; k++) {
        const struct column *key = section->experiment->columns->pdata[k];
        if (key->role == ROLE_METHOD && !g_strv_contains(apart, key->name) &&
            (!section_varies(section, key) || section_requests(section, key) ||
             view_sweeps(section->points, key->name)))
            g_ptr_array_add(keys, key->name);
    }
    return keys;
}

/* 0 is a key that the entry has no use for, and agrees with any. No label is a label too, and
 * a point that is not imported differs from one that is. */
static void append_choices(GArray *choices, const struct entry *entry, const GPtrArray *keys) {
    for (guint k = 0; k < keys->len; k++) {
        const char *name = keys->pdata[k], *value = entry_key(entry, name);
        const bool always = g_str_equal(name, KEY_NAME(label)) ||
                            g_str_equal(name, KEY_NAME(variant)) ||
                            g_str_equal(name, KEY_NAME(imported));
        const GQuark choice = g_quark_from_string(!value && always ? "" : value);
        g_array_append_val(choices, choice);
    }
}

static int by_preference(const void *left, const void *right) {
    const struct entry *a = *(struct entry *const *)left, *b = *(struct entry *const *)right;
    const struct keys *one = &a->point->keys, *other = &b->point->keys;
    if (one->gpus != other->gpus)
        return one->gpus > other->gpus ? 1 : -1;
    const double left_cores = entry_cpu_cores(a), right_cores = entry_cpu_cores(b);
    const int by_cores = (left_cores > right_cores) - (left_cores < right_cores);
    return by_cores ? by_cores : entry_beats(b, a) - entry_beats(a, b);
}

/* Without a condition, the serial entries qualify. */
static bool qualifies(const struct entry *entry, const struct expression *condition) {
    const struct scope scope = {.keys = &entry->point->keys, .coordinates = entry->coordinates};
    return condition ? expression_holds(condition, &scope, NULL)
                     : entry->parallel == PARALLEL_SERIAL && entry->cores == 1;
}

static const struct candidates *candidates_for(struct bases *bases, const GPtrArray *task,
                                               const struct expression *condition,
                                               const GPtrArray *keys) {
    g_autoptr(GString) name = g_string_new(NULL);
    g_string_printf(name, "%p %p", (const void *)task, (const void *)condition);
    for (guint k = 0; k < keys->len; k++)
        g_string_append_printf(name, "\n%s", (const char *)keys->pdata[k]);
    struct candidates *found = g_hash_table_lookup(bases->candidates, name->str);
    if (found)
        return found;
    found = g_new(struct candidates, 1);
    *found = (struct candidates){g_ptr_array_new(), g_array_new(false, false, sizeof(GQuark))};
    for (guint i = 0; i < task->len; i++)
        if (qualifies(task->pdata[i], condition))
            g_ptr_array_add(found->entries, task->pdata[i]);
    g_ptr_array_sort(found->entries, by_preference); /* stable */
    for (guint i = 0; i < found->entries->len; i++)
        append_choices(found->choices, found->entries->pdata[i], keys);
    g_hash_table_insert(bases->candidates, g_strdup(name->str), found);
    return found;
}

static bool names_machine(const struct expression *condition, const struct entry *entry) {
    g_autoptr(GArray) mentions =
        expression_mentions(condition, &(struct scope){.keys = &entry->point->keys});
    for (guint i = 0; i < mentions->len; i++)
        if (g_str_equal(g_array_index(mentions, struct mention, i).name, KEY_NAME(machine)))
            return true;
    return false;
}

/* Of the task's entries that meet the condition: the most like this one in its method, then on the
 * fewest cores, then the best. Without a condition, the best serial one of the same method. Only a
 * condition that names the machine may pick another's. NULL if there is none. */
static const struct entry *find_base(struct bases *bases, const struct entry *entry,
                                     const struct expression *condition) {
    guint limit = condition ? G_MAXUINT : 1; /* of the differences in method */
    g_autoptr(GPtrArray) keys = method_keys(entry->section, condition != NULL);
    const struct candidates *candidates =
        candidates_for(bases, groups_holding(bases->tasks, entry), condition, keys);
    g_autoptr(GArray) choices = g_array_new(false, false, sizeof(GQuark));
    append_choices(choices, entry, keys);
    const GQuark *own = &g_array_index(choices, GQuark, 0);
    const char *machine = entry->point->keys.machine;
    const bool may_cross = condition && names_machine(condition, entry);
    const struct entry *best = NULL;
    for (guint i = 0; i < candidates->entries->len && limit > 0; i++) {
        const struct entry *candidate = candidates->entries->pdata[i];
        const GQuark *other = &g_array_index(candidates->choices, GQuark, (size_t)i * keys->len);
        guint differences = 0;
        for (guint k = 0; k < keys->len && differences < limit; k++)
            differences += own[k] != other[k] && own[k] && other[k];
        if (differences < limit &&
            (may_cross || g_strcmp0(candidate->point->keys.machine, machine) == 0)) {
            best = candidate;
            limit = differences;
        }
    }
    return best;
}

/* ---- Speed-ups ---- */

static bool is_hybrid(const struct entry *entry) {
    return entry->parallel == PARALLEL_HYBRID && entry->point->keys.ranks > 0;
}

/* An MPI program is given a size for each rank, unless the keys show one that grows with the
 * threads too. A foreign file that states no size shows nothing, and its share is a core's. */
static bool grows_by_rank(const struct section *section) {
    g_autoptr(GPtrArray) keys = view_swept_but(section->points, section->processors);
    names_remove(keys, KEY_NAME(threads));
    g_ptr_array_add(keys, (char *)KEY_NAME(ranks));
    g_autoptr(GPtrArray) groups = entries_split(section->points->entries, keys);
    bool follows = false, spans_threads = false;
    for (guint k = 0; k < section->experiment->columns->len; k++) {
        const struct column *key = section->experiment->columns->pdata[k];
        if (!key_follows_processors(section, key) ||
            !entry_key(entries_last(section->points->entries), key->name))
            continue;
        follows = true;
        for (guint g = 0; g < groups->len; g++) {
            const struct entry *a = entries_first(groups->pdata[g]);
            const struct entry *b = entries_last(groups->pdata[g]);
            if (a == b || !is_hybrid(a))
                continue;
            if (g_strcmp0(entry_key(a, key->name), entry_key(b, key->name)) != 0)
                return false;
            spans_threads = true;
        }
    }
    return follows ? spans_threads
                   : *section->experiment->workload || section_key(section, SIZE_KEY);
}

/* The base's processors in the entry's unit. A run that has no whole nodes is a part of one, and a
 * run on CPUs is no number of GPUs. */
static double count_base(const struct entry *entry, const struct entry *base) {
    if (section_counts(entry->section, KEY_NAME(gpus)))
        return entry_number(base, KEY_NAME(gpus));
    if (!section_counts(entry->section, KEY_NAME(nodes)))
        return entry_cpu_cores(base);
    const bool is_whole = section_counts(base->section, KEY_NAME(nodes)) &&
                          (entry_cpu_cores(base) > 1 || base->point->keys.gpus);
    return is_whole ? base->cores : entry_cpu_cores(base) * entry->cores / entry_cpu_cores(entry);
}

double entry_problem_growth(const struct entry *entry) {
    if (!entry->section->weak)
        return 1;
    if (!entry->section->grows_by_rank || !is_hybrid(entry))
        return entry->cores / entry->base_cores;
    const struct entry *base = entry->base;
    return (double)entry->point->keys.ranks /
           (is_hybrid(base) ? (double)base->point->keys.ranks : entry_cpu_cores(base));
}

/* By how much a time must be scaled up to make good that the problem grew. A rate is that of the
 * whole run, and so has the growth in it. */
static double growth_of(const struct entry *entry) {
    return entry->view->metric->better == BETTER_HIGHER ? 1 : entry_problem_growth(entry);
}

double entry_ideal(const struct entry *entry, double cores) {
    const double base = entry->base->value.median;
    if (entry->view->metric->better == BETTER_HIGHER)
        return base * cores / entry->base_cores;
    return base * growth_of(entry) * entry->base_cores /
           (entry->section->weak ? entry->cores : cores);
}

static void set_base(struct entry *entry, const struct entry *base, enum base_kind kind) {
    if (isnan(entry_cost(entry) + entry_cost(base)))
        return;
    const struct ratio gain = base->point == entry->point ? (struct ratio){.value = {1, NAN, NAN}}
                                                          : entry_cost_ratio(base, entry, 1);
    const struct estimate ratio = gain.value;
    entry->base = base;
    entry->base_cores = count_base(entry, base);
    const double more_cores = entry->cores / entry->base_cores, growth = growth_of(entry);
    entry->base_kind = kind;
    entry->is_paired = gain.is_paired;
    entry->speedup = estimate_times(ratio, growth);
    entry->efficiency = estimate_times(ratio, isnan(growth) ? 1 : growth / more_cores);
    if (!entry->section->weak && more_cores > 1 &&
        entry->point->keys.machine == base->point->keys.machine)
        entry->serial_fraction = karp_flatt(ratio.median, entry->cores, entry->base_cores);
}

/* From each mix of ranks and threads to the run of its method on one rank of one thread. */
static GHashTable *find_single_cores(const struct view *view, const struct bases *bases) {
    GHashTable *singles = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) keys = view_swept_but(view, view->section->processors);
    const bool by_threads = names_remove(keys, KEY_NAME(threads)),
               by_ranks = names_remove(keys, KEY_NAME(ranks));
    /* A foreign file's mixes may also be of nodes and ranks on each. */
    const bool by_nodes =
        !*view->section->experiment->workload && names_remove(keys, KEY_NAME(nodes));
    if ((!by_threads && !by_ranks && !by_nodes) || section_counts(view->section, KEY_NAME(gpus)))
        return singles;
    g_autoptr(GPtrArray) groups = entries_split(view->measured, keys);
    for (guint g = 0; g < groups->len; g++) {
        const GPtrArray *mixes = groups->pdata[g];
        struct entry *single = NULL;
        for (guint i = 0; i < mixes->len && !single; i++)
            single = entry_cpu_cores(mixes->pdata[i]) == 1 ? mixes->pdata[i] : NULL;
        for (guint i = 0; single && i < mixes->len; i++)
            if (same_task(bases, single, mixes->pdata[i]))
                g_hash_table_insert(singles, mixes->pdata[i], single);
    }
    return singles;
}

static const char *baseline_of(const struct entry *entry) {
    const char *text =
        entry->section->baseline ? entry->section->baseline : entry->point->keys.baseline;
    return text && *text ? text : NULL;
}

/* Returns whether the condition, which may be NULL, picked the base. */
static bool set_series_base(const GPtrArray *series, struct bases *bases, GHashTable *singles,
                            const struct expression *condition) {
    const struct entry *first = NULL, *base = NULL; /* the first that counts its cores */
    enum base_kind kind = BASE_NONE;
    bool picked = false;
    for (guint i = 0; i < series->len; i++) {
        struct entry *entry = series->pdata[i];
        if (!first && !isnan(entry->cores))
            first = entry;
        if (i == 0 || entry == first || !same_task(bases, entry, series->pdata[i - 1])) {
            base = condition ? find_base(bases, entry, condition) : NULL;
            kind = BASE_CHOSEN;
            picked |= i == 0 && base;
            if (!base && !isnan(entry->cores) && !section_counts(entry->section, KEY_NAME(gpus))) {
                base = find_base(bases, entry, NULL);
                kind = BASE_SERIAL;
            }
            if (!base && !isnan(entry->cores)) {
                base = g_hash_table_lookup(singles, entry);
                kind = BASE_FEWEST_CORES;
            }
            if (!base && !isnan(entry->cores))
                base = first && same_task(bases, first, entry) ? first : entry;
        }
        if (base)
            set_base(entry, base, kind);
    }
    return picked;
}

static bool set_view_bases(const struct view *view, struct bases *bases, GPtrArray *notes,
                           GError **error) {
    g_autoptr(GPtrArray) all_series = view_series(view, view->section->processors);
    g_autoptr(GHashTable) singles = find_single_cores(view, bases);
    size_t missed = 0;
    for (guint i = 0; i < all_series->len; i++) {
        const GPtrArray *series = all_series->pdata[i];
        const char *text = baseline_of(entries_last(series));
        struct expression *condition = text ? g_hash_table_lookup(bases->conditions, text) : NULL;
        if (text && !condition) {
            if (!(condition = expression_parse_condition(text, error))) {
                g_prefix_error(error, "baseline: ");
                return false;
            }
            g_hash_table_insert(bases->conditions, (char *)text, condition);
        }
        if (set_series_base(series, bases, singles, condition))
            bases->chosen++;
        else if (condition)
            missed++;
    }
    if (missed)
        text_note(notes,
                  "In %s, the baseline picks no point of the same problem for %zu of %u series; "
                  "these have the usual base.",
                  view->section->title, missed, all_series->len);
    return true;
}

bool speedups_find(const GPtrArray *sections, const struct groups *tasks, const char *required,
                   GPtrArray *notes, GError **error) {
    for (guint s = 0; s < sections->len; s++) {
        struct section *section = sections->pdata[s];
        section->grows_by_rank = section->weak && grows_by_rank(section);
    }
    struct bases bases = bases_create(tasks);
    bool done = true;
    for (guint s = 0; done && s < sections->len; s++)
        done = set_view_bases(((const struct section *)sections->pdata[s])->objective, &bases,
                              notes, error);
    for (guint s = 0; done && s < sections->len; s++) {
        const struct view *view = ((const struct section *)sections->pdata[s])->objective;
        const struct entry *last = view_may_be_weak(view) ? entries_last(view->measured) : NULL;
        if (last && last->point->experiment->weakness == WEAKNESS_UNKNOWN)
            text_note(notes,
                      "%s: the times stay level as the processors grow. If the problem grew with "
                      "them, add --weak.",
                      last->results->folder);
    }
    if (done && required && !bases.chosen)
        done = bad_input(error, "--baseline: no point that was measured meets \"%s\"", required);
    bases_clear(&bases);
    return done;
}

/* Without a key that shows it, the sign is that each series takes from 0.8 to 2 times as long on
 * the most processors as its base does on less than half of them, and is nowhere much faster. */
bool view_may_be_weak(const struct view *view) {
    double widest = 0;
    bool is_level = false;
    for (guint i = 0; i < view->measured->len; i++) {
        const struct entry *entry = view->measured->pdata[i];
        const enum weakness weakness = entry->point->experiment->weakness;
        if (weakness == WEAKNESS_SUSPECTED)
            return true;
        if (entry->cores > entry->base_cores && entry->speedup.median > 1.5)
            return false;
        if (weakness == WEAKNESS_KNOWN || !view_is_time(view) || !entry->base ||
            !(entry->cores >= widest && entry->cores > 2 * entry->base_cores))
            continue;
        /* The same ranks on more nodes are expected to take about as long. */
        const bool is_spread = section_counts(view->section, KEY_NAME(nodes)) &&
                               entry_cpu_cores(entry) == entry_cpu_cores(entry->base);
        const double time = is_spread ? NAN : 1 / entry->speedup.median;
        is_level = (is_level || entry->cores > widest) && time > 0.8 && time < 2;
        widest = entry->cores;
    }
    return is_level;
}

bool view_has_speedups(const struct view *view) {
    for (guint i = 0; i < view->measured->len; i++) {
        const struct entry *entry = view->measured->pdata[i];
        if (entry->base_kind == BASE_CHOSEN ||
            (entry->base && entry->base != entry && entry->parallel != PARALLEL_SERIAL))
            return true;
    }
    return false;
}

/* ---- In words ---- */

char *entry_describe_base(const struct entry *entry) {
    const struct entry *base = entry->base;
    const struct section *section = entry->section;
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    const char *variant = base->point->keys.variant;
    if (variant && *variant)
        g_ptr_array_add(keys, (char *)KEY_NAME(variant));
    else if (section_key(section, KEY_NAME(parallel)))
        g_ptr_array_add(keys, (char *)KEY_NAME(parallel));
    for (guint k = 0; k < entry->view->swept->len; k++) {
        char *name = entry->view->swept->pdata[k];
        const bool is_choice =
            entry->base_kind == BASE_CHOSEN && section_key(section, name)->role == ROLE_METHOD;
        if ((is_choice || g_str_equal(name, KEY_NAME(machine))) &&
            !(keys->len && g_str_equal(name, keys->pdata[0])))
            g_ptr_array_add(keys, name);
    }
    if (view_sweeps(entry->view, KEY_NAME(machine)) && !names_hold(keys, KEY_NAME(machine)))
        g_ptr_array_add(keys, (char *)KEY_NAME(machine));
    if (section->processors)
        g_ptr_array_add(keys, (char *)section->processors);
    g_autofree char *name = entry_name(base, keys);
    return g_strconcat(name, *name ? ", " : "",
                       format_value(base->value.median, entry->view->metric->unit).text, NULL);
}

/* `example` has one of `count` bases of its kind. */
static char *describe_bases(const struct entry *example, guint count, bool uneven) {
    const struct entry *base = example->base;
    const struct section *section = example->section;
    const struct number_text value = format_value(base->value.median, base->view->metric->unit);
    if (example->base_kind == BASE_CHOSEN) {
        g_autofree char *name = entry_describe_base(example);
        return g_strdup_printf("the run that the baseline \"%s\" picks (%s%s)",
                               baseline_of(example), count > 1 ? "for example " : "", name);
    }
    if (example->base_kind == BASE_SERIAL)
        return count == 1 ? g_strdup_printf("the serial run (%s)", value.text)
                          : g_strdup_printf("the fastest serial run of the same %s",
                                            section->weak ? "share of work" : "problem");
    if (uneven)
        return g_strdup_printf("each series' own run on its fewest %s",
                               processors_word(section, 2));
    g_autofree char *run = g_strdup_printf(
        "%.0f-%s run", base->cores, example->base_cores < 1 ? "core" : processors_word(section, 1));
    return count == 1 ? g_strdup_printf("the %s (%s)", run, value.text)
                      : g_strconcat("each series' own ", run, NULL);
}

/* Whether series of one problem start from different core counts. */
static bool has_uneven_bases(const struct view *view) {
    g_autoptr(GHashTable) bases = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < view->measured->len; i++) {
        const struct entry *entry = view->measured->pdata[i];
        if (entry->base_kind != BASE_FEWEST_CORES)
            continue;
        const struct entry *other = g_hash_table_lookup(bases, entry_problem(entry));
        if (other && other->cores != entry->base->cores)
            return true;
        g_hash_table_insert(bases, (char *)entry_problem(entry), (struct entry *)entry->base);
    }
    return false;
}

static bool has_hybrids(const struct view *view) {
    for (guint i = 0; i < view->measured->len; i++)
        if (((const struct entry *)view->measured->pdata[i])->parallel == PARALLEL_HYBRID)
            return true;
    return false;
}

char *base_sentence(const struct view *view) {
    if (!view_has_speedups(view))
        return NULL;
    const char *unit = processors_word(view->section, 2);
    GString *text = g_string_new(NULL);
    for (enum base_kind kind = BASE_SERIAL; kind <= BASE_CHOSEN; kind++) {
        g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
        const struct entry *example = NULL;
        bool uneven = false;
        for (guint i = 0; i < view->measured->len; i++) {
            const struct entry *entry = view->measured->pdata[i];
            if (entry->base_kind != kind || !g_hash_table_add(seen, (struct entry *)entry->base))
                continue;
            uneven |= example && example->base->cores != entry->base->cores;
            example = entry;
        }
        if (!example)
            continue;
        g_autofree char *bases = describe_bases(example, g_hash_table_size(seen), uneven);
        g_string_append_printf(text, "%s relative to %s.",
                               text->len ? " For the other points it is" : "Speed-up is", bases);
    }
    if (has_uneven_bases(view))
        g_string_append_printf(
            text,
            " These runs have different numbers of %s, so do not compare the "
            "speed-ups of different series. Set a baseline to give them one base.",
            unit);
    if (view_may_be_weak(view))
        g_string_append(text, " These figures hold only if all runs solved the same problem.");
    if (view->section->weak && view->metric->better == BETTER_HIGHER)
        g_string_append_printf(text,
                               " The problem grows with the %s. Shoal takes the rate to be that "
                               "of the whole run, so at 100%% efficiency it grows with them too.",
                               unit);
    else if (view->section->weak && view->section->grows_by_rank && has_hybrids(view))
        g_string_append(text, " The problem grows with the ranks, and a rank's threads share its "
                              "part, so the speed-up is scaled by the ranks.");
    else if (view->section->weak)
        g_string_append_printf(text,
                               " The problem grows with the %s, so the efficiency is the base's "
                               "%s over the point's, and the speed-up is scaled by the %s.",
                               unit, metric_title(view->metric), unit);
    return g_string_free(text, false);
}
