/* A results folder, read whole. */
#include "common/results/results.h"

#include "common/csv.h"
#include "common/error.h"
#include "common/model/checksums.h"
#include "common/model/derive.h"
#include "common/model/search.h"
#include "common/number.h"
#include "common/reading/rules.h"
#include "common/results/journal.h"
#include "common/results/rereading.h"
#include "common/text.h"

#include <string.h>

struct results *results_create(const char *folder) {
    struct results *results = g_new(struct results, 1);
    *results = (struct results){
        .folder = g_strdup(folder),
        .experiments = g_ptr_array_new_with_free_func((GDestroyNotify)experiment_destroy),
        .points = g_ptr_array_new_with_free_func((GDestroyNotify)point_destroy),
        .by_id = g_hash_table_new(g_str_hash, g_str_equal),
        .runs = g_ptr_array_new_with_free_func(g_free),
    };
    return results;
}

static void forget_readings(struct results *results) {
    if (results->unsaved_readings)
        g_string_free(g_steal_pointer(&results->unsaved_readings), true);
}

void results_destroy(struct results *results) {
    if (!results)
        return;
    g_free(results->folder);
    g_hash_table_unref(results->by_id);
    g_ptr_array_unref(results->points);
    g_ptr_array_unref(results->experiments);
    g_ptr_array_unref(results->runs);
    forget_readings(results);
    g_free(results);
}

void results_add_point(struct results *results, struct point *point) {
    point->slot = results->points->len;
    g_ptr_array_add(results->points, point);
    g_hash_table_insert(results->by_id, point->id, point);
    if (point->experiment)
        g_ptr_array_add(point->experiment->points, point);
}

uint32_t results_next_round(const struct point *point) {
    for (guint i = point->launches->len; i-- > 0;) {
        const struct launch *launch = point->launches->pdata[i];
        if (point_counts_launch(point, launch))
            return launch->round + 1;
    }
    return 1;
}

/* ---- catalogue.csv ----
 * Its rows start with their kind: every point and its request, then each experiment with its
 * columns, metrics and members, then an end that shows the file to be whole. */

#define CATALOGUE_FILE "catalogue.csv"

