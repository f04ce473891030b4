/* What a section shows, in sentences. */
#include "analysis/axes.h"
#include "analysis/content/content.h"
#include "analysis/format.h"
#include "analysis/models.h"
#include "analysis/speedup.h"

#include <math.h>

enum { MOST_SERIES = 6 };

/* The findings on speed are about one problem: the largest that the most entries solve. */
struct focus {
    const struct section *section;
    GPtrArray *problem_keys, *method_keys;
    GPtrArray *entries;
    char *where; /* "At size=1024, the", or "The" */
};

static struct focus focus_on(const struct section *section) {
    struct focus focus = {
        .section = section, .problem_keys = g_ptr_array_new(), .method_keys = g_ptr_array_new()};
    for (guint k = 0; k < section->swept->len; k++) {
        char *name = section->swept->pdata[k];
        enum role role = section_key(section, name)->role;
        bool method = role == ROLE_METHOD || role == ROLE_RESOURCE;
        g_ptr_array_add(method ? focus.method_keys : focus.problem_keys, name);
    }
    g_autoptr(GPtrArray) problems = entries_split(section->timed, focus.problem_keys);
    GPtrArray *best = problems->pdata[0];
    for (guint i = 1; i < problems->len; i++)
        if (((GPtrArray *)problems->pdata[i])->len >= best->len)
            best = problems->pdata[i];
    focus.entries = g_ptr_array_ref(best);
    g_autofree char *name = entry_name(entries_first(best), focus.problem_keys);
    focus.where = *name ? g_strdup_printf("At %s, the", name) : g_strdup("The");
    return focus;
}

static char *method_name(const struct focus *focus, const struct entry *entry, const char *but) {
    g_autoptr(GPtrArray) keys = g_ptr_array_copy(focus->method_keys, NULL, NULL);
    keys_remove(keys, but);
    g_autofree char *name = entry_name(entry, keys);
    return *name ? g_steal_pointer(&name) : entry_title_but(entry, but);
}

/* With a `sign` of -1, the slowest. */
static struct entry *fastest(const GPtrArray *entries, const struct entry *but, int sign) {
    struct entry *best = NULL;
    for (guint i = 0; i < entries->len; i++) {
        struct entry *entry = entries->pdata[i];
        if (entry != but && (!best || sign * entry->time.median < sign * best->time.median))
            best = entry;
    }
    return best;
}

static void add_range(struct document *document, const struct section *section) {
    const struct entry *best = fastest(section->timed, NULL, 1);
    const struct entry *worst = fastest(section->timed, NULL, -1);
    g_autofree char *best_name = entry_title_but(best, NULL);
    g_autofree char *worst_name = entry_title_but(worst, NULL);
    if (section->timed->len == 1)
        document_add(document, BLOCK_ITEM, "The one point with a time, %s, takes %s.", best_name,
                     format_seconds(best->time.median).text);
    else
        document_add(document, BLOCK_ITEM, "The times range from %s (%s) to %s (%s).",
                     format_seconds(best->time.median).text, best_name,
                     format_seconds(worst->time.median).text, worst_name);
}

static void add_fastest(struct document *document, const struct focus *focus) {
    const struct entry *best = fastest(focus->entries, NULL, 1);
    const struct entry *second = fastest(focus->entries, best, 1);
    const struct entry *worst = fastest(focus->entries, best, -1);
    g_autofree char *name = method_name(focus, best, NULL);
    g_autofree char *second_name = method_name(focus, second, NULL);
    g_autofree char *worst_name = method_name(focus, worst, NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s fastest is %s, with %s", focus->where, name,
                    format_seconds(best->time.median).text);
    if (best->base && best->base != best && section_has_speedups(focus->section)) {
        g_autofree char *base = entry_describe_base(best);
        g_string_append_printf(text, ": a speed-up of %s over the base (%s)",
                               format_number(best->speedup.median).text, base);
        if (best->cores > best->base->cores)
            g_string_append_printf(text, ", at %s efficiency",
                                   format_percent(best->efficiency.median).text);
    } else {
        g_string_append_printf(text, "; the slowest, %s, takes %s as long", worst_name,
                               format_factor(worst->time.median / best->time.median).text);
    }
    if (isnan(best->time.high + second->time.low))
        g_string_append(text, ". There are too few samples to say how sure that is");
    else if (best->time.high >= second->time.low)
        g_string_append_printf(
            text, ". Its interval overlaps that of %s, so the lead may be chance", second_name);
    document_add(document, BLOCK_ITEM, "%s.", text->str);
}

