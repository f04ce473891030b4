/* Reads a launch of the user's program that has just ended. */
#include "jobs/workloads/printed.h"

#include "common/error.h"
#include "common/model/derive.h"
#include "common/reading/extract.h"
#include "common/reading/rules.h"
#include "jobs/workloads/result_files.h"

#include <math.h>

static void tell_once(const char *text) {
    static GSList *told;
    char *interned = (char *)g_intern_string(text);
    if (g_slist_find(told, interned))
        return;
    told = g_slist_prepend(told, interned);
    message("%s.", text);
}

/* Its regex may have been meant for a number. */
static void tell_unjudged_words(const struct keys *keys, const struct launch *launch) {
    for (guint i = 0; i < launch->words->len; i++) {
        const struct word *word = &g_array_index(launch->words, struct word, i);
        if ((i && word->name == word[-1].name) || derive_is_required(keys, word->name))
            continue;
        g_autofree char *text = g_strdup_printf(
            "extract.%s finds a word, and no number; only `require` can judge that", word->name);
        tell_once(text);
    }
}

static void tell_misses(const struct keys *keys, const struct launch *launch) {
    for (guint i = 0; i < launch->extractions->len; i++) {
        const struct extraction *each = &g_array_index(launch->extractions, struct extraction, i);
        g_autofree char *text =
            each->fault && !extraction_is_fatal(each, keys)
                ? g_strconcat(each->fault, ". The launch counts without it", NULL)
                : NULL;
        if (text)
            tell_once(text);
    }
}

/* `faults` gets what is wrong with a file that cannot be added. */
static void add_file(const struct keys *keys, const char *from, const struct invocation *invocation,
                     struct record *faults) {
    if (!from || evidence_find(invocation->outputs, from) || record_get(faults, from))
        return;
    g_autoptr(GError) fault = NULL;
    const struct output file = {g_intern_string(from),
                                result_files_read(from, keys, invocation, &fault), 0};
    if (file.text)
        g_array_append_val(invocation->outputs, file);
    else
        record_set(faults, from, fault->message);
}

bool printed_read(const struct point *point, const struct invocation *invocation,
                  G_GNUC_UNUSED const struct process *process, double seconds,
                  struct launch *launch, G_GNUC_UNUSED GError **error) {
    const struct keys *keys = &point->keys;
    const struct repetition wall = {launch->wall = seconds, NAN};
    g_array_append_val(launch->repetitions, wall);
    g_autoptr(Record) faults = record_create(), rules = rules_of(keys);
    add_file(keys, keys->from, invocation, faults);
    for (struct key key = {0}; keys_next_in(keys, FAMILY_FROM, &key);)
        add_file(keys, key.text, invocation, faults);
    rules_read(rules, keys, invocation->outputs, launch);

    /* Another launch would fare no better, so nothing counts as merely not kept. */
    for (guint i = 0; i < launch->extractions->len; i++) {
        struct extraction *each = &g_array_index(launch->extractions, struct extraction, i);
        const char *from = keys_member(keys, FAMILY_FROM, each->name);
        if (from && record_get(faults, from))
            each->fault = g_intern_string(record_get(faults, from));
        if (each->result == EXTRACTION_UNKEPT)
            each->result = EXTRACTION_MISSED;
    }
    tell_misses(keys, launch);
    tell_unjudged_words(keys, launch);
    if (record_get(launch->notes, STDERR_NOTE))
        tell_once(record_get(launch->notes, STDERR_NOTE));
    return true;
}
