/* The charts of a study: their names and colours. */
#include "analysis/charts/charts.h"

#include "common/format.h"

/* Filled and open markers take turns, so that lines can be told apart in grey. */
static const int markers[PALETTE_SIZE] = {7, 5, 9, 13, 6, 4, 8, 12};

static gboolean names_equal(const void *a, const void *b) {
    return g_strcmp0(a, b) == 0;
}

static const char *variant_of(const struct entry *entry) {
    const char *variant = entry_key(entry, "variant");
    return variant ? variant : "";
}

/* Variants named after their kind of parallelism have the same colour in every report. */
static void order_variants(struct charts *charts, const struct section *section, bool named) {
    GPtrArray *names = g_hash_table_lookup(charts->variants, section->experiment->workload);
    if (!names) {
        names = g_ptr_array_new();
        g_ptr_array_set_size(names, PALETTE_SIZE);
        g_hash_table_insert(charts->variants, section->experiment->workload, names);
    }
    for (guint i = 0; i < section->points->entries->len; i++) {
        char *variant = (char *)variant_of(section->points->entries->pdata[i]);
        enum parallel parallel = PARALLEL_SERIAL;
        guint free_place = 0;
        if (named && parallel_from_name(variant, &parallel))
            names->pdata[parallel] = variant;
        else if (named || g_ptr_array_find_with_equal_func(names, variant, names_equal, NULL))
            continue;
        else if (g_ptr_array_find(names, NULL, &free_place))
            names->pdata[free_place] = variant;
        else if (names->len < PALETTE_SIZE * PALETTE_SIZE)
            g_ptr_array_add(names, variant);
    }
}

struct style charts_variant_style(const struct charts *charts, const struct entry *entry) {
    /* Okabe and Ito's colours, with wine for their yellow, which is too pale for a line. */
    static const char *const colours[PALETTE_SIZE] = {"#000000", "#0072B2", "#E69F00", "#009E73",
                                                      "#D55E00", "#56B4E9", "#CC79A7", "#661100"};
    GPtrArray *names = g_hash_table_lookup(charts->variants, entry->section->experiment->workload);
    guint index = 1;
    if (*variant_of(entry))
        g_ptr_array_find_with_equal_func(names, variant_of(entry), names_equal, &index);
    return (struct style){colours[index % PALETTE_SIZE], 1,
                          markers[(index + index / PALETTE_SIZE) % PALETTE_SIZE]};
}

struct style other_style(guint index) {
    /* Paul Tol's muted colours, dark and light in turn. */
    static const char *const colours[PALETTE_SIZE] = {"#332288", "#CC6677", "#117733", "#88CCEE",
                                                      "#882255", "#999933", "#AA4499", "#44AA99"};
    return (struct style){colours[index % PALETTE_SIZE], 1, markers[index % PALETTE_SIZE]};
}

struct charts *charts_create(const struct study *study) {
    struct charts *charts = g_new(struct charts, 1);
    *charts = (struct charts){
        .all = g_ptr_array_new_with_free_func((GDestroyNotify)chart_destroy),
        .names = g_hash_table_new(g_str_hash, g_str_equal),
        .variants =
            g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref),
    };
    guint shown = MIN(study->sections->len, MOST_SECTIONS);
    for (guint s = 0; s < shown; s++)
        order_variants(charts, study->sections->pdata[s], true);
    for (guint s = 0; s < shown; s++)
        order_variants(charts, study->sections->pdata[s], false);
    return charts;
}

void charts_destroy(struct charts *charts) {
    if (!charts)
        return;
    g_hash_table_unref(charts->names);
    g_hash_table_unref(charts->variants);
    g_ptr_array_unref(charts->all);
    g_free(charts->trouble);
    g_free(charts);
}

struct chart *charts_add(struct charts *charts, const struct section *section, const char *subject,
                         const char *script, const char *title) {
    g_autofree char *name = g_strdup_printf("%s-%s", section->slug, subject);
    for (unsigned copy = 2; g_hash_table_contains(charts->names, name); copy++) {
        g_free(name);
        name = g_strdup_printf("%s-%s-%u", section->slug, subject, copy);
    }
    g_autofree char *heading = g_strdup_printf("%s: %s", section->title, title);
    struct chart *chart = chart_create(name, script, heading);
    g_hash_table_add(charts->names, chart->name);
    g_ptr_array_add(charts->all, chart);
    chart->section = section;
    return chart;
}