static void add_efficiencies(struct document *document, const struct focus *focus) {
    const struct section *section = focus->section;
    g_autoptr(GPtrArray) counts = entries_split_by(focus->entries, section->processors);
    const GPtrArray *widest = counts->pdata[counts->len - 1];
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < widest->len; i++) {
        const struct entry *entry = widest->pdata[i];
        g_autofree char *name = method_name(focus, entry, section->processors);
        if (entry->base && entry->cores > entry->base->cores)
            g_ptr_array_add(parts,
                            g_strdup_printf(focus->method_keys->len > 1 ? "%s (%s)" : "%s%.0s",
                                            format_percent(entry->efficiency.median).text, name));
    }
    g_autofree char *list = format_list(parts, MOST_SERIES);
    if (parts->len > 1 || (parts->len && section->weak))
        document_add(document, BLOCK_ITEM, "%s %s-scaling efficiency on %g %s is %s.", focus->where,
                     section->weak ? "weak" : "strong", entries_first(widest)->cores,
                     section->processors, list);
}

/* A new leader counts only once its interval is clear of the old one's. */
static void add_leaders(struct document *document, const struct focus *focus, const char *size) {
    g_autoptr(GPtrArray) sizes = entries_split_by(focus->section->timed, size);
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *leader = NULL;
    for (guint s = 0; s < sizes->len; s++) {
        const GPtrArray *rivals = sizes->pdata[s];
        const struct entry *best = fastest(rivals, NULL, 1);
        bool clear = rivals->len > 1 && entry_choice(best, size);
        for (guint i = 0; i < rivals->len; i++) {
            const struct entry *rival = rivals->pdata[i];
            g_autofree char *name = method_name(focus, rival, NULL);
            clear &= g_strcmp0(name, leader) != 0 || rival->time.low > best->time.high;
        }
        if (!clear)
            continue;
        g_free(leader);
        leader = method_name(focus, best, NULL);
        g_ptr_array_add(parts, g_strdup_printf("%s from %s=%s", leader, key_short_name(size),
                                               entry_choice(best, size)));
    }
    if (parts->len < 2 || parts->len > MOST_SERIES)
        return;
    g_ptr_array_add(parts, NULL);
    g_autofree char *list = g_strjoinv("; ", (char **)parts->pdata);
    document_add(document, BLOCK_ITEM, "The lead changes with the size: %s.", list);
}

/* The only series of a nameless file would be called "timings". */
static char *series_name(const GPtrArray *series, const char *along) {
    const struct entry *last = entries_last(series);
    g_autofree char *name = entry_title_but(last, along);
    bool nameless = !*last->section->experiment && g_str_equal(name, last->section->title);
    return nameless ? g_strdup("this series") : g_steal_pointer(&name);
}

static void add_fit(struct document *document, const GPtrArray *series,
                    const struct scaling_fit *fit) {
    const struct entry *last = entries_last(series);
    const char *unit = last->section->processors;
    g_autofree char *name = series_name(series, unit);
    double limit = fit->retrograde ? scaling_peak(&fit->usl) : series_half_efficiency(series, fit);
    const char *beyond = limit > last->cores ? ", which is beyond what was measured" : "";
    g_autofree char *half = isnan(limit) ? g_strdup("is below a half from the start")
                                         : g_strdup_printf("falls to a half at about %s %s%s",
                                                           format_whole(limit).text, unit, beyond);
    double cap = last->base->time.median / (fit->amdahl.seconds * fit->amdahl.serial);
    if (fit->poor)
        document_add(document, BLOCK_ITEM,
                     "For %s, Amdahl's law and the Universal Scalability Law are both a poor fit "
                     "(off by %s), so there is no forecast.",
                     name, format_percent(scaling_best(fit)->misfit).text);
    else if (fit->retrograde)
        document_add(document, BLOCK_ITEM,
                     "For %s, the Universal Scalability Law fits, with a contention of %s: more %s "
                     "stop paying at about %s%s.",
                     name, format_percent(fit->usl.serial).text, unit, format_whole(limit).text,
                     beyond);
    else if (fit->amdahl.serial < 5e-5)
        document_add(document, BLOCK_ITEM, "For %s, Amdahl's law finds no serial part up to %g %s.",
                     name, last->cores, unit);
    else
        document_add(document, BLOCK_ITEM,
                     "For %s, Amdahl's law fits, with a serial fraction of %s: that caps the "
                     "speed-up at %s, and efficiency %s.",
                     name, format_percent(fit->amdahl.serial).text, format_number(cap).text, half);
}

static void add_fits(struct document *document, const struct focus *focus) {
    g_autoptr(GPtrArray) all = section_strong_series(focus->section);
    guint said = 0, longest = 0;
    for (guint i = 0; i < all->len && said < MOST_SERIES; i++) {
        const GPtrArray *series = all->pdata[i];
        struct scaling_fit fit;
        longest = MAX(longest, series->len);
        if (!g_str_equal(entries_first(series)->problem, entries_first(focus->entries)->problem) ||
            !series_fit_scaling(series, &fit))
            continue;
        add_fit(document, series, &fit);
        said++;
    }
    if (all->len && longest < SCALING_FEWEST_COUNTS)
        document_add(document, BLOCK_ITEM,
                     "There are too few core counts to fit Amdahl's law or the Universal "
                     "Scalability Law: that takes five, and the longest series has %u.",
                     longest);
}

