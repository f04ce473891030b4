/* What a driver prints of its launch. */
#include "drivers/harness/output.h"

#include "common/keys.h"
#include "common/number.h"
#include "common/results/timings.h"
#include "common/statistics/sampling.h"

#include <math.h>

static void add_columns(struct experiment *experiment, const struct option_spec *table) {
    for (const struct option_spec *spec = table; spec->name; spec++)
        experiment_set_column(experiment, spec->name, spec->role, spec->unit ? spec->unit : "");
}

/* Takes the launch. */
static void print_csv(const struct description *description, const struct record *values,
                      struct launch *launch) {
    const char *workload = description_workload(description);
    const char *name = record_get(values, "experiment");
    struct experiment *experiment =
        experiment_create(name ? name : workload, workload, description_work_unit(description));
    add_columns(experiment, description_keys(description));
    add_columns(experiment, launch_keys);

    struct point *point = point_create(experiment);
    keys_merge(&point->keys, values);
    point->keys.workload = g_intern_string(workload);
    g_ptr_array_add(point->launches, launch);
    g_autoptr(GPtrArray) points = g_ptr_array_new();
    g_ptr_array_add(points, point);
    g_autoptr(GString) rows = timings_to_csv(points);
    point_destroy(point);
    experiment_destroy(experiment);
    fputs(rows->str, stdout);
}

static void print_row(const char *name, const char *value) {
    if (value)
        options_print_entry(name, value, stdout);
}

/* The keys that say most: these, and any that is not at its default. */
static void print_title(const struct description *description, const struct record *values) {
    static const char *const always[] = {"variant", "size", "steps", NULL};
    g_autoptr(GString) title = g_string_new(NULL);
    for (const struct option_spec *key = description_keys(description); key->name; key++) {
        const char *value = record_get(values, key->name);
        if (value && (g_strv_contains(always, key->name) || g_strcmp0(value, key->fallback) != 0))
            g_string_append_printf(title, "%s=%s ", key->name, value);
    }
    g_string_append_printf(title, "cores=%s", record_get(values, "cores"));
    printf("%s %s\n", description_workload(description), title->str);
}

static void print_time(const struct launch *launch, const char *work_unit) {
    const guint count = launch->repetitions->len;
    g_autofree double *seconds = g_new(double, count);
    g_autofree double *rates = g_new(double, count);
    for (guint i = 0; i < count; i++) {
        const struct repetition *each = &g_array_index(launch->repetitions, struct repetition, i);
        seconds[i] = each->seconds;
        rates[i] = each->work / each->seconds;
    }
    const struct number_text median = number_duration(sampling_median(seconds, count));
    g_autofree char *time =
        count == 1 ? g_strdup_printf("%s (one repetition)", median.text)
                   : g_strdup_printf("%s (median of %u repetitions, %s to %s)", median.text, count,
                                     number_duration(seconds[0]).text,
                                     number_duration(seconds[count - 1]).text);
    print_row("time", time);
    if (!isfinite(rates[0]))
        return;
    g_autofree char *rate = g_strdup_printf("%.3g %s%sa second", sampling_median(rates, count),
                                            work_unit, *work_unit ? " " : "");
    print_row("rate", rate);
}

static char *with_unit(const struct option_spec *metric, const char *text) {
    const char *unit = metric && metric->unit ? metric->unit : "";
    double value = NAN;
    if (!metric || metric->type == OPTION_TEXT || !number_parse_real(text, &value))
        return g_strdup(text);
    if (g_str_equal(unit, "s"))
        return g_strdup(number_duration(value).text);
    if (g_str_equal(unit, "B") || g_str_equal(unit, "B/s"))
        return g_strconcat(number_bytes(value).text, unit + 1, NULL);
    return metric->type == OPTION_COUNT ? g_strdup_printf("%s %s", text, unit)
                                        : g_strdup_printf("%.3g %s", value, unit);
}

/* A phase that never came, and workers that share nothing, are no news. */
static bool is_news(const struct option_spec *metric, const char *name, const char *value) {
    if (g_str_equal(name, "oversubscribed"))
        return g_str_equal(value, "yes");
    return !g_str_equal(name, "timer_resolution") &&
           !(metric && metric->stack && g_str_equal(value, "0"));
}

static void print_table(const struct description *description, const struct record *values,
                        const struct launch *launch) {
    print_title(description, values);
    print_time(launch, description_work_unit(description));
    print_row("checksum", launch->checksum);
    for (size_t i = 0; i < record_size(launch->notes); i++) {
        const char *name = record_name_at(launch->notes, i);
        const struct option_spec *metric = options_find(description_metrics(description), name);
        g_autofree char *value = with_unit(metric, record_value_at(launch->notes, i));
        if (is_news(metric, name, record_value_at(launch->notes, i)))
            print_row(name, g_strchomp(value));
    }
}

void output_print(const struct description *description, const struct record *values,
                  struct launch *launch, bool for_person) {
    if (for_person) {
        print_table(description, values, launch);
        launch_destroy(launch);
    } else {
        print_csv(description, values, launch);
    }
}
