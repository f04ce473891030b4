/* A section of a sweep file. */
#include "common/model/experiment.h"

#include "common/model/metric.h"

#include <string.h>

static void column_destroy(struct column *column) {
    g_free(column->name);
    g_free(column->unit);
    g_free(column);
}

struct experiment *experiment_create(const char *name, const char *workload,
                                     const char *work_unit) {
    struct experiment *experiment = g_new(struct experiment, 1);
    *experiment = (struct experiment){
        .name = g_strdup(name),
        .workload = g_strdup(workload),
        .columns = g_ptr_array_new_with_free_func((GDestroyNotify)column_destroy),
        .metrics = g_array_new(false, false, sizeof(struct metric)),
        .points = g_ptr_array_new(),
        .printed = record_create(),
    };
    experiment_set_metric(experiment, (struct metric){METRIC_TIME, "s", .label = "time",
                                                      .better = BETTER_LOWER, .charted = true});
    experiment_set_metric(experiment, (struct metric){METRIC_WORK, work_unit, .charted = false});
    return experiment;
}

void experiment_destroy(struct experiment *experiment) {
    if (!experiment)
        return;
    g_free(experiment->name);
    g_free(experiment->workload);
    g_ptr_array_unref(experiment->columns);
    g_array_unref(experiment->metrics);
    g_ptr_array_unref(experiment->points);
    record_destroy(experiment->printed);
    g_free(experiment);
}

static struct column *find_column(const struct experiment *experiment, const char *name) {
    for (guint i = 0; i < experiment->columns->len; i++) {
        struct column *column = experiment->columns->pdata[i];
        if (column->name[0] == name[0] && strcmp(column->name, name) == 0)
            return column;
    }
    return NULL;
}

struct column *experiment_set_column(struct experiment *experiment, const char *name,
                                     enum role role, const char *unit) {
    struct column *column = find_column(experiment, name);
    if (!column) {
        column = g_new0(struct column, 1);
        column->name = g_strdup(name);
        g_ptr_array_add(experiment->columns, column);
    }
    char *copy = g_strdup(unit ? unit : ""); /* first, as `unit` may be the column's own */
    g_free(column->unit);
    column->unit = copy;
    column->role = role;
    return column;
}

const struct column *experiment_column(const struct experiment *experiment, const char *name) {
    return find_column(experiment, name);
}

static struct metric *find_metric(const struct experiment *experiment, const char *name) {
    for (guint i = 0; i < experiment->metrics->len; i++) {
        struct metric *metric = &g_array_index(experiment->metrics, struct metric, i);
        if (metric->name == name || strcmp(metric->name, name) == 0)
            return metric;
    }
    return NULL;
}

void experiment_set_metric(struct experiment *experiment, struct metric metric) {
    metric = metric_interned(metric);
    struct metric *known = find_metric(experiment, metric.name);
    if (known)
        *known = metric;
    else
        g_array_append_val(experiment->metrics, metric);
}

const struct metric *experiment_metric(const struct experiment *experiment, const char *name) {
    return find_metric(experiment, name);
}

void experiment_meet_metric(struct experiment *experiment, const char *name) {
    if (find_metric(experiment, name))
        return;
    const struct option_spec *standard = options_find(standard_metrics, name);
    experiment_set_metric(experiment, standard ? metric_of_spec(standard)
                                               : (struct metric){name, .charted = true});
}
