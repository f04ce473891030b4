/* The tables of a section. */
#include "analysis/axes.h"
#include "analysis/content/content.h"
#include "analysis/format.h"
#include "analysis/models.h"
#include "analysis/speedup.h"

#include <math.h>

/* With a column for each of `keys`. */
static struct table *begin(const struct section *section, const char *subject, const char *caption,
                           const GPtrArray *keys, guint rows) {
    g_autofree char *name = g_strdup_printf("%s-%s", section->slug, subject);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s: %s", section->title, caption);
    if (rows > MOST_TABLE_ROWS)
        g_string_append_printf(text,
                               " These are the first %d of %u rows; summary.csv has all points.",
                               MOST_TABLE_ROWS, rows);
    struct table *table = table_create(name, text->str);
    for (guint k = 0; k < keys->len; k++)
        table_add_header(table, key_short_name(keys->pdata[k]));
    return table;
}

static void add_choices(struct table *table, const struct entry *entry, const GPtrArray *keys) {
    for (guint k = 0; k < keys->len; k++) {
        bool counts = g_strcmp0(keys->pdata[k], entry->section->processors) == 0;
        table_add(table, counts ? record_get(entry->values, keys->pdata[k])
                                : entry_choice(entry, keys->pdata[k]));
    }
}

/* The swept keys but for one, with what a reader needs to know which runs these are. */
static GPtrArray *shown_keys(const struct section *section, const char *but) {
    GPtrArray *keys = section_swept_but(section, but);
    const struct key *processors =
        section->processors ? section_key(section, section->processors) : NULL;
    if (!section_sweeps(section, "variant"))
        g_ptr_array_insert(keys, 0, (char *)"variant");
    if (processors && processors->varies && !section_sweeps(section, processors->name))
        g_ptr_array_add(keys, processors->name);
    return keys;
}

static void add_scaling(struct table *table, const struct entry *entry, bool brief) {
    table_add(table, format_number(entry->speedup.median).text);
    table_add(table, format_percent(entry->efficiency.median).text);
    if (brief)
        return;
    g_autofree char *base = entry->base ? entry_describe_base(entry) : NULL;
    table_add(table, format_percent(entry->serial_fraction).text);
    table_add(table, base);
}

struct table *points_table(const struct section *section, bool brief) {
    g_autoptr(GPtrArray) keys = shown_keys(section, NULL);
    g_autoptr(GPtrArray) groups = entries_split(section->entries, section->swept);
    g_autofree char *caption = g_strdup_printf(
        "the time of each point.%s%s%s", section->work_unit ? " The rate is in " : "",
        section->work_unit ? section->work_unit : "", section->work_unit ? " a second." : "");
    struct table *table = begin(section, "points", caption, keys, section->entries->len);
    bool scales = section_has_speedups(section);
    table_add_headers(table, (const char *[]){"samples", "median", "95% interval", "rate", NULL});
    if (scales)
        table_add_headers(table, (const char *[]){"speed-up", "efficiency",
                                                  brief ? NULL : "serial fraction", "base", NULL});
    table_add_header(table, "note");

    for (guint g = 0; g < groups->len; g++) {
        const GPtrArray *group = groups->pdata[g];
        for (guint i = 0; i < group->len && table_rows(table) <= MOST_TABLE_ROWS; i++) {
            const struct entry *entry = group->pdata[i];
            g_autofree char *caveats = entry_caveats(entry);
            add_choices(table, entry, keys);
            table_add(table, number_count(entry->samples->len).text);
            table_add(table, format_seconds(entry->time.median).text);
            table_add(table, format_interval(entry->time).text);
            table_add(table, format_prefixed(entry_rate(entry), "").text);
            if (scales)
                add_scaling(table, entry, brief);
            table_add(table, entry->status == STATUS_OK ? caveats : status_name(entry->status));
        }
    }
    return table;
}

struct table *scaling_table(const struct section *section) {
    g_autoptr(GPtrArray) keys = shown_keys(section, section->processors);
    g_autoptr(GPtrArray) all = section_strong_series(section);
    struct table *table =
        begin(section, "scaling",
              "Amdahl's law and the Universal Scalability Law (USL), fitted to each series. The "
              "misfit is the typical distance of the times from the law. The core counts are the "
              "better law's forecasts.",
              keys, all->len);
    table_add_headers(table, (const char *[]){"Amdahl serial fraction", "Amdahl misfit",
                                              "USL contention", "USL coherence", "USL misfit",
                                              "50% efficient at", "fastest at", "verdict", NULL});
    for (guint i = 0; i < all->len && table_rows(table) <= MOST_TABLE_ROWS; i++) {
        struct scaling_fit fit;
        if (!series_fit_scaling(all->pdata[i], &fit))
            continue;
        add_choices(table, entries_first(all->pdata[i]), keys);
        table_add(table, format_percent(fit.amdahl.serial).text);
        table_add(table, format_percent(fit.amdahl.misfit).text);
        table_add(table, format_percent(fit.usl.serial).text);
        table_add(table, format_number(fit.usl.coherence < 1e-12 ? 0 : fit.usl.coherence).text);
        table_add(table, format_percent(fit.usl.misfit).text);
        table_add(table,
                  format_whole(fit.poor ? NAN : series_half_efficiency(all->pdata[i], &fit)).text);
        table_add(table,
                  format_whole(fit.poor || !fit.retrograde ? NAN : scaling_peak(&fit.usl)).text);
        table_add(table, fit.poor ? "poor fit" : fit.retrograde ? "USL" : "Amdahl");
    }
    return table;
}