static void add_growth(struct document *document, const struct section *section, const char *size) {
    g_autoptr(GPtrArray) all = section_growth_series(section);
    guint fitted = 0;
    for (guint i = 0; i < all->len; i++) {
        struct growth growth = series_fit_growth(all->pdata[i], size);
        if (growth.verdict == GROWTH_TOO_FEW || ++fitted > MOST_SERIES)
            continue;
        g_autofree char *name = series_name(all->pdata[i], size);
        if (growth.verdict == GROWTH_POOR && growth.exponent.low <= 0) {
            document_add(document, BLOCK_ITEM,
                         "For %s, time %s with %s: the exponent is %.2f (%.2f to %.2f).", name,
                         growth.exponent.high < 0 ? "falls" : "shows no clear growth",
                         key_short_name(size), growth.exponent.median, growth.exponent.low,
                         growth.exponent.high);
            continue;
        }
        g_autofree char *law =
            growth.verdict == GROWTH_CLEAR ? g_strdup_printf("the law that fits is %s", growth.law)
            : growth.verdict == GROWTH_POOR
                ? g_strdup_printf("even the nearest law is a poor fit (off by %s)",
                                  format_percent(expm1(growth.misfit)).text)
                : g_strdup_printf("the data cannot tell %s from %s", growth.law, growth.runner_up);
        document_add(document, BLOCK_ITEM,
                     "For %s, time grows with %s to the power %.2f (%.2f to %.2f); %s.", name,
                     key_short_name(size), growth.exponent.median, growth.exponent.low,
                     growth.exponent.high, law);
    }
    if (fitted > MOST_SERIES)
        document_add(document, BLOCK_ITEM, "The table of growth has %u more series.",
                     fitted - MOST_SERIES);
    if (!fitted)
        document_add(document, BLOCK_ITEM,
                     "There are too few sizes to fit a law of growth: that takes four.");
}

static void add_overheads(struct document *document, const struct focus *focus) {
    const struct entry *worst = NULL, *nearest = NULL;
    double shares[PHASES], least = 1, most = 0;
    for (guint i = 0; i < focus->entries->len; i++) {
        const struct entry *entry = focus->entries->pdata[i];
        if (entry->cores > 1 && entry_phase_shares(entry, shares) && shares[0] < least) {
            worst = entry;
            least = shares[0];
        }
        if (entry_bandwidth(entry) / entry_ceiling(entry) > most) {
            nearest = entry;
            most = entry_bandwidth(entry) / entry_ceiling(entry);
        }
    }
    if (worst && entry_phase_shares(worst, shares)) {
        g_autofree char *name = method_name(focus, worst, NULL);
        document_add(
            document, BLOCK_ITEM,
            "%s run that loses most to overhead is %s: %s of its time is compute, %s halo, "
            "%s waiting and %s reduction.",
            focus->where, name, format_percent(shares[0]).text, format_percent(shares[1]).text,
            format_percent(shares[2]).text, format_percent(shares[3]).text);
    }
    if (nearest) {
        g_autofree char *name = method_name(focus, nearest, NULL);
        document_add(
            document, BLOCK_ITEM,
            "%s run that makes most of the bandwidth is %s: %s, or %s of the ceiling of %s.",
            focus->where, name, format_prefixed(entry_bandwidth(nearest), "B/s").text,
            format_percent(most).text, format_prefixed(entry_ceiling(nearest), "B/s").text);
    }
}

static void add_sharing(struct document *document, const struct section *section) {
    guint shared = 0;
    for (guint i = 0; i < section->timed->len; i++)
        shared += entry_is_oversubscribed(section->timed->pdata[i]);
    if (shared)
        document_add(document, BLOCK_ITEM,
                     "At %u of these %u point%s the workers had to share cores, so those times say "
                     "little about scaling.",
                     shared, section->timed->len, plural(section->timed->len));
}

void add_findings(struct document *document, const struct section *section) {
    if (!section->timed->len) {
        document_add(document, BLOCK_ITEM, "No point has a time that can be charted.");
        return;
    }
    struct focus focus = focus_on(section);
    const char *size = section_size_key(section);
    if (focus.entries->len > 1 && !section->weak)
        add_fastest(document, &focus);
    else
        add_range(document, section);
    if (section_sweeps(section, section->processors))
        add_efficiencies(document, &focus);
    if (size && focus.problem_keys->len == 1 && !section->weak)
        add_leaders(document, &focus, size);
    add_fits(document, &focus);
    if (size)
        add_growth(document, section, size);
    add_overheads(document, &focus);
    add_sharing(document, section);
    g_ptr_array_unref(focus.problem_keys);
    g_ptr_array_unref(focus.method_keys);
    g_ptr_array_unref(focus.entries);
    g_free(focus.where);
}
