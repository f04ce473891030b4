/* The sentences that say what a report covers and what its speed-ups mean. */
#include "analysis/findings/overview.h"

#include "analysis/study/axes.h"
#include "analysis/study/outcome.h"
#include "analysis/study/speedup.h"
#include "common/format.h"

#include <math.h>

static void add_count(GPtrArray *parts, size_t count, const char *what) {
    if (count)
        g_ptr_array_add(parts, g_strdup_printf("%zu %s", count, what));
}

char *overview_sentence(const struct study *study) {
    size_t by_status[STATUS_MISMATCH + 1] = {0}, unfinished = 0, imprecise = 0, samples = 0;
    size_t disturbed = 0, outrun = 0;
    for (guint i = 0; i < study->points->len; i++) {
        const struct entry *entry = study->points->pdata[i];
        by_status[point_status(entry->point)]++;
        samples += MAX(entry_sample_count(entry, METRIC_TIME),
                       entry_sample_count(entry, entry->section->objective->metric->name));
        unfinished += entry_is_unfinished(entry);
        disturbed += entry_is_disturbed(entry);
        outrun += entry_is_ok(entry) && entry_is_outrun(entry);
        imprecise += entry_is_ok(entry) && !entry_is_unfinished(entry) && entry_is_imprecise(entry);
    }
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    add_count(parts, by_status[STATUS_OK] - unfinished - outrun, "ok");
    add_count(parts, outrun, "outrun");
    add_count(parts, unfinished, "unfinished");
    add_count(parts, by_status[STATUS_PENDING], "pending");
    add_count(parts, by_status[STATUS_SKIPPED], "skipped");
    add_count(parts, by_status[STATUS_FAILED], "failed");
    add_count(parts, by_status[STATUS_TIMEOUT], "timed out");
    add_count(parts, by_status[STATUS_MISMATCH], "with answers that disagree");
    g_autofree char *list = text_list(parts, parts->len);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%u point%s from %zu sample%s%s%s.", study->points->len,
                    text_plural(study->points->len), samples, text_plural(samples),
                    parts->len ? ": " : "", list);
    if (disturbed)
        g_string_append_printf(text, " %zu %s disturbed by other work on %s cores.", disturbed,
                               disturbed == 1 ? "was" : "were", disturbed == 1 ? "its" : "their");
    if (imprecise)
        g_string_append_printf(text, " %zu missed the precision asked for.", imprecise);
    return g_string_free(text, false);
}

/* `example` has one of `count` bases of its kind. */
static char *describe_bases(const struct entry *example, guint count, bool uneven) {
    const struct entry *base = example->base;
    const char *processors = example->section->processors;
    const struct number_text value = format_value(base->value.median, base->view->metric->unit);
    if (example->base_kind == BASE_CHOSEN) {
        g_autofree char *name = entry_describe_base(example);
        return g_strdup_printf("the run that the baseline \"%s\" picks (%s%s)",
                               entry_key(example, "baseline"), count > 1 ? "for example " : "",
                               name);
    }
    if (example->base_kind == BASE_SERIAL)
        return count == 1 ? g_strdup_printf("the serial run (%s)", value.text)
                          : g_strdup_printf("the fastest serial run of the same %s",
                                            example->section->weak ? "share of work" : "problem");
    if (uneven)
        return g_strdup_printf("each series' own run on its fewest %s", processors);
    g_autofree char *run =
        g_strdup_printf("%.0f-%.*s run", base->cores, (int)strlen(processors) - 1, processors);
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
        const struct entry *other = g_hash_table_lookup(bases, entry->point->problem);
        if (other && other->cores != entry->base->cores)
            return true;
        g_hash_table_insert(bases, (char *)entry->point->problem, (struct entry *)entry->base);
    }
    return false;
}

static bool has_hybrids(const struct view *view) {
    for (guint i = 0; i < view->measured->len; i++)
        if (((const struct entry *)view->measured->pdata[i])->parallel == PARALLEL_HYBRID)
            return true;
    return false;
}

/* The speed-ups that have rounds enough to be paired, but not in common with their base. */
static size_t count_unpaired(const struct view *view) {
    size_t count = 0;
    for (guint i = 0; i < view->measured->len; i++) {
        const struct entry *entry = view->measured->pdata[i];
        const struct measurement *own =
            point_measurement(entry->point, view->metric->name, entry->at);
        count +=
            !isnan(entry->speedup.low) && !entry->is_paired && measurement_sample(own, 0)->pass;
    }
    return count;
}

/* Whether a reader who divides the medians would get another speed-up than the table's. */
static bool pairs_differ_from_medians(const struct view *view) {
    for (guint i = 0; i < view->measured->len; i++) {
        const struct entry *entry = view->measured->pdata[i];
        if (entry->is_paired && fabs(log(entry_cost_ratio(entry->base, entry, 1).value.median *
                                         entry_cost(entry) / entry_cost(entry->base))) > 0.02)
            return true;
    }
    return false;
}

char *base_sentence(const struct view *view) {
    if (!view_has_speedups(view))
        return NULL;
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
    if (pairs_differ_from_medians(view))
        g_string_append(text,
                        " It is taken within each round, so it is not the ratio of the medians.");
    const size_t unpaired = count_unpaired(view);
    if (unpaired)
        g_string_append_printf(
            text,
            " %zu point%s did not run in the same rounds as the base, so those ratios are not "
            "paired, and a change in the machine would show in them.",
            unpaired, text_plural(unpaired));
    if (has_uneven_bases(view))
        g_string_append(text,
                        " These runs have different numbers of cores, so do not compare the "
                        "speed-ups of different series. Set a baseline to give them one base.");
    if (view->section->weak && view->metric->better == BETTER_HIGHER)
        g_string_append(text, " The problem grows with the cores. Shoal takes the rate to be that "
                              "of the whole run, so at 100% efficiency it grows with them too.");
    else if (view->section->weak && view->section->grows_by_rank && has_hybrids(view))
        g_string_append(text, " The problem grows with the ranks, and a rank's threads share its "
                              "part, so the speed-up is scaled by the ranks.");
    else if (view->section->weak)
        g_string_append_printf(text,
                               " The problem grows with the cores, so the efficiency is the base's "
                               "%s over the point's, and the speed-up is scaled by the cores.",
                               metric_title(view->metric));
    return g_string_free(text, false);
}
