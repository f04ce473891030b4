/* Which charts a section gets, by what it varied and what was measured. */
#include "analysis/charts/choose.h"

#include "analysis/axes.h"
#include "analysis/charts/kinds.h"
#include "analysis/charts/outputs.h"
#include "analysis/models.h"
#include "analysis/speedup.h"

#include <math.h>

enum { MOST_AXES = 3, MOST_METRICS = 16, CURVE_POINTS = 48 };

static struct estimate exactly(double value) {
    return (struct estimate){value, NAN, NAN};
}

static struct estimate per_second(double amount, struct estimate time) {
    return (struct estimate){amount / time.median, amount / time.high, amount / time.low};
}

static struct estimate time_of(const struct entry *entry, G_GNUC_UNUSED const char *fact) {
    return entry->time;
}

static struct estimate rate_of(const struct entry *entry, G_GNUC_UNUSED const char *fact) {
    return per_second(entry->work > 0 ? entry->work : NAN, entry->time);
}

static struct estimate speedup_of(const struct entry *entry, G_GNUC_UNUSED const char *fact) {
    return entry->speedup;
}

static struct estimate efficiency_of(const struct entry *entry, G_GNUC_UNUSED const char *fact) {
    return entry->efficiency;
}

static struct estimate fraction_of(const struct entry *entry, G_GNUC_UNUSED const char *fact) {
    return exactly(entry->serial_fraction);
}

static struct estimate bandwidth_of(const struct entry *entry, G_GNUC_UNUSED const char *fact) {
    bool comparable = !isnan(entry_bandwidth(entry) * entry_ceiling(entry));
    return per_second(comparable ? record_real(entry->facts, "bytes") : NAN, entry->time);
}

static struct estimate ceiling_share_of(const struct entry *entry, const char *fact) {
    struct estimate rate = bandwidth_of(entry, fact);
    double ceiling = entry_ceiling(entry);
    return (struct estimate){rate.median / ceiling, rate.low / ceiling, rate.high / ceiling};
}

static struct estimate fact_of(const struct entry *entry, const char *fact) {
    return exactly(record_real(entry->facts, fact));
}

static double ideal_speedup(const struct entry *entry, double cores) {
    return cores / entry->base->cores;
}

static double ideal_efficiency(G_GNUC_UNUSED const struct entry *entry,
                               G_GNUC_UNUSED double cores) {
    return 1;
}

static double ideal_time(const struct entry *entry, double cores) {
    return entry->base->time.median / (entry->section->weak ? 1 : ideal_speedup(entry, cores));
}

static void append_pair(GArray *coordinates, double x, double y) {
    g_array_append_vals(coordinates, (double[]){x, y}, 2);
}

static void fitted_speedup(const GPtrArray *series, G_GNUC_UNUSED const char *key,
                           GArray *coordinates) {
    const struct entry *first = entries_first(series), *last = entries_last(series);
    struct scaling_fit fit;
    if (!series_fit_scaling(series, &fit) || fit.poor)
        return;
    for (int i = 0; i <= CURVE_POINTS; i++) {
        double cores = first->cores * pow(last->cores / first->cores, (double)i / CURVE_POINTS);
        append_pair(coordinates, cores,
                    first->base->time.median / scaling_seconds(scaling_best(&fit), cores));
    }
}

static void ceilings(const GPtrArray *series, const char *key, GArray *coordinates) {
    for (guint i = 0; i < series->len; i++) {
        const struct entry *entry = series->pdata[i];
        append_pair(coordinates, record_real(entry->values, key), entry_ceiling(entry));
    }
}

static const struct quantity seconds = {
    .subject = "time",
    .name = "time",
    .label = "median time",
    .notation = NOTATION_SECONDS,
    .may_be_log = true,
    .of = time_of,
    .ideal = ideal_time,
};

static const struct quantity efficiency = {
    .subject = "efficiency",
    .name = "efficiency",
    .label = "efficiency",
    .notation = NOTATION_PERCENT,
    .one_scale = true,
    .of = efficiency_of,
    .ideal = ideal_efficiency,
};

static const struct quantity serial_fraction = {
    .subject = "serial_fraction",
    .name = "serial fraction",
    .label = "serial fraction",
    .remark = "This is Karp and Flatt's measure: level if a serial part limits the speed-up, "
              "rising if overhead does.",
    .notation = NOTATION_PERCENT,
    .of = fraction_of,
};

static const struct quantity bandwidth = {
    .subject = "bandwidth",
    .name = "bandwidth",
    .label = "bandwidth (bytes/s)",
    .remark = "The rate is that of the bytes that the kernel declares; the ceiling is what "
              "likwid-bench reached on the same working set.",
    .may_be_log = true,
    .of = bandwidth_of,
    .companion = ceilings,
    .companion_name = "ceiling",
};

static const struct quantity ceiling_share = {
    .subject = "ceiling",
    .name = "share of the bandwidth ceiling",
    .label = "declared bytes/s as a share of the ceiling",
    .remark = "The ceiling is what likwid-bench reached on the same working set.",
    .notation = NOTATION_PERCENT,
    .of = ceiling_share_of,
};

