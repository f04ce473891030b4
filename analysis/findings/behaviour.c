/* The rule on time series: what each curve does under each setting, over the seeds. */
#include "common/statistics/behaviour.h"

#include "analysis/findings/findings.h"
#include "analysis/study/axes.h"
#include "analysis/study/outputs.h"
#include "common/format.h"

#include <math.h>
#include <stddef.h>

enum { MOST_CURVES = 4, MOST_SETTINGS = 64, FEWEST_SEEDS = 3 };

/* Figures that are within this share of each other are the same to a reader. */
static const double SAME_FIGURE = 0.02;

/* The points that differ only in their seed. */
struct setting {
    char *name;
    GArray *seeds[MOST_CURVES]; /* struct behaviour */
};

/* Over the seeds that have a figure. */
struct spread {
    guint count;
    double median, least, most;
};

#define SPREAD(seeds, member) spread_of(seeds, offsetof(struct behaviour, member))

static struct spread spread_of(const GArray *seeds, size_t offset) {
    g_autofree double *values = g_new(double, seeds->len);
    guint count = 0;
    for (guint i = 0; i < seeds->len; i++) {
        memcpy(&values[count], (const char *)&g_array_index(seeds, struct behaviour, i) + offset,
               sizeof(double));
        count += isnan(values[count]) ? 0 : 1;
    }
    const double median = sampling_median(values, count);
    return (struct spread){count, median, count ? values[0] : NAN, count ? values[count - 1] : NAN};
}

static struct number_text figure_text(double value) {
    return fabs(value) >= 1 && (value == floor(value) || fabs(value) >= 100) ? format_whole(value)
           : value == 0                                                      ? number_count(0)
                                                                             : format_number(value);
}

/* Its interval is the range over the seeds. */
static struct cell spread_cell(struct spread spread) {
    return cell_estimate(CELL_REAL, (struct estimate){spread.median, spread.least, spread.most},
                         NULL);
}

static void say_spread(struct finder *finder, const char *curve, const char *name,
                       struct spread spread) {
    const struct number_text least = figure_text(spread.least), most = figure_text(spread.most);
    finding_say(finder, " %s", figure_text(spread.median).text);
    if (!g_str_equal(least.text, most.text))
        finding_say(finder, " (%s to %s)", least.text, most.text);
    finding_figure_of(finder, curve, name, spread_cell(spread));
}

static void say_share(struct finder *finder, guint count, guint seeds) {
    if (count < seeds)
        finding_say(finder, " in %u of %u runs", count, seeds);
}

static const char *curve_prefix(const GArray *seeds) {
    const struct spread last = SPREAD(seeds, last), peak = SPREAD(seeds, peak);
    const bool whole = fmod(last.most, 1) == 0 && !(fmod(peak.most, 1) > 0);
    return whole ? "the count of " : "";
}

static void say_curve(struct finder *finder, const GArray *seeds, const char *curve,
                      const char *axis) {
    const struct spread peak = SPREAD(seeds, peak), death = SPREAD(seeds, dies_at),
                        level = SPREAD(seeds, level), peaks = SPREAD(seeds, peaks);
    finding_say(finder, "%s%s", curve_prefix(seeds), curve);
    if (peaks.least > 2) {
        finding_say(finder, " rises and falls %s times,", figure_text(peaks.median).text);
        finding_figure_of(finder, curve, "peaks", spread_cell(peaks));
    }
    if (2 * peak.count > seeds->len) {
        finding_say(finder, " peaks at");
        say_spread(finder, curve, "peak", peak);
        finding_say(finder, " near %s %s", axis, figure_text(SPREAD(seeds, peak_at).median).text);
        finding_figure_of(finder, curve, "peak_at", spread_cell(SPREAD(seeds, peak_at)));
        say_share(finder, peak.count, seeds->len);
        finding_say(finder, " and");
    }
    if (death.count) {
        finding_say(finder, " dies out at %s", axis);
        say_spread(finder, curve, "dies_at", death);
        say_share(finder, death.count, seeds->len);
    } else if (2 * level.count > seeds->len) {
        finding_say(finder, " settles at");
        say_spread(finder, curve, "level", level);
        finding_say(finder, " from %s %s", axis,
                    figure_text(SPREAD(seeds, settles_at).median).text);
        finding_figure_of(finder, curve, "settles_at", spread_cell(SPREAD(seeds, settles_at)));
        say_share(finder, level.count, seeds->len);
    } else {
        finding_say(finder, " ends at");
        say_spread(finder, curve, "last", SPREAD(seeds, last));
        if (SPREAD(seeds, last).most != 0)
            finding_say(finder, " without settling");
    }
}

