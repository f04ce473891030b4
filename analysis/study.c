/* What the analysis works on, whether it came from results folders or from CSV files. */
#include "analysis/study.h"

#include "analysis/axes.h"
#include "analysis/speedup.h"
#include "common/error.h"
#include "common/text.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

static void entry_destroy(void *data) {
    struct entry *entry = data;
    record_destroy(entry->values);
    record_destroy(entry->facts);
    g_array_unref(entry->samples);
    g_free(entry->problem);
    g_free(entry->checksum);
    g_free(entry->cause);
    g_free(entry->log);
    g_free(entry->output);
    g_free(entry->baseline);
    g_free(entry);
}

static void key_destroy(void *data) {
    struct key *key = data;
    g_free(key->name);
    g_free(key->unit);
    g_free(key);
}

static void section_destroy(void *data) {
    struct section *section = data;
    g_ptr_array_unref(section->keys);
    g_ptr_array_unref(section->entries);
    g_ptr_array_unref(section->swept);
    g_ptr_array_unref(section->timed);
    g_free(section->experiment);
    g_free(section->workload);
    g_free(section->work_unit);
    g_free(section->title);
    g_free(section->slug);
    g_free(section);
}

struct study *study_create(void) {
    struct study *study = g_new(struct study, 1);
    *study = (struct study){
        .sources = g_ptr_array_new_with_free_func(g_free),
        .sections = g_ptr_array_new_with_free_func(section_destroy),
        .points = g_ptr_array_new(),
        .runs = g_ptr_array_new_with_free_func((GDestroyNotify)record_destroy),
        .notes = g_ptr_array_new_with_free_func(g_free),
        .by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    return study;
}

void study_destroy(struct study *study) {
    if (!study)
        return;
    g_ptr_array_unref(study->sources);
    g_ptr_array_unref(study->sections);
    g_ptr_array_unref(study->points);
    g_ptr_array_unref(study->runs);
    g_ptr_array_unref(study->notes);
    g_hash_table_unref(study->by_name);
    g_free(study->command);
    g_free(study);
}

struct section *study_section(struct study *study, const char *experiment, const char *workload,
                              bool weak) {
    g_autofree char *name = g_strdup_printf("%d\n%s\n%s", weak, workload, experiment);
    struct section *section = g_hash_table_lookup(study->by_name, name);
    if (section)
        return section;
    section = g_new(struct section, 1);
    *section = (struct section){
        .experiment = g_strdup(experiment),
        .workload = g_strdup(workload),
        .weak = weak,
        .keys = g_ptr_array_new_with_free_func(key_destroy),
        .entries = g_ptr_array_new_with_free_func(entry_destroy),
        .swept = g_ptr_array_new(),
        .timed = g_ptr_array_new(),
    };
    g_ptr_array_add(study->sections, section);
    g_hash_table_insert(study->by_name, g_steal_pointer(&name), section);
    return section;
}

struct entry *study_add_entry(struct study *study, struct section *section,
                              struct entry *original) {
    struct entry *entry = g_new(struct entry, 1);
    *entry = (struct entry){
        .section = section,
        .values = record_create(),
        .facts = record_create(),
        .samples = g_array_new(false, false, sizeof(double)),
        .original = original,
        .work = NAN,
        .precision = NAN,
        .speedup = {NAN, NAN, NAN},
        .efficiency = {NAN, NAN, NAN},
        .serial_fraction = NAN,
    };
    g_ptr_array_add(section->entries, entry);
    if (!original)
        g_ptr_array_add(study->points, entry);
    return entry;
}

void study_note(struct study *study, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(study->notes, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void study_print_notes(const struct study *study) {
    for (guint i = 0; i < study->notes->len; i++) {
        g_autofree char *line = text_one_line(study->notes->pdata[i]);
        message("%s", line);
    }
}

static struct key *find_key(const struct section *section, const char *name) {
    for (guint i = 0; i < section->keys->len; i++) {
        struct key *key = section->keys->pdata[i];
        if (g_str_equal(key->name, name))
            return key;
    }
    return NULL;
}

const struct key *section_key(const struct section *section, const char *name) {
    return find_key(section, name);
}

struct key *section_add_key(struct section *section, const char *name, enum role role,
                            const char *unit) {
    struct key *key = find_key(section, name);
    if (!key) {
        key = g_new(struct key, 1);
        *key =
            (struct key){.name = g_strdup(name), .unit = g_strdup(unit ? unit : ""), .role = role};
        g_ptr_array_add(section->keys, key);
    }
    return key;
}

bool entry_is_imprecise(const struct entry *entry) {
    return !isnan(entry->precision) && !isnan(entry->time.low) &&
           !sampling_is_precise(entry->time, entry->precision);
}

bool entry_is_too_short(const struct entry *entry) {
    return entry->time.median == 0 ||
           entry->time.median < 100 * record_real(entry->facts, "timer_resolution");
}

static void summarise(struct entry *entry) {
    size_t count = entry->samples->len;
    double *samples = doubles_of(entry->samples);
    entry->time = sampling_estimate(samples, count);
    entry->mean = count ? gsl_stats_mean(samples, 1, count) : NAN;
    entry->min = count ? samples[0] : NAN;
    entry->max = count ? samples[count - 1] : NAN;
}

struct answer {
    const char *checksum;
    size_t points;
    bool disputed;
};

/* A folder has compared its own checksums. This extends that to CSV files and across sources. */
static void verify(struct study *study) {
    g_autoptr(GHashTable) answers = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (guint i = 0; i < study->points->len; i++) {
        const struct entry *entry = study->points->pdata[i];
        if (!entry->checksum)
            continue;
        struct answer *answer = g_hash_table_lookup(answers, entry->problem);
        if (!answer) {
            answer = g_new0(struct answer, 1);
            answer->checksum = entry->checksum;
            g_hash_table_insert(answers, entry->problem, answer);
        }
        answer->points++;
        answer->disputed |= entry->status == STATUS_MISMATCH ||
                            (entry->exact && !g_str_equal(answer->checksum, entry->checksum));
    }
    for (guint s = 0; s < study->sections->len; s++) {
        const struct section *section = study->sections->pdata[s];
        for (guint i = 0; i < section->entries->len; i++) {
            struct entry *entry = section->entries->pdata[i];
            const struct answer *answer = g_hash_table_lookup(answers, entry->problem);
            if (!answer || !entry->checksum)
                continue;
            entry->verified = answer->points > 1 && !answer->disputed;
            if (answer->disputed)
                entry->status = STATUS_MISMATCH;
        }
    }
}

static void name_section(struct section *section, GHashTable *titles, GHashTable *slugs) {
    const char *name = *section->experiment ? section->experiment
                       : *section->workload ? section->workload
                                            : "timings";
    section->title = g_strdup(name);
    if (g_hash_table_contains(titles, name)) {
        g_free(section->title);
        section->title =
            g_strdup_printf("%s (%s%s%s scaling)", name, section->workload,
                            *section->workload ? ", " : "", section->weak ? "weak" : "strong");
    }
    g_hash_table_add(titles, section->title);

    g_autofree char *slug = name_to_slug(name);
    section->slug = g_strdup(slug);
    for (unsigned copy = g_hash_table_size(slugs) + 1; g_hash_table_contains(slugs, section->slug);
         copy++) {
        g_free(section->slug);
        section->slug = g_strdup_printf("%s_%u", slug, copy);
    }
    g_hash_table_add(slugs, section->slug);
}

bool study_analyse(struct study *study, const char *baseline, GError **error) {
    g_autoptr(GHashTable) titles = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) slugs = g_hash_table_new(g_str_hash, g_str_equal);
    verify(study);
    for (guint s = 0; s < study->sections->len; s++) {
        struct section *section = study->sections->pdata[s];
        for (guint i = 0; i < section->entries->len; i++) {
            struct entry *entry = section->entries->pdata[i];
            summarise(entry);
            if (baseline) {
                g_free(entry->baseline);
                entry->baseline = g_strdup(baseline);
            }
        }
        name_section(section, titles, slugs);
        section_find_axes(section);
    }
    return study_find_speedups(study, baseline, error);
}