static char *growth_verdict_text(const struct growth *growth) {
    if (growth->verdict == GROWTH_POOR)
        return g_strdup("poor fit");
    if (growth->verdict == GROWTH_AMBIGUOUS)
        return g_strdup_printf("cannot tell %s from %s", growth->law, growth->runner_up);
    return g_strdup(growth->verdict == GROWTH_TOO_FEW ? "too few sizes" : growth->law);
}

struct table *growth_table(const struct section *section) {
    const char *size = section_size_key(section);
    g_autoptr(GPtrArray) keys = shown_keys(section, size), all = section_growth_series(section);
    g_autofree char *caption = g_strdup_printf(
        "how time grows with n = %s. The exponent is the slope on logarithmic axes.",
        size ? key_short_name(size) : "");
    struct table *table = begin(section, "growth", caption, keys, all->len);
    table_add_headers(table,
                      (const char *[]){"sizes", "exponent", "95% interval", "law", "misfit", NULL});
    for (guint i = 0; i < all->len && table_rows(table) <= MOST_TABLE_ROWS; i++) {
        const GPtrArray *series = all->pdata[i];
        struct growth growth = series_fit_growth(series, size);
        if (growth.verdict == GROWTH_TOO_FEW)
            continue;
        g_autofree char *law = growth_verdict_text(&growth);
        add_choices(table, entries_first(series), keys);
        table_add(table, number_count(series->len).text);
        table_add_printf(table, "%.2f", growth.exponent.median);
        table_add_printf(table, "%.2f to %.2f", growth.exponent.low, growth.exponent.high);
        table_add(table, law);
        table_add(table, format_percent(expm1(growth.misfit)).text);
    }
    return table;
}

struct table *phases_table(const struct section *section) {
    g_autoptr(GPtrArray) keys = shown_keys(section, NULL), known = g_ptr_array_new();
    double shares[PHASES];
    for (guint i = 0; i < section->timed->len; i++) {
        struct entry *entry = section->timed->pdata[i];
        if (entry->cores > 1 && entry_phase_shares(entry, shares) && shares[0] < 1)
            g_ptr_array_add(known, entry);
    }
    struct table *table = begin(section, "phases",
                                "where the time of the parallel runs goes, and how much longer the "
                                "slowest worker computes than the mean one.",
                                keys, known->len);
    for (int p = 0; p < PHASES; p++)
        table_add_header(table, phase_names[p]);
    table_add_header(table, "imbalance");
    for (guint i = 0; i < MIN(known->len, MOST_TABLE_ROWS); i++) {
        const struct entry *entry = known->pdata[i];
        entry_phase_shares(entry, shares);
        add_choices(table, entry, keys);
        for (int p = 0; p < PHASES; p++)
            table_add(table, format_percent(shares[p]).text);
        table_add(table, format_percent(record_real(entry->facts, "imbalance")).text);
    }
    return table;
}

static bool has_metrics(const struct entry *entry, const GPtrArray *metrics) {
    for (guint m = 0; m < metrics->len; m++)
        if (record_get(entry->facts, metrics->pdata[m]))
            return true;
    return !isnan(entry_ceiling(entry));
}

struct table *metrics_table(const struct section *section) {
    g_autoptr(GPtrArray) keys = shown_keys(section, NULL), known = g_ptr_array_new();
    g_autoptr(GPtrArray) metrics = g_ptr_array_new();
    for (guint k = 0; k < section->keys->len; k++) {
        const struct key *key = section->keys->pdata[k];
        if (key->role == ROLE_METRIC && key->charted)
            g_ptr_array_add(metrics, key->name);
    }
    for (guint i = 0; i < section->timed->len; i++)
        if (has_metrics(section->timed->pdata[i], metrics))
            g_ptr_array_add(known, section->timed->pdata[i]);

    struct table *table = begin(
        section, "metrics", "what else was measured, as medians over launches.", keys, known->len);
    table_add_headers(table, (const char *[]){"bandwidth", "ceiling", "of the ceiling", NULL});
    for (guint m = 0; m < metrics->len; m++)
        table_add_header(table, key_short_name(metrics->pdata[m]));
    for (guint i = 0; i < MIN(known->len, MOST_TABLE_ROWS); i++) {
        const struct entry *entry = known->pdata[i];
        double ceiling = entry_ceiling(entry),
               bandwidth = isnan(ceiling) ? NAN : entry_bandwidth(entry);
        add_choices(table, entry, keys);
        table_add(table, format_prefixed(bandwidth, "B/s").text);
        table_add(table, format_prefixed(ceiling, "B/s").text);
        table_add(table, format_percent(bandwidth / ceiling).text);
        for (guint m = 0; m < metrics->len; m++) {
            double value = record_real(entry->facts, metrics->pdata[m]);
            table_add(table, isnan(value) ? record_get(entry->facts, metrics->pdata[m])
                                          : format_number(value).text);
        }
    }
    return table;
}
