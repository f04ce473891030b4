/* A sheet as experiments and points. */
#include "analysis/import/points.h"

#include "analysis/import/problems.h"
#include "analysis/import/processors.h"
#include "analysis/import/roles.h"
#include "analysis/import/samples.h"
#include "analysis/import/statuses.h"
#include "analysis/import/weak.h"
#include "common/error.h"
#include "common/model/metric.h"
#include "common/number.h"
#include "common/results/declarations.h"
#include "common/text.h"

#include <math.h>

enum { MOST_POINTS = 100000 };

static bool is_key(const struct field *field) {
    return role_identifies(field->role) && !g_str_equal(field->name, "experiment") &&
           !g_str_equal(field->name, TIMINGS_POINT);
}

/* A key that has got one of Shoal's names keeps the file's too, for scripts and conditions. */
static bool has_two_names(const struct sheet *sheet, const struct field *field) {
    return !sheet_field(sheet, field->heading.name) &&
           !timings_is_fixed_column(field->heading.name);
}

static void set_values(struct point *point, const struct sheet *sheet, guint row) {
    g_autoptr(GString) identity = g_string_new(point->experiment->name);
    for (guint f = 0; f < sheet->fields->len; f++) {
        const struct field *field = sheet->fields->pdata[f];
        const char *text = role_identifies(field->role) ? field_text(field, row) : "";
        g_string_append_printf(identity, "\n%zu:%s", strlen(text), text);
        if (!*text || !is_key(field))
            continue;
        keys_set(&point->keys, field->name, text);
        if (has_two_names(sheet, field))
            keys_set(&point->keys, field->heading.name, text);
    }
    set_digest(point->id, identity->str);
    const struct processors mix = {sheet_field(sheet, "ranks"), sheet_field(sheet, "threads")};
    if (mix.first && mix.second && !keys_get(&point->keys, "cores"))
        keys_set(&point->keys, "cores", number_real(processors_at(mix, row)).text);
    if (!g_str_equal(sheet->measure->name, METRIC_TIME))
        keys_set(&point->keys, "objective", field_metric(sheet->measure));
    keys_set(&point->keys, "rounds", "1"); /* nothing more is to come */
}

static void declare_metric(struct experiment *experiment, const struct sheet *sheet,
                           const struct field *field) {
    const struct heading *heading = &field->heading;
    const char *name = field_metric(field);
    const enum better better = heading->is_rate          ? BETTER_HIGHER
                               : field == sheet->measure ? BETTER_LOWER
                                                         : better_of_unit(heading->unit);
    if (field != sheet->measure && options_find(standard_metrics, name))
        experiment_meet_metric(experiment, name);
    else if (field->numeric)
        experiment_set_metric(
            experiment, (struct metric){name, heading->unit,
                                        .label = g_str_equal(heading->label, heading->unit) ? "rate"
                                                 : heading->is_given                        ? ""
                                                                     : heading->label,
                                        .better = better, .charted = field->charted});
}

/* What the file has declared itself stays as it is. */
static void declare_columns(struct experiment *experiment, const struct sheet *sheet) {
    const bool is_declared = experiment->columns->len;
    for (guint f = 0; f < sheet->fields->len; f++) {
        const struct field *field = sheet->fields->pdata[f];
        const char *unit = strstr(field->name, field->heading.unit) ? NULL : field->heading.unit;
        if (is_declared && (field->is_declared || timings_is_fixed_column(field->name) ||
                            experiment_column(experiment, field->name) || field->heading.is_metric))
            continue;
        if (is_key(field))
            experiment_set_column(experiment, field->name, field->role, unit)->grows = field->grows;
        else if (field->role == ROLE_METRIC && !field->is_note &&
                 !experiment_metric(experiment, field_metric(field)))
            declare_metric(experiment, sheet, field);
        if (is_key(field) && has_two_names(sheet, field))
            experiment_set_column(experiment, field->heading.name, field->role, unit);
    }
    if (processors_of(sheet).second && !experiment_column(experiment, "cores"))
        experiment_set_column(experiment, "cores", ROLE_RESOURCE, NULL);
}

static char *experiment_key(const char *name, const char *workload) {
    return g_strconcat(name, "\n", workload, NULL);
}

static struct experiment *experiment_of(struct results *results, GHashTable *known,
                                        const struct sheet *sheet, guint row) {
    const char *name = field_text(sheet_field(sheet, "experiment"), row);
    const char *workload = field_text(sheet_field(sheet, "workload"), row);
    g_autofree char *key = experiment_key(name, workload);
    struct experiment *experiment = g_hash_table_lookup(known, key);
    if (!experiment) {
        experiment = experiment_create(name, workload, NULL);
        g_ptr_array_add(results->experiments, experiment);
        g_hash_table_insert(known, g_steal_pointer(&key), experiment);
    }
    return experiment;
}