static void add_point(GString *out, const struct point *point) {
    csv_add(out, "point");
    csv_add(out, point->id);
    csv_add(out, point->problem);
    csv_add_keys(out, &point->keys);
    csv_end_row(out);
    csv_add(out, "request");
    csv_add_record(out, point->request);
    csv_end_row(out);
    for (const GSList *attempt = point->accepted; attempt; attempt = attempt->next)
        g_string_append_printf(out, "accepted,%u\n", GPOINTER_TO_UINT(attempt->data));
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

GString *catalogue_text(const struct results *results) {
    GString *out = g_string_new(NULL);
    for (guint i = 0; i < results->points->len; i++)
        add_point(out, results->points->pdata[i]);
    for (guint i = 0; i < results->experiments->len; i++)
        add_experiment(out, results->experiments->pdata[i]);
    return g_string_append(out, "end\n");
}

bool catalogue_write(const struct results *results, GError **error) {
    g_autoptr(GString) text = catalogue_text(results);
    g_autofree char *path = g_build_filename(results->folder, CATALOGUE_FILE, NULL);
    return text_write_file(path, text->str, text->len, error);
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

static bool read_accepted(struct point *point, const struct csv_row *row) {
    uint64_t attempt = 0;
    if (!point || row->count != 2 || !number_parse_count(row->fields[1], &attempt))
        return false;
    point_accept(point, (uint32_t)attempt);
    return true;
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
    if (strcmp(kind, "accepted") == 0)
        return read_accepted(last_of(results->points), row);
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
    g_autofree char *path = g_build_filename(results->folder, CATALOGUE_FILE, NULL);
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

/* ---- The format, and the launches ---- */

#define FORMAT_FILE "format"
#define FORMAT_PREFIX "shoal results "

bool results_exist(const char *folder) {
    g_autofree char *path = g_build_filename(folder, FORMAT_FILE, NULL);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

static char *format_line(void) {
    return g_strdup_printf(FORMAT_PREFIX "%d\n", RESULTS_FORMAT);
}

bool results_is_marked(const char *folder) {
    g_autofree char *path = g_build_filename(folder, FORMAT_FILE, NULL), *line = format_line();
    g_autofree char *stored = text_read_file(path, 1024, NULL);
    return g_strcmp0(stored, line) == 0;
}

bool results_mark(const char *folder, GError **error) {
    g_autofree char *path = g_build_filename(folder, FORMAT_FILE, NULL), *line = format_line();
    return results_is_marked(folder) || text_write_file(path, line, strlen(line), error);
}

bool results_check_format(const char *folder, GError **error) {
    if (!results_exist(folder))
        return bad_input(error, "%s: %s", folder,
                         g_file_test(folder, G_FILE_TEST_EXISTS)
                             ? "this is no results folder of Shoal's"
                             : "no such folder");
    g_autofree char *path = g_build_filename(folder, FORMAT_FILE, NULL);
    g_autofree char *text = text_read_file(path, 1024, error);
    guint64 format = 0;
    if (!text)
        return false;
    if (!g_str_has_prefix(g_strstrip(text), FORMAT_PREFIX) ||
        !g_ascii_string_to_unsigned(text + strlen(FORMAT_PREFIX), 10, 1, G_MAXUINT64, &format,
                                    NULL))
        return bad_input(error, "%s:1: expected \"" FORMAT_PREFIX "%d\"", path, RESULTS_FORMAT);
    return format <= RESULTS_FORMAT ||
           bad_input(error,
                     "%s is in the format \"%s\", and this Shoal reads up to %d; use a newer one",
                     folder, text, RESULTS_FORMAT);
}

static gint by_attempt(gconstpointer left, gconstpointer right) {
    const struct launch *a = *(const struct launch *const *)left,
                        *b = *(const struct launch *const *)right;
    return (a->attempt > b->attempt) - (a->attempt < b->attempt);
}

/* An imported log may have grown, and been imported again. */
static void drop_replaced(GPtrArray *launches) {
    for (guint i = launches->len; i-- > 0;) {
        const char *replaced = ((const struct launch *)launches->pdata[i])->replaces;
        for (guint j = i; replaced && j-- > 0;)
            if (((const struct launch *)launches->pdata[j])->source_digest == replaced) {
                g_ptr_array_remove_index(launches, j);
                break;
            }
    }
}

/* Attempts order the launches of several journals, since the nodes' clocks may disagree. */
static void put_in_order(const struct point *point) {
    g_ptr_array_sort(point->launches, by_attempt);
    drop_replaced(point->launches);
    rules_sift_older(&point->keys, point->launches);
    for (guint i = 0; i < point->launches->len; i++)
        derive_note_printed(point->experiment, &point->keys, point->launches->pdata[i]);
}

/* Journals that were written apart, in two copies of a folder, may have given out one round twice.
 */
static void take_in_order(struct point *point) {
    gsize count = 0;
    g_autofree gpointer *launches = g_ptr_array_steal(point->launches, &count);
    for (gsize i = 0; i < count; i++) {
        struct launch *launch = launches[i];
        if (launch->kind == LAUNCH_ROUND)
            launch->round = MAX(launch->round, results_next_round(point));
        point_add_launch(point, launch);
    }
}

bool results_read_launches(struct results *results, GError **error) {
    g_ptr_array_set_size(results->runs, 0);
    for (guint i = 0; i < results->points->len; i++)
        point_clear_launches(results->points->pdata[i]);
    g_autofree char *folder = g_build_filename(results->folder, RESULTS_JOURNALS, NULL);
    forget_readings(results);
    if (!journals_read(folder, results->by_id, results->runs, error) ||
        !rereading_run(results->folder, results->points, results->by_id, &results->unsaved_readings,
                       error))
        return false;
    for (guint i = 0; i < results->points->len; i++)
        put_in_order(results->points->pdata[i]);
    for (guint i = 0; i < results->points->len; i++)
        take_in_order(results->points->pdata[i]);
    points_verify(results->points);
    searches_judge(results->points);
    return true;
}

struct results *results_load(const char *folder, GError **error) {
    g_autoptr(Results) results = results_create(folder);
    return results_check_format(folder, error) && catalogue_read(results, error) &&
                   results_read_launches(results, error)
               ? g_steal_pointer(&results)
               : NULL;
}

char *results_output_folder(const struct results *results, const struct point *point) {
    return g_build_filename(results->folder, "output", point->id, NULL);
}
