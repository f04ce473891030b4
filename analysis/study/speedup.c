/* Each entry's base, and from it speed-up, efficiency and serial fraction. */
#include "analysis/study/speedup.h"

#include "analysis/study/axes.h"
#include "analysis/study/bases.h"
#include "common/error.h"
#include "common/format.h"
#include "common/statistics/law.h"
#include "common/statistics/ratio.h"

#include <math.h>

static bool is_hybrid(const struct entry *entry) {
    return entry->parallel == PARALLEL_HYBRID && entry_number(entry, "ranks") > 0;
}

/* An MPI program is given a size for each rank, unless the keys show one that grows with the
 * threads too. A foreign file that states no size shows nothing, and its share is a core's. */
static bool grows_by_rank(const struct section *section) {
    g_autoptr(GPtrArray) keys = view_swept_but(section->points, section->processors);
    keys_remove(keys, "threads");
    g_ptr_array_add(keys, (char *)"ranks");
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
    return follows ? spans_threads : *section->experiment->workload || section_key(section, "size");
}

static double shares_of(const struct entry *entry) {
    return entry->section->grows_by_rank && is_hybrid(entry) ? entry_number(entry, "ranks")
                                                             : entry->cores;
}

double entry_problem_growth(const struct entry *entry) {
    return entry->section->weak ? shares_of(entry) / shares_of(entry->base) : 1;
}

/* By how much a time must be scaled up to make good that the problem grew. A rate is that of the
 * whole run, and so has the growth in it. */
static double growth_of(const struct entry *entry, const struct entry *base) {
    const bool is_rate = entry->view->metric->better == BETTER_HIGHER;
    return entry->section->weak && !is_rate ? shares_of(entry) / shares_of(base) : 1;
}

double entry_ideal(const struct entry *entry, double cores) {
    const double base = entry->base->value.median;
    if (entry->view->metric->better == BETTER_HIGHER)
        return base * cores / entry->base->cores;
    return base * growth_of(entry, entry->base) * entry->base->cores /
           (entry->section->weak ? entry->cores : cores);
}

static struct estimate scaled(struct estimate estimate, double factor) {
    return (struct estimate){estimate.median * factor, estimate.low * factor,
                             estimate.high * factor};
}

/* An interval that reaches 0 leaves the ratio without one. */
static struct estimate quotient(struct estimate above, struct estimate below) {
    const bool bounded = above.low > 0 && below.low > 0;
    return (struct estimate){above.median / below.median, bounded ? above.low / below.high : NAN,
                             bounded ? above.high / below.low : NAN};
}

/* How many times better the entry is than its base. */
static struct ratio gain_over(const struct entry *entry, const struct entry *base) {
    if (base->point == entry->point)
        return (struct ratio){.value = {1, NAN, NAN}};
    const bool is_rate = entry->view->metric->better == BETTER_HIGHER;
    const struct entry *above = is_rate ? entry : base, *below = is_rate ? base : entry;
    const char *metric = entry->view->metric->name;
    struct ratio gain = {.value = quotient(above->value, below->value)};
    gain.is_paired =
        ratio_of_pairs(point_measurement(below->point, metric, below->at),
                       point_measurement(above->point, metric, above->at), 1, &gain.value);
    return gain;
}

static void set_base(struct entry *entry, const struct entry *base, enum base_kind kind) {
    if (isnan(entry_cost(entry) + entry_cost(base)))
        return;
    const struct ratio gain = gain_over(entry, base);
    const struct estimate ratio = gain.value;
    const double more_cores = entry->cores / base->cores, growth = growth_of(entry, base);
    entry->base = base;
    entry->base_kind = kind;
    entry->is_paired = gain.is_paired;
    entry->speedup = scaled(ratio, growth);
    entry->efficiency = scaled(ratio, isnan(growth) ? 1 : growth / more_cores);
    if (!entry->section->weak && more_cores > 1)
        entry->serial_fraction = karp_flatt(ratio.median, entry->cores, base->cores);
}

/* From each mix of ranks and threads to the run of its method on one rank of one thread. */
static GHashTable *find_single_cores(const struct view *view, const struct bases *bases) {
    GHashTable *singles = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) keys = view_swept_but(view, view->section->processors);
    const bool by_threads = keys_remove(keys, "threads"), by_ranks = keys_remove(keys, "ranks");
    if (!by_threads && !by_ranks)
        return singles;
    g_autoptr(GPtrArray) groups = entries_split(view->measured, keys);
    for (guint g = 0; g < groups->len; g++) {
        const GPtrArray *mixes = groups->pdata[g];
        struct entry *single = NULL;
        for (guint i = 0; i < mixes->len && !single; i++)
            single = ((struct entry *)mixes->pdata[i])->cores == 1 ? mixes->pdata[i] : NULL;
        for (guint i = 0; single && i < mixes->len; i++)
            if (bases_same_task(bases, single, mixes->pdata[i]))
                g_hash_table_insert(singles, mixes->pdata[i], single);
    }
    return singles;
}