/* The numeric keys that get an x axis, the most telling first. */
static GPtrArray *find_axes(const struct section *section) {
    GPtrArray *axes = g_ptr_array_new(), *lesser = g_ptr_array_new();
    for (guint k = 0; k < section->swept->len; k++) {
        char *name = section->swept->pdata[k];
        size_t count = entries_count_numbers(section->timed, name);
        bool chief = g_str_equal(name, "size") || g_strcmp0(name, section->processors) == 0;
        bool shape =
            !chief && g_str_equal(name, "threads") && section_sweeps(section, section->processors);
        if (count < 2 || shape || g_str_equal(name, "label") || g_str_equal(name, "variant"))
            continue;
        if (chief || count > 2)
            g_ptr_array_add(count > 2 ? axes : lesser, name);
    }
    /* Two sizes make a poor chart beside a better one, but two core counts are all a laptop has. */
    if (axes->len)
        keys_remove(lesser, "size");
    g_ptr_array_extend_and_steal(axes, lesser);
    g_ptr_array_set_size(axes, (int)MIN(axes->len, MOST_AXES));
    return axes;
}

/* Against a key, or as bars if there is none. */
static void plot(struct gallery *gallery, const struct section *section,
                 const struct quantity *quantity, const char *key) {
    if (key)
        chart_lines(gallery, section, quantity, key);
    else
        chart_bars(gallery, section, quantity);
}

static void plot_scaling(struct gallery *gallery, const struct section *section, const char *key) {
    bool by_cores = key && g_strcmp0(key, section->processors) == 0;
    const char *name = section->weak ? "scaled speed-up" : "speed-up";
    struct quantity speedup = {.subject = "speedup",
                               .name = name,
                               .label = name,
                               .may_be_log = true,
                               .one_scale = true,
                               .of = speedup_of,
                               .ideal = ideal_speedup};
    if (by_cores && !section->weak) {
        speedup.companion = fitted_speedup;
        speedup.companion_name = "fitted";
    }
    plot(gallery, section, &speedup, key);
    if (!by_cores)
        return;
    chart_lines(gallery, section, &efficiency, key);
    if (entries_count_numbers(section->timed, key) > 3)
        chart_lines(gallery, section, &serial_fraction, key);
}

static bool is_level(const struct quantity *quantity, const struct section *section) {
    struct axis range = axis_create(quantity->notation);
    for (guint i = 0; i < section->timed->len; i++)
        axis_include(&range, quantity->of(section->timed->pdata[i], quantity->fact).median);
    return range.least >= range.most;
}

static void plot_metrics(struct gallery *gallery, const struct section *section, const char *axis) {
    for (guint k = 0, count = 0; k < section->keys->len && count < MOST_METRICS; k++) {
        const struct key *key = section->keys->pdata[k];
        if (key->role != ROLE_METRIC || !key->charted)
            continue;
        const char *name = key_short_name(key->name);
        g_autofree char *subject = name_to_slug(key->name);
        g_autofree char *label =
            *key->unit ? g_strdup_printf("%s (%s)", name, key->unit) : g_strdup(name);
        struct quantity metric = {.subject = subject,
                                  .name = name,
                                  .label = label,
                                  .may_be_log = true,
                                  .of = fact_of,
                                  .fact = key->name};
        if (is_level(&metric, section) && !g_str_has_prefix(key->name, "counter."))
            continue;
        plot(gallery, section, &metric, axis);
        count++;
    }
}

static void plot_timings(struct gallery *gallery, const struct section *section) {
    g_autoptr(GPtrArray) axes = find_axes(section);
    const char *chief = axes->len ? axes->pdata[0] : NULL;
    bool by_cores = section->processors &&
                    g_ptr_array_find_with_equal_func(axes, section->processors, g_str_equal, NULL);

    if (!chief)
        chart_bars(gallery, section, &seconds);
    for (guint i = 0; i < axes->len; i++)
        chart_lines(gallery, section, &seconds, axes->pdata[i]);
    if (section_has_speedups(section))
        plot_scaling(gallery, section, by_cores ? section->processors : chief);

    /* Where the work is the same all along the axis, the rate has the shape of the speed-up. That
     * compares variants only if they share a serial base. */
    bool own_bases = by_cores && entries_last(section->timed)->base_kind == BASE_FEWEST_CORES;
    if (chief &&
        (section->weak || own_bases || section_key(section, chief)->role == ROLE_PROBLEM)) {
        g_autofree char *label =
            g_strdup_printf("%s/s", section->work_unit ? section->work_unit : "work");
        struct quantity rate = {
            .subject = "rate", .name = "rate", .label = label, .may_be_log = true, .of = rate_of};
        chart_lines(gallery, section, &rate, chief);
    }
    chart_heat_map(gallery, section);
    chart_phases(gallery, section);
    plot(gallery, section, chief ? &bandwidth : &ceiling_share, chief);
    plot_metrics(gallery, section, chief);
}

void choose_charts(struct gallery *gallery, const struct section *section) {
    /* A lone point with pictures was run for them, and one bar would add nothing. */
    g_autoptr(GPtrArray) pictured = outputs_find(section, "snapshot-");
    if (section->entries->len > 1 || !pictured->len)
        plot_timings(gallery, section);
    chart_census(gallery, section);
    chart_pictures(gallery, section);
}

GPtrArray *quantity_entries(const struct quantity *quantity, const struct section *section) {
    GPtrArray *known = g_ptr_array_new();
    for (guint i = 0; i < section->timed->len; i++)
        if (fabs(quantity->of(section->timed->pdata[i], quantity->fact).median) < 1e100)
            g_ptr_array_add(known, section->timed->pdata[i]);
    return known;
}
