/* A point's rules for reading a launch. */
#include "common/reading/rules.h"

#include "common/reading/extract.h"
#include "common/reading/repetitions.h"

#include <math.h>
#include <string.h>

static const enum family families[] = {FAMILY_EXTRACT, FAMILY_REDUCE, FAMILY_FROM, FAMILY_UNIT};

bool rules_include(const char *key, const char *metric) {
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++) {
        const char *member = family_member(families[i], key);
        if (member)
            return !metric || g_str_equal(member, metric);
    }
    return (g_str_equal(key, KEY_NAME(warmup)) || g_str_equal(key, KEY_NAME(stop_after))) &&
           (!metric || g_str_equal(metric, METRIC_TIME));
}

static void add_part(GChecksum *sum, const char *text) {
    g_checksum_update(sum, (const guchar *)(text ? text : ""), text ? (gssize)strlen(text) + 1 : 1);
}

static void add_rule(struct record *rules, const struct keys *keys, const struct key *extract) {
    enum { DIGITS = 8 };
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
        add_part(sum, keys_member(keys, families[i], extract->member));
    for (struct key unit = {0}; keys_next_in(keys, FAMILY_UNIT, &unit);)
        if (strstr(extract->text, "(?") && strcasestr(extract->text, unit.member))
            add_part(sum, unit.text); /* which may be a coordinate's */
    if (g_str_equal(extract->member, METRIC_TIME))
        add_part(sum, keys_get(keys, KEY_NAME(warmup)));
    if (g_str_equal(extract->member, METRIC_TIME) && keys_has(keys, &keys->stop_after)) {
        add_part(sum, repetitions_rule(keys));
        add_part(sum, keys->stop_after ? NULL : keys_get(keys, KEY_NAME(precision)));
    }
    if (g_str_equal(extract->member, METRIC_WORK) && repetitions_are_printed(keys))
        add_part(sum, "of a step");
    if (g_str_equal(extract->member, "checksum"))
        add_part(sum, isnan(keys->tolerance) ? "text" : "number");
    g_autofree char *digest = g_strndup(g_checksum_get_string(sum), DIGITS);
    record_set(rules, extract->member, digest);
}

struct record *rules_of(const struct keys *keys) {
    struct record *rules = record_create();
    for (struct key key = {0}; keys_next_in(keys, FAMILY_EXTRACT, &key);)
        add_rule(rules, keys, &key);
    return rules;
}

static bool is_current(const struct record *rules, const struct extraction *extraction) {
    return record_is(rules, extraction->name, extraction->rule);
}

bool rules_have_read(const struct record *rules, const struct launch *launch) {
    bool has_read = launch->extractions->len == record_size(rules);
    for (guint i = 0; has_read && i < launch->extractions->len; i++)
        has_read = is_current(rules, &g_array_index(launch->extractions, struct extraction, i));
    return has_read;
}

static void forget(const struct keys *keys, struct launch *launch, const char *name) {
    g_autofree char *unit = family_key(FAMILY_UNIT, name);
    g_autofree char *start_of_note = g_strconcat("extract.", name, " ", NULL);
    const char *note = record_get(launch->notes, STDERR_NOTE);
    if (note && g_str_has_prefix(note, start_of_note))
        record_unset(launch->notes, STDERR_NOTE);
    record_unset(launch->served, unit);
    launch_forget(launch, name);
    if (g_str_equal(name, "checksum"))
        g_clear_pointer(&launch->checksum, g_free);
    if (g_str_equal(name, METRIC_TIME)) {
        const struct repetition whole = {launch->wall, launch_value(launch, METRIC_WORK)};
        g_array_append_val(g_array_set_size(launch->repetitions, 0), whole);
        repetitions_forget(keys, launch);
    }
    for (guint i = 0; g_str_equal(name, METRIC_WORK) && i < launch->repetitions->len; i++)
        g_array_index(launch->repetitions, struct repetition, i).work = NAN;
}

static const char *tell_unkept(const char *name, const char *from) {
    g_autofree char *text = g_strdup_printf("extract.%s cannot be read, since %s was not kept",
                                            name, from_is_file(from) ? from : "the output");
    return g_intern_string(text);
}

/* An imported log stands for whatever a rule names. */
static struct extraction read_one(const struct keys *keys, const char *name, const GArray *outputs,
                                  struct launch *launch) {
    const char *from = launch->source ? FROM_STDOUT : keys_member(keys, FAMILY_FROM, name);
    const struct output *first = evidence_find(outputs, from ? from : FROM_STDOUT);
    if (!first)
        return (struct extraction){name, .result = EXTRACTION_UNKEPT,
                                   .fault = tell_unkept(name, from)};
    g_autoptr(GError) fault = NULL;
    const enum extraction_result result = extract_from(
        keys, name, first, from ? NULL : evidence_find(outputs, FROM_STDERR), launch, &fault);
    if (fault)
        forget(keys, launch, name);
    return (struct extraction){name, .result = result,
                               .fault = fault ? g_intern_string(fault->message) : NULL};
}

void rules_read(const struct record *rules, const struct keys *keys, const GArray *outputs,
                struct launch *launch) {
    for (guint i = launch->extractions->len; i-- > 0;) {
        const struct extraction *old = &g_array_index(launch->extractions, struct extraction, i);
        if (is_current(rules, old))
            continue;
        forget(keys, launch, old->name);
        g_array_remove_index(launch->extractions, i);
    }
    for (size_t i = 0; i < record_size(rules); i++) {
        const char *name = g_intern_string(record_name_at(rules, i));
        if (launch_extraction(launch, name))
            continue;
        forget(keys, launch, name); /* Shoal may have measured something of that name itself */
        struct extraction extraction = read_one(keys, name, outputs, launch);
        extraction.rule = g_intern_string(record_value_at(rules, i));
        g_array_append_val(launch->extractions, extraction);
    }
}

/* ---- Older launches ---- */

/* A unit was no part of their rules. An empty text says that a key was no longer set. */
static bool was_read_so(const struct record *read_by, const struct keys *keys, const char *name) {
    for (size_t i = 0; families[i] != FAMILY_UNIT; i++) {
        g_autofree char *key = family_key(families[i], name);
        const char *then = record_get(read_by, key), *now = keys_get(keys, key);
        if (!g_str_equal(then ? then : "", now ? now : ""))
            return false;
    }
    return true;
}

/* Their manifests keep the rules for the time and the checksum from changing. */
static void sift(const struct keys *keys, const struct key *extract, const struct record *read_by,
                 struct launch *launch) {
    const char *name = g_intern_string(extract->member);
    const bool is_time = g_str_equal(name, METRIC_TIME);
    const bool stands = is_time || was_read_so(read_by, keys, name);
    if (!stands && record_get(read_by, extract->name) && !g_str_equal(name, "checksum"))
        forget(keys, launch, name);
    const struct extraction extraction = {name, "", stands ? EXTRACTION_FOUND : EXTRACTION_UNKEPT,
                                          stands ? NULL : tell_unkept(name, NULL)};
    g_array_append_val(launch->extractions, extraction);
}

/* Each names only the keys by which it was the first to be read. */
void rules_sift_older(const struct keys *keys, const GPtrArray *launches) {
    g_autoptr(Record) read_by = record_create();
    for (guint i = 0; i < launches->len; i++) {
        struct launch *launch = launches->pdata[i];
        if (launch->evidence_length || !launch_ended_well(launch))
            continue;
        record_merge(read_by, launch->served);
        for (struct key key = {0}; keys_next_in(keys, FAMILY_EXTRACT, &key);)
            sift(keys, &key, read_by, launch);
    }
}