static void setting_clear(struct setting *setting) {
    g_free(setting->name);
    for (size_t c = 0; c < MOST_CURVES; c++)
        g_array_unref(setting->seeds[c]);
}

static const struct setting *setting_at(const GArray *settings, guint index) {
    return &g_array_index(settings, struct setting, index);
}

/* The first series that can be read gives the names; any with other columns is passed over. */
static void add_seed(struct setting *setting, const struct entry *entry, const char *file,
                     GStrv *names) {
    struct time_series *series = outputs_series(entry, file);
    if (series && !*names)
        *names = g_strdupv(series->names);
    if (series && g_strv_equal((const char *const *)*names, (const char *const *)series->names)) {
        const size_t columns = g_strv_length(*names);
        const double *numbers = doubles_of(series->numbers);
        for (size_t c = 0; c + 1 < columns && c < MOST_CURVES; c++) {
            const struct behaviour behaviour =
                behaviour_of(numbers, numbers + c + 1, columns, series->numbers->len / columns);
            g_array_append_val(setting->seeds[c], behaviour);
        }
    }
    time_series_destroy(series);
}

static GArray *read_settings(const struct section *section, const char *file, GStrv *names) {
    g_autoptr(GPtrArray) keys = g_ptr_array_new(), entries = outputs_find(section, file);
    for (guint k = 0; k < section->experiment->columns->len; k++) {
        const struct column *key = section->experiment->columns->pdata[k];
        if (key->role == ROLE_PROBLEM && section_varies(section, key) &&
            !strstr(key->name, SEED_KEY) &&
            (section_requests(section, key) || view_sweeps(section->points, key->name)))
            g_ptr_array_add(keys, key->name);
    }
    g_autoptr(GPtrArray) groups = entries_split(entries, keys);
    GArray *settings = g_array_new(false, false, sizeof(struct setting));
    g_array_set_clear_func(settings, (GDestroyNotify)setting_clear);
    for (guint g = 0; g < MIN(groups->len, MOST_SETTINGS); g++) {
        const GPtrArray *group = groups->pdata[g];
        struct setting setting = {.name = entry_name(entries_first(group), keys)};
        for (size_t c = 0; c < MOST_CURVES; c++)
            setting.seeds[c] = g_array_new(false, false, sizeof(struct behaviour));
        for (guint i = 0; i < group->len; i++)
            add_seed(&setting, group->pdata[i], file, names);
        if (setting.seeds[0]->len)
            g_array_append_val(settings, setting);
        else
            setting_clear(&setting);
    }
    return settings;
}

/* Between the two settings that lie furthest apart, of those in which each of several seeds has
 * the figure. They differ if the gap between the seeds' ranges is over half the wider one. */
