/* summary.csv: a row per point. */
#include "analysis/summary.h"

#include "analysis/models.h"
#include "common/csv.h"

#include <math.h>

static const char *const leading_keys[] = {"workload", "variant", "label", "size",   "steps",
                                           "nodes",    "cores",   "ranks", "threads"};

static const char *const results[] = {"samples", "median",      "ci_low",       "ci_high",
                                      "mean",    "min",         "max",          "rate",
                                      "speedup", "efficiency",  "base_cores",   "base_seconds",
                                      "status",  "speedup_low", "speedup_high", "serial_fraction",
                                      "base",    "work",        "checksum",     "caveats",
                                      NULL};

static void add_results(GString *out, const struct entry *entry, const struct entry *scaled) {
    static const char *const base_kinds[] = {"", "serial", "fewest_cores", "baseline"};
    const struct entry *base = scaled->base;
    const double figures[] = {entry->time.median,
                              entry->time.low,
                              entry->time.high,
                              entry->mean,
                              entry->min,
                              entry->max,
                              entry->time.median > 0 ? entry_rate(entry) : NAN,
                              scaled->speedup.median,
                              scaled->efficiency.median,
                              base ? base->cores : NAN,
                              base ? base->time.median : NAN};
    const double further[] = {scaled->speedup.low, scaled->speedup.high, scaled->serial_fraction};
    g_autofree char *caveats = entry_caveats(entry);

    csv_add_count(out, entry->samples->len);
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
        csv_add_real(out, isfinite(figures[i]) ? figures[i] : NAN);
    csv_add(out, status_name(entry->status));
    for (size_t i = 0; i < G_N_ELEMENTS(further); i++)
        csv_add_real(out, isfinite(further[i]) ? further[i] : NAN);
    csv_add(out, base_kinds[scaled->base_kind]);
    csv_add_real(out, entry->work);
    csv_add_guarded(out, entry->checksum);
    csv_add(out, caveats);
}

static void add_name(GPtrArray *names, GHashTable *seen, const char *name) {
    if (g_hash_table_add(seen, (char *)name))
        g_ptr_array_add(names, (char *)name);
}

static GPtrArray *key_names(const struct study *study, GHashTable *seen) {
    GPtrArray *names = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(leading_keys); i++)
        for (guint s = 0; s < study->sections->len; s++)
            if (section_key(study->sections->pdata[s], leading_keys[i]))
                add_name(names, seen, leading_keys[i]);
    for (guint s = 0; s < study->sections->len; s++) {
        const struct section *section = study->sections->pdata[s];
        for (guint k = 0; k < section->keys->len; k++) {
            const struct key *key = section->keys->pdata[k];
            if (role_identifies(key->role))
                add_name(names, seen, key->name);
        }
    }
    return names;
}

static GPtrArray *fact_names(const struct study *study) {
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *names = g_ptr_array_new();
    for (guint i = 0; i < study->points->len; i++) {
        const struct entry *entry = study->points->pdata[i];
        for (size_t f = 0; f < record_size(entry->facts); f++)
            add_name(names, seen, record_name_at(entry->facts, f));
    }
    return names;
}

/* A user's column that has the name of one before it, or of a result, gets a prefix. */
static void add_headers(GString *out, const GPtrArray *names, GHashTable *taken,
                        const char *prefix) {
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        bool clash =
            g_strv_contains(results, name) || (taken && g_hash_table_contains(taken, name));
        g_autofree char *header = g_strconcat(clash ? prefix : "", name, NULL);
        csv_add_guarded(out, header);
    }
}

static void add_fields(GString *out, const GPtrArray *names, const struct record *record) {
    for (guint i = 0; i < names->len; i++)
        csv_add_guarded(out, record_get(record, names->pdata[i]));
}

/* A point that is its own base in its first experiment may have a real one in a later. */
static GHashTable *better_scaled(const struct study *study) {
    GHashTable *better = g_hash_table_new(NULL, NULL);
    for (guint s = study->sections->len; s-- > 0;) {
        const struct section *section = study->sections->pdata[s];
        for (guint i = 0; i < section->timed->len; i++) {
            struct entry *entry = section->timed->pdata[i], *original = entry->original;
            if (original && original->base_kind == BASE_FEWEST_CORES &&
                original->base == original && entry->base != entry)
                g_hash_table_insert(better, original, entry);
        }
    }
    return better;
}

GString *summary_to_csv(const struct study *study) {
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) better = better_scaled(study);
    g_autoptr(GPtrArray) keys = key_names(study, seen), facts = fact_names(study);
    GString *out = g_string_new(NULL);

    csv_add(out, "experiment");
    add_headers(out, keys, NULL, "param.");
    for (const char *const *name = results; *name; name++)
        csv_add(out, *name);
    add_headers(out, facts, seen, "metric.");
    csv_end_row(out);

    for (guint i = 0; i < study->points->len; i++) {
        const struct entry *entry = study->points->pdata[i];
        const struct entry *scaled = g_hash_table_lookup(better, entry);
        csv_add_guarded(out, entry->section->experiment);
        add_fields(out, keys, entry->values);
        add_results(out, entry, scaled ? scaled : entry);
        add_fields(out, facts, entry->facts);
        csv_end_row(out);
    }
    return out;
}