struct search {
    struct bases *bases;
    GHashTable *conditions; /* each text's expression, parsed once */
    GPtrArray *notes;
    size_t chosen; /* series whose base a condition picked */
};

/* Returns whether the condition, which may be NULL, picked the base. */
static bool set_series_base(const GPtrArray *series, struct bases *bases, GHashTable *singles,
                            const struct expression *condition) {
    const struct entry *first = entries_first(series), *base = NULL;
    enum base_kind kind = BASE_NONE;
    bool picked = false;
    for (guint i = 0; i < series->len; i++) {
        struct entry *entry = series->pdata[i];
        if (i == 0 || !bases_same_task(bases, entry, series->pdata[i - 1])) {
            base = condition ? bases_chosen(bases, entry, condition) : NULL;
            kind = BASE_CHOSEN;
            picked |= i == 0 && base;
            if (!base && !isnan(entry->cores)) {
                base = bases_serial(bases, entry);
                kind = BASE_SERIAL;
            }
            if (!base && !isnan(entry->cores)) {
                base = g_hash_table_lookup(singles, entry);
                kind = BASE_FEWEST_CORES;
            }
            if (!base && !isnan(entry->cores))
                base = bases_same_task(bases, first, entry) && !isnan(first->cores) ? first : entry;
        }
        if (base)
            set_base(entry, base, kind);
    }
    return picked;
}

static bool set_view_bases(const struct view *view, struct search *search, GError **error) {
    g_autoptr(GPtrArray) all_series = view_series(view, view->section->processors);
    g_autoptr(GHashTable) singles = find_single_cores(view, search->bases);
    size_t missed = 0;
    for (guint i = 0; i < all_series->len; i++) {
        const GPtrArray *series = all_series->pdata[i];
        const char *text = entry_key(entries_last(series), "baseline");
        struct expression *condition = text ? g_hash_table_lookup(search->conditions, text) : NULL;
        if (text && !condition) {
            if (!(condition = expression_parse_condition(text, error))) {
                g_prefix_error(error, "baseline: ");
                return false;
            }
            g_hash_table_insert(search->conditions, (char *)text, condition);
        }
        if (set_series_base(series, search->bases, singles, condition))
            search->chosen++;
        else if (condition)
            missed++;
    }
    if (missed)
        g_ptr_array_add(search->notes,
                        g_strdup_printf("In %s, the baseline picks no point of the same problem "
                                        "for %zu of %u series; these have the usual base.",
                                        view->section->title, missed, all_series->len));
    return true;
}

bool speedups_find(const GPtrArray *sections, const char *required, GPtrArray *notes,
                   GError **error) {
    g_autoptr(Bases) bases = bases_create(sections);
    g_autoptr(GHashTable) conditions =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)expression_destroy);
    struct search search = {bases, conditions, notes, 0};
    for (guint s = 0; s < sections->len; s++) {
        struct section *section = sections->pdata[s];
        section->grows_by_rank = section->weak && grows_by_rank(section);
    }
    for (guint s = 0; s < sections->len; s++)
        if (!set_view_bases(((struct section *)sections->pdata[s])->objective, &search, error))
            return false;
    return !required || search.chosen ||
           bad_input(error, "--baseline: no point that was measured meets \"%s\"", required);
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

char *entry_describe_base(const struct entry *entry) {
    const struct entry *base = entry->base;
    const struct section *section = entry->section;
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    if (entry_key(base, "variant") || section_key(section, "parallel"))
        g_ptr_array_add(keys, (char *)(entry_key(base, "variant") ? "variant" : "parallel"));
    for (guint k = 0; k < entry->view->swept->len && entry->base_kind == BASE_CHOSEN; k++) {
        char *name = entry->view->swept->pdata[k];
        if (section_key(section, name)->role == ROLE_METHOD &&
            !(keys->len && g_str_equal(name, keys->pdata[0])))
            g_ptr_array_add(keys, name);
    }
    if (section->processors)
        g_ptr_array_add(keys, (char *)section->processors);
    g_autofree char *name = entry_name(base, keys);
    return g_strconcat(name, *name ? ", " : "",
                       format_value(base->value.median, entry->view->metric->unit).text, NULL);
}