static void add_movement(struct finder *finder, GPtrArray *parts, const GArray *settings,
                         size_t curve, size_t offset, const char *what, const char *figure) {
    const struct setting *ends[2] = {NULL};
    struct spread spreads[2] = {{0}};
    guint compared = 0;
    for (guint s = 0; s < settings->len; s++) {
        const GArray *seeds = setting_at(settings, s)->seeds[curve];
        const struct spread spread = spread_of(seeds, offset);
        if (spread.count < MAX(seeds->len, FEWEST_SEEDS))
            continue;
        for (int end = 0; end < 2; end++)
            if (!compared || (spread.median > spreads[end].median) == end) {
                ends[end] = setting_at(settings, s);
                spreads[end] = spread;
            }
        compared++;
    }
    if (compared < 2 || !ends[0] || !ends[1])
        return;
    const double width =
        fmax(spreads[0].most - spreads[0].least, spreads[1].most - spreads[1].least);
    const struct number_text low = figure_text(spreads[0].median),
                             high = figure_text(spreads[1].median);
    g_autofree char *scope = compared < settings->len ? g_strdup_printf("In %u of the %u settings",
                                                                        compared, settings->len)
                                                      : g_strdup("In every setting");
    for (int end = 0; end < 2; end++)
        finding_figure_of(finder, ends[end]->name, figure, spread_cell(spreads[end]));
    if (spreads[1].most - spreads[0].least <= SAME_FIGURE * fabs(spreads[1].most))
        text_note(parts, "%s, %s %s, or very near it.", scope, what, high.text);
    else if (spreads[1].least - spreads[0].most > width / 2)
        text_note(parts, "%s, %s %s (%s) to %s (%s).", scope, what, low.text, ends[0]->name,
                  high.text, ends[1]->name);
    else
        text_note(parts, "%s, %s %s to %s, a difference that the seeds alone could make.", scope,
                  what, low.text, high.text);
}

static void state_movements(struct finder *finder, const GArray *settings, GStrv names,
                            const char *chart) {
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    for (size_t c = 0; names[c + 1] && c < MOST_CURVES; c++) {
        const char *prefix = curve_prefix(setting_at(settings, 0)->seeds[c]), *curve = names[c + 1];
        g_autofree char *level = g_strdup_printf("%s%s settles at", prefix, curve);
        g_autofree char *death = g_strdup_printf("%s%s dies out at %s", prefix, curve, names[0]);
        add_movement(finder, parts, settings, c, offsetof(struct behaviour, level), level,
                     interned(g_strconcat(curve, ".level", NULL)));
        add_movement(finder, parts, settings, c, offsetof(struct behaviour, dies_at), death,
                     interned(g_strconcat(curve, ".dies_at", NULL)));
    }
    for (guint i = 0; i < parts->len; i++)
        finding_say(finder, "%s%s", i ? " " : "", (const char *)parts->pdata[i]);
    if (parts->len)
        finding_end(finder, (struct support){.chart = chart});
}

static void state_setting(struct finder *finder, const struct setting *setting, GStrv names,
                          const char *chart) {
    const guint count = setting->seeds[0]->len;
    if (count > 1)
        finding_say(finder, "Over %u seeds (median and range)", count);
    else
        finding_say(finder, "In one run");
    if (*setting->name)
        finding_say(finder, " with %s", setting->name);
    finding_figure_of(finder, setting->name, "seeds", cell_count(count));
    for (size_t c = 0; names[c + 1] && c < MOST_CURVES; c++) {
        finding_say(finder, "%s ", c ? ";" : ",");
        say_curve(finder, setting->seeds[c], names[c + 1], names[0]);
    }
    finding_say(finder, ".");
    finding_end(finder, (struct support){.chart = chart});
}

void find_behaviour(struct finder *finder) {
    g_autoptr(GPtrArray) files = outputs_series_files(finder->section);
    for (guint f = 0; f < MIN(files->len, MOST_FINDINGS_OF_RULE); f++) {
        const char *file = files->pdata[f];
        g_auto(GStrv) names = NULL;
        g_autoptr(GArray) settings = read_settings(finder->section, file, &names);
        g_autofree char *chart = g_strndup(file, strlen(file) - strlen(".csv"));
        if (!names)
            continue;
        state_movements(finder, settings, names, chart);
        for (guint s = 0; s < MIN(settings->len, MOST_FINDINGS_OF_RULE); s++)
            state_setting(finder, setting_at(settings, s), names, chart);
    }
}
