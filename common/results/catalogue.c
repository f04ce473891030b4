/* catalogue.csv, whose rows start with their kind: every point and its request, then each
 * experiment with its columns, metrics and members, then an end that shows the file to be whole. */
#include "common/results/catalogue.h"

#include <string.h>

#include "common/csv.h"
#include "common/error.h"
#include "common/text.h"

#define FILE_NAME "catalogue.csv"

static void add_point(GString *out, const struct point *point) {
    csv_add(out, "point");
    csv_add(out, point->id);
    csv_add(out, point->problem);
    csv_add_keys(out, &point->keys);
    csv_end_row(out);
    csv_add(out, "request");
    csv_add_record(out, point->request);
    csv_end_row(out);
}

static void add_metric(GString *out, const struct metric *metric) {
    const char *const fields[] = {"metric",
                                  metric->name,
                                  metric->unit,
                                  metric->label,
                                  metric->stack,
                                  metric->bounds,
                                  metric->formula,
                                  better_name(metric->better),
                                  metric->charted ? "charted" : ""};
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        csv_add(out, fields[i]);
    csv_end_row(out);
}

static void add_experiment(GString *out, const struct experiment *experiment) {
    csv_add(out, "experiment");
    csv_add(out, experiment->name);
    csv_add(out, experiment->workload);
    csv_add(out, experiment_metric(experiment, METRIC_WORK)->unit);
    csv_end_row(out);
    for (guint i = 0; i < experiment->columns->len; i++) {
        const struct column *column = experiment->columns->pdata[i];
        csv_add(out, "column");
        csv_add(out, column->name);
        csv_add(out, role_name(column->role));
        csv_add(out, column->unit);
        csv_add(out, column->grows ? "grows" : "");
        csv_end_row(out);
    }
    for (guint i = 0; i < experiment->metrics->len; i++)
        add_metric(out, &g_array_index(experiment->metrics, struct metric, i));
    csv_add(out, "members");
    for (guint i = 0; i < experiment->points->len; i++) {
        const struct point *point = experiment->points->pdata[i];
        csv_add(out, point->id);
    }
    csv_end_row(out);
}

bool catalogue_write(const struct results *results, GError **error) {
    g_autoptr(GString) out = g_string_new(NULL);
    for (guint i = 0; i < results->points->len; i++)
        add_point(out, results->points->pdata[i]);
    for (guint i = 0; i < results->experiments->len; i++)
        add_experiment(out, results->experiments->pdata[i]);
    g_string_append(out, "end\n");
    g_autofree char *path = g_build_filename(results->folder, FILE_NAME, NULL);
    return text_write_file(path, out->str, out->len, error);
}

static gpointer last_of(const GPtrArray *array) {
    return array->len ? array->pdata[array->len - 1] : NULL;
}

static bool read_point(struct results *results, const struct csv_row *row) {
    /* Ids become file names, so nothing but hex digits may pass. */
    if (row->count < 3 || strspn(row->fields[1], "0123456789abcdef") != POINT_ID_SIZE - 1)
        return false;
    struct point *point = point_create(NULL);
    g_strlcpy(point->id, row->fields[1], sizeof point->id);
    g_strlcpy(point->problem, row->fields[2], sizeof point->problem);
    g_autoptr(Record) values = csv_row_record(row, 3);
    keys_merge(&point->keys, values);
    if (!point->keys.sweep_dir)
        point->keys.sweep_dir = g_intern_string(record_get(values, KEY_FORMAT_1_FOLDER));
    results_add_point(results, point);
    return true;
}

static bool read_request(struct point *point, const struct csv_row *row) {
    if (point) {
        record_destroy(point->request);
        point->request = csv_row_record(row, 1);
    }
    return point;
}

/* In format 1 a metric is a column too, with a sixth field that says whether it is charted. */
static bool read_column(struct experiment *experiment, const struct csv_row *row) {
    enum role role = ROLE_PROBLEM;
    const char *const *field = row->fields;
    if (!experiment || row->count < 5 || !role_from_name(field[2], &role))
        return false;
    if (role == ROLE_METRIC)
        experiment_set_metric(experiment, (struct metric){field[1], field[3],
                                                          .charted = row->count > 5 && *field[5]});
    else
        experiment_set_column(experiment, field[1], role, field[3])->grows = *field[4];
    return true;
}

static bool read_metric(struct experiment *experiment, const struct csv_row *row) {
    enum better better = BETTER_UNJUDGED;
    const char *const *field = row->fields;
    if (!experiment || row->count < 9 || !better_from_name(field[7], &better))
        return false;
    experiment_set_metric(experiment, (struct metric){field[1], field[2], field[3], field[4],
                                                      field[5], field[6], better, *field[8]});
    return true;
}

static bool read_members(struct results *results, const struct csv_row *row) {
    struct experiment *experiment = last_of(results->experiments);
    for (size_t i = 1; experiment && i < row->count; i++) {
        struct point *point = g_hash_table_lookup(results->by_id, row->fields[i]);
        if (!point)
            return false;
        g_ptr_array_add(experiment->points, point);
        if (!point->experiment)
            point->experiment = experiment;
    }
    return experiment;
}

static bool read_row(struct results *results, const struct csv_row *row) {
    const char *kind = row->fields[0];
    if (strcmp(kind, "point") == 0)
        return read_point(results, row);
    if (strcmp(kind, "request") == 0)
        return read_request(last_of(results->points), row);
    if (strcmp(kind, "column") == 0)
        return read_column(last_of(results->experiments), row);
    if (strcmp(kind, "metric") == 0)
        return read_metric(last_of(results->experiments), row);
    if (strcmp(kind, "members") == 0)
        return read_members(results, row);
    if (strcmp(kind, "experiment") != 0 || row->count < 4)
        return false;
    g_ptr_array_add(results->experiments,
                    experiment_create(row->fields[1], row->fields[2], row->fields[3]));
    return true;
}

static bool every_point_has_an_experiment(const struct results *results) {
    for (guint i = 0; i < results->points->len; i++) {
        const struct point *point = results->points->pdata[i];
        if (!point->experiment)
            return false;
    }
    return true;
}

bool catalogue_read(struct results *results, GError **error) {
    g_autofree char *path = g_build_filename(results->folder, FILE_NAME, NULL);
    g_autofree char *text = NULL;
    gsize length = 0;
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    if (!g_file_get_contents(path, &text, &length, error))
        return false;
    g_autoptr(CsvReader) reader = csv_reader_create(path, text, length, ',');
    struct csv_row row = {.line = 1};
    while (csv_read(reader, &row, NULL)) {
        if (strcmp(row.fields[0], "end") == 0 && every_point_has_an_experiment(results))
            return true;
        if (!read_row(results, &row))
            break;
    }
    return bad_input(error,
                     "%s:%zu: this file is damaged; remove it and run the sweep again, which "
                     "finds the stored launches",
                     path, row.line);
}