/* The rows, point by point; `ends` gets where each point's end. */
static guint *rows_by_point(const guint *classes, guint rows, guint *ends, guint points) {
    guint *sorted = g_new0(guint, rows);
    for (guint row = 0; row < rows; row++)
        ends[classes[row] + 1]++;
    for (guint point = 1; point < points; point++)
        ends[point] += ends[point - 1];
    for (guint row = 0; row < rows; row++)
        sorted[ends[classes[row]]++] = row;
    return sorted;
}

/* Returns the first row of each point. */
static GArray *add_points(struct results *results, const struct sheet *sheet, const guint *classes,
                          guint count, const guint8 *statuses) {
    GArray *first_rows = g_array_new(false, false, sizeof(guint));
    g_autofree guint *ends = g_new0(guint, count + 1);
    g_autofree guint *rows = rows_by_point(classes, sheet->rows, ends, count);
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < results->experiments->len; i++) {
        struct experiment *experiment = results->experiments->pdata[i];
        g_hash_table_insert(known, experiment_key(experiment->name, experiment->workload),
                            experiment);
    }
    const struct field *scaling = sheet_field(sheet, "scaling"),
                       *ids = sheet_field(sheet, TIMINGS_POINT);
    const char *said = weak_find(sheet);
    for (guint i = 0, start = 0; i < count; start = ends[i++]) {
        const guint row = rows[start];
        struct point *point = point_create(experiment_of(results, known, sheet, row));
        set_values(point, sheet, row);
        if (said || g_ascii_strcasecmp(field_text(scaling, row), "weak") == 0)
            keys_set(&point->keys, "scaling", said ? said : "weak");
        const char *id = field_text(ids, row);
        if (strspn(id, "0123456789abcdef") == POINT_ID_SIZE - 1 && !id[POINT_ID_SIZE - 1] &&
            !g_hash_table_contains(results->by_id, id))
            g_strlcpy(point->id, id, sizeof point->id);
        point_take_rows(point, sheet, statuses, rows + start, ends[i] - start);
        results_add_point(results, point);
        g_array_append_val(first_rows, row);
    }
    return first_rows;
}

/* In files that were joined, a point's last declaration counts. */
static void read_declarations(struct results *results, const struct sheet *sheet,
                              const guint *classes) {
    const struct field *field = sheet_field(sheet, TIMINGS_DECLARES);
    g_autoptr(GPtrArray) cells = g_ptr_array_new();
    g_ptr_array_set_size(cells, (int)results->points->len);
    for (guint row = 0; row < sheet->rows; row++)
        if (*field_text(field, row))
            cells->pdata[classes[row]] = (char *)field_text(field, row);
    const guint lacking = declarations_read_points(cells, results);
    if (lacking)
        sheet_note(sheet,
                   "%u of %u points lack their cell of " TIMINGS_DECLARES
                   ", so units and settings such as the objective may be missing.",
                   lacking, cells->len);
}

struct results *points_of_sheet(struct sheet *sheet, GError **error) {
    g_autoptr(Results) results = results_create(sheet->path);
    g_autoptr(Record) notes = record_create();
    const struct field *declares = sheet->is_declared ? sheet_field(sheet, TIMINGS_DECLARES) : NULL;
    if (declares)
        declarations_read_experiments(declares->texts, results, notes);
    if (!sheet->is_native)
        processors_name_columns(sheet);
    guint count = 0;
    g_autofree guint8 *statuses = sheet_statuses(sheet, error);
    if (!statuses)
        return NULL;
    g_autofree guint *classes = sheet_assign_roles(sheet, results, notes, &count);
    if (count > MOST_POINTS) {
        bad_input(error,
                  "%s: its keys make %u points, more than the limit of 100,000; if one of "
                  "them is no key, name it with --metric or --ignore",
                  sheet->path, count);
        return NULL;
    }
    g_autoptr(GArray) first_rows = add_points(results, sheet, classes, count, statuses);
    problems_find(sheet, results->points, first_rows);
    for (guint i = 0; i < results->experiments->len; i++)
        declare_columns(results->experiments->pdata[i], sheet);
    if (sheet->is_declared)
        read_declarations(results, sheet, classes);
    else
        weak_doubt(sheet, results->points, first_rows);
    return g_steal_pointer(&results);
}
