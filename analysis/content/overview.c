/* The sentences that say what a report covers and what its speed-ups mean. */
#include "analysis/axes.h"
#include "analysis/content/content.h"
#include "analysis/format.h"
#include "analysis/models.h"
#include "analysis/speedup.h"

static void add_count(GPtrArray *parts, size_t count, const char *what) {
    if (count)
        g_ptr_array_add(parts, g_strdup_printf("%zu %s", count, what));
}

char *overview_sentence(const struct study *study) {
    size_t by_status[STATUS_MISMATCH + 1] = {0}, unfinished = 0, imprecise = 0, samples = 0;
    for (guint i = 0; i < study->points->len; i++) {
        const struct entry *entry = study->points->pdata[i];
        by_status[entry->status]++;
        samples += entry->samples->len;
        unfinished += entry->status == STATUS_OK && entry->unfinished;
        imprecise += entry->status == STATUS_OK && !entry->unfinished && entry_is_imprecise(entry);
    }
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    add_count(parts, by_status[STATUS_OK] - unfinished, "ok");
    add_count(parts, unfinished, "unfinished");
    add_count(parts, by_status[STATUS_PENDING], "pending");
    add_count(parts, by_status[STATUS_SKIPPED], "skipped");
    add_count(parts, by_status[STATUS_FAILED], "failed");
    add_count(parts, by_status[STATUS_TIMEOUT], "timed out");
    add_count(parts, by_status[STATUS_MISMATCH], "with answers that disagree");
    g_autofree char *list = format_list(parts, parts->len);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%u point%s from %zu sample%s%s%s.", study->points->len,
                    plural(study->points->len), samples, plural(samples), parts->len ? ": " : "",
                    list);
    if (imprecise)
        g_string_append_printf(text, " %zu missed the precision asked for.", imprecise);
    return g_string_free(text, false);
}

static char *describe_kind(const struct section *section, const struct entry *example) {
    if (example->base_kind == BASE_SERIAL)
        return g_strdup_printf("the fastest serial run of the same %s and method",
                               section->weak ? "share of work" : "problem");
    if (example->base_kind == BASE_FEWEST_CORES)
        return g_strdup("the series' own run on its fewest cores, as there is no serial run to "
                        "compare with");
    return g_strdup_printf("the run that the baseline \"%s\" picks", example->baseline);
}

/* Whether series of one problem start from different core counts. */
static bool has_uneven_bases(const struct section *section) {
    g_autoptr(GHashTable) bases = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < section->timed->len; i++) {
        const struct entry *entry = section->timed->pdata[i];
        if (entry->base_kind != BASE_FEWEST_CORES)
            continue;
        const struct entry *other = g_hash_table_lookup(bases, entry->problem);
        if (other && other->cores != entry->base->cores)
            return true;
        g_hash_table_insert(bases, entry->problem, (struct entry *)entry->base);
    }
    return false;
}

char *base_sentence(const struct section *section) {
    if (!section_has_speedups(section))
        return NULL;
    GString *text = g_string_new(NULL);
    for (enum base_kind kind = BASE_SERIAL; kind <= BASE_CHOSEN; kind++) {
        g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
        const struct entry *example = NULL;
        for (guint i = 0; i < section->timed->len; i++) {
            const struct entry *entry = section->timed->pdata[i];
            if (entry->base_kind == kind && g_hash_table_add(seen, (struct entry *)entry->base))
                example = entry;
        }
        if (!example)
            continue;
        g_autofree char *what = describe_kind(section, example);
        g_autofree char *base = entry_describe_base(example);
        g_autofree char *point = entry_title_but(example, section->processors);
        g_string_append_printf(
            text, text->len ? " Elsewhere it is %s" : "The base of speed-up is %s", what);
        if (g_hash_table_size(seen) == 1)
            g_string_append_printf(text, " (%s).", base);
        else
            g_string_append_printf(text, ". For \"%s\" it is %s.", point, base);
    }
    if (has_uneven_bases(section))
        g_string_append(text,
                        " These bases differ in their cores, so the speed-ups of different series "
                        "do not compare; a baseline would give them one base.");
    if (section->weak)
        g_string_append(text, " The problem grows with the cores, so the efficiency is the base's "
                              "time over the point's, and the speed-up is scaled by the cores.");
    return g_string_free(text, false);
}
