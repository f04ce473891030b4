/* The rule on time series: what each curve does under each setting, over the seeds. */
#include "common/statistics/behaviour.h"

#include "analysis/findings/rules.h"
#include "analysis/study/axes.h"
#include "analysis/study/outputs.h"
#include "common/format.h"
#include "common/text.h"

#include <math.h>
#include <stddef.h>

enum { MOST_CURVES = 4, MOST_SETTINGS = 64, FEWEST_SEEDS = 3 };

/* Figures that are within this share of each other are the same to a reader. */
static const double SAME_FIGURE = 0.02;

/* The runs that differ only in their seed. */
struct setting {
    char *name;
    GArray *runs[MOST_CURVES]; /* struct behaviour */
};

/* Over the runs that have a figure. */
struct spread {
    guint count;
    double median, least, most;
};

#define SPREAD(runs, member) spread_of(runs, offsetof(struct behaviour, member))

static struct spread spread_of(const GArray *runs, size_t offset) {
    g_autofree double *values = g_new(double, runs->len);
    guint count = 0;
    for (guint i = 0; i < runs->len; i++) {
        memcpy(&values[count], (const char *)&g_array_index(runs, struct behaviour, i) + offset,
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

static void append_spread(GString *text, struct spread spread) {
    const struct number_text least = figure_text(spread.least), most = figure_text(spread.most);
    g_string_append_printf(text, " %s", figure_text(spread.median).text);
    if (!g_str_equal(least.text, most.text))
        g_string_append_printf(text, " (%s to %s)", least.text, most.text);
}

static void append_share(GString *text, guint count, guint runs) {
    if (count < runs)
        g_string_append_printf(text, " in %u of %u runs", count, runs);
}

static char *curve_name(const GArray *runs, const char *column) {
    const struct spread last = SPREAD(runs, last), peak = SPREAD(runs, peak);
    const bool whole = fmod(last.most, 1) == 0 && !(fmod(peak.most, 1) > 0);
    return g_strconcat(whole ? "the count of " : "", column, NULL);
}

static char *curve_text(const GArray *runs, const char *curve, const char *axis) {
    const struct spread peak = SPREAD(runs, peak), death = SPREAD(runs, dies_at),
                        level = SPREAD(runs, level), peaks = SPREAD(runs, peaks);
    GString *text = g_string_new(NULL);
    g_string_append(text, curve);
    if (peaks.least > 2)
        g_string_append_printf(text, " rises and falls %s times,", figure_text(peaks.median).text);
    if (2 * peak.count > runs->len) {
        append_spread(g_string_append(text, " peaks at"), peak);
        g_string_append_printf(text, " near %s %s", axis,
                               figure_text(SPREAD(runs, peak_at).median).text);
        append_share(text, peak.count, runs->len);
        g_string_append(text, " and");
    }
    if (death.count) {
        g_string_append_printf(text, " dies out at %s", axis);
        append_spread(text, death);
        append_share(text, death.count, runs->len);
    } else if (2 * level.count > runs->len) {
        append_spread(g_string_append(text, " settles at"), level);
        g_string_append_printf(text, " from %s %s", axis,
                               figure_text(SPREAD(runs, settles_at).median).text);
        append_share(text, level.count, runs->len);
    } else {
        append_spread(g_string_append(text, " ends at"), SPREAD(runs, last));
        if (SPREAD(runs, last).most != 0)
            g_string_append(text, " without settling");
    }
    return g_string_free(text, false);
}

static void setting_clear(struct setting *setting) {
    g_free(setting->name);
    for (size_t c = 0; c < MOST_CURVES; c++)
        g_array_unref(setting->runs[c]);
}

static const struct setting *setting_at(const GArray *settings, guint index) {
    return &g_array_index(settings, struct setting, index);
}

/* The first series that can be read gives the names; any with other columns is passed over. */
static void add_run(struct setting *setting, const struct entry *entry, const char *file,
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
            g_array_append_val(setting->runs[c], behaviour);
        }
    }
    time_series_destroy(series);
}

static GArray *read_settings(const struct section *section, const char *file, GStrv *names) {
    g_autoptr(GPtrArray) keys = g_ptr_array_new(), entries = outputs_find(section, file);
    for (guint k = 0; k < section->experiment->columns->len; k++) {
        const struct column *key = section->experiment->columns->pdata[k];
        if (key->role == ROLE_PROBLEM && section_varies(section, key) &&
            !strstr(key->name, "seed") &&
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
            setting.runs[c] = g_array_new(false, false, sizeof(struct behaviour));
        for (guint i = 0; i < group->len; i++)
            add_run(&setting, group->pdata[i], file, names);
        if (setting.runs[0]->len)
            g_array_append_val(settings, setting);
        else
            setting_clear(&setting);
    }
    return settings;
}

/* Between the two settings that lie furthest apart, of those in which each of several seeds has
 * the figure. They differ if the gap between the seeds' ranges is over half the wider one. */
static void append_movement(GPtrArray *parts, const GArray *settings, size_t curve, size_t offset,
                            const char *what) {
    const struct setting *ends[2] = {NULL};
    struct spread spreads[2] = {{0}};
    guint compared = 0;
    for (guint s = 0; s < settings->len; s++) {
        const GArray *runs = setting_at(settings, s)->runs[curve];
        const struct spread spread = spread_of(runs, offset);
        if (spread.count < MAX(runs->len, FEWEST_SEEDS))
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
    if (spreads[1].most - spreads[0].least <= SAME_FIGURE * fabs(spreads[1].most))
        text_note(parts, "%s, %s %s, or very near it.", scope, what, high.text);
    else if (spreads[1].least - spreads[0].most > width / 2)
        text_note(parts, "%s, %s %s (%s) to %s (%s).", scope, what, low.text, ends[0]->name,
                  high.text, ends[1]->name);
    else
        text_note(parts, "%s, %s %s to %s, a difference that the seeds alone could make.", scope,
                  what, low.text, high.text);
}

static void state_movements(struct inquiry *inquiry, const GArray *settings, GStrv names,
                            const char *chart) {
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    for (size_t c = 0; names[c + 1] && c < MOST_CURVES; c++) {
        g_autofree char *name = curve_name(setting_at(settings, 0)->runs[c], names[c + 1]);
        g_autofree char *level = g_strdup_printf("%s settles at", name);
        g_autofree char *death = g_strdup_printf("%s dies out at %s", name, names[0]);
        append_movement(parts, settings, c, offsetof(struct behaviour, level), level);
        append_movement(parts, settings, c, offsetof(struct behaviour, dies_at), death);
    }
    g_ptr_array_add(parts, NULL);
    g_autofree char *list = g_strjoinv(" ", (char **)parts->pdata);
    if (*list)
        state(inquiry, (struct grounds){.chart = chart}, "%s", list);
}

static void state_setting(struct inquiry *inquiry, const struct setting *setting, GStrv names,
                          const char *chart) {
    const guint runs = setting->runs[0]->len;
    g_autoptr(GString) text = g_string_new(NULL);
    if (runs > 1)
        g_string_printf(text, "Over %u seeds (median and range)", runs);
    else
        g_string_assign(text, "In one run");
    if (*setting->name)
        g_string_append_printf(text, " with %s", setting->name);
    for (size_t c = 0; names[c + 1] && c < MOST_CURVES; c++) {
        g_autofree char *name = curve_name(setting->runs[c], names[c + 1]);
        g_autofree char *curve = curve_text(setting->runs[c], name, names[0]);
        g_string_append_printf(text, "%s %s", c ? ";" : ",", curve);
    }
    state(inquiry, (struct grounds){.chart = chart}, "%s.", text->str);
}

void find_behaviour(struct inquiry *inquiry) {
    g_autoptr(GPtrArray) files = outputs_series_files(inquiry->section);
    for (guint f = 0; f < MIN(files->len, MOST_STATEMENTS); f++) {
        const char *file = files->pdata[f];
        g_auto(GStrv) names = NULL;
        g_autoptr(GArray) settings = read_settings(inquiry->section, file, &names);
        g_autofree char *chart = g_strndup(file, strlen(file) - strlen(".csv"));
        if (!names)
            continue;
        state_movements(inquiry, settings, names, chart);
        for (guint s = 0; s < MIN(settings->len, MOST_STATEMENTS); s++)
            state_setting(inquiry, setting_at(settings, s), names, chart);
    }
}
