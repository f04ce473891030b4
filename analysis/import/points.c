/* A CSV file's points in the model, with what a results folder would have said of them. */
#include "analysis/import/hints.h"
#include "analysis/import/samples.h"
#include "common/error.h"
#include "common/model/resources.h"
#include "common/model/standard_metrics.h"

#include <math.h>

enum { MOST_POINTS = 100000 };

/* The points of one file, and the first row of each. */
struct points {
    const struct sheet *sheet;
    GPtrArray *all;
    GArray *rows;
};

static bool is_key(const struct field *field) {
    return role_identifies(field->role) && !g_str_equal(field->name, "experiment");
}

static void set_digest(char id[POINT_ID_SIZE], const char *text) {
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_MD5, text, -1);
    g_strlcpy(id, digest, POINT_ID_SIZE);
}

static const char *checksum_of(const struct point *point) {
    for (guint i = 0; i < point->launches->len; i++) {
        const struct launch *launch = point->launches->pdata[i];
        if (launch->checksum)
            return launch->checksum;
    }
    return NULL;
}

/* Its problem keys, but for one that may be NULL, in an order that other files share. */
static char *problem_of(const struct points *points, guint index, const GPtrArray *by_name,
                        const struct field *but) {
    GString *problem = g_string_new(NULL);
    for (guint f = 0; f < by_name->len; f++) {
        const struct field *field = by_name->pdata[f];
        if (field->role != ROLE_PROBLEM || field == but)
            continue;
        const char *text = field_text(field, g_array_index(points->rows, guint, index));
        if (*text)
            g_string_append_printf(problem, "%s=%zu:%s", field->name, strlen(text), text);
    }
    const struct point *point = points->all->pdata[index];
    if (record_is(point->values, "scaling", "weak") &&
        !record_is(point->values, "parallel", "serial") && !points->sheet->native)
        g_string_append_printf(problem, "%u", index); /* how it grew is not known */
    return g_string_free(problem, false);
}

/* A key is a method if points that differ only in it exist, and all give the same answer. */
static bool leaves_answers_alone(const struct points *points, const GPtrArray *by_name,
                                 const struct field *field) {
    g_autoptr(GHashTable) firsts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    bool shown = false;
    for (guint i = 0; i < points->all->len; i++) {
        const struct point *point = points->all->pdata[i];
        if (!checksum_of(point) || point->mismatch)
            continue;
        g_autofree char *problem = problem_of(points, i, by_name, field);
        guint first = GPOINTER_TO_UINT(g_hash_table_lookup(firsts, problem));
        if (!first--) {
            g_hash_table_insert(firsts, g_steal_pointer(&problem), GUINT_TO_POINTER(i + 1));
            continue;
        }
        if (field_code(field, g_array_index(points->rows, guint, i)) ==
            field_code(field, g_array_index(points->rows, guint, first)))
            continue;
        if (!g_str_equal(checksum_of(point), checksum_of(points->all->pdata[first])))
            return false;
        shown = true;
    }
    return shown;
}

/* So is a key that only some points of a workload have. */
static bool is_optional(const struct points *points, const struct field *field) {
    g_autoptr(GHashTable) with = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) without = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < points->all->len; i++) {
        const struct point *point = points->all->pdata[i];
        bool has = record_get(point->values, field->name) != NULL;
        if (g_hash_table_contains(has ? without : with, point->experiment->workload))
            return !g_str_has_prefix(field->name, "param.");
        g_hash_table_add(has ? with : without, point->experiment->workload);
    }
    return false;
}

/* Without checksums to go by, its name may say so. */
static bool is_called_a_method(const struct points *points, const struct field *field) {
    static const char *const names[] = {
        "algorithm", "algo",    "implementation", "impl",     "method",  "version", "compiler",
        "flags",     "library", "language",       "schedule", "machine", NULL};
    return !sheet_field(points->sheet, "checksum") && g_strv_contains(names, field->name);
}

static int by_name(const void *left, const void *right) {
    return strcmp((*(const struct field *const *)left)->name,
                  (*(const struct field *const *)right)->name);
}

static void find_problems(const struct points *points) {
    g_autoptr(GPtrArray) fields = g_ptr_array_new();
    g_ptr_array_extend(fields, points->sheet->fields, NULL, NULL);
    g_ptr_array_sort(fields, by_name);
    for (int turn = 0; turn < 2; turn++)
        for (guint f = 0; f < fields->len; f++) {
            struct field *field = fields->pdata[f];
            if (field->guessed && field->role == ROLE_PROBLEM && field->codes &&
                (turn ? leaves_answers_alone(points, fields, field)
                      : is_optional(points, field) || is_called_a_method(points, field)))
                field->role = ROLE_METHOD;
        }
    for (guint i = 0; i < points->all->len; i++) {
        struct point *point = points->all->pdata[i];
        g_autofree char *problem = problem_of(points, i, fields, NULL);
        set_digest(point->problem, problem);
    }
}

/* Unless the file or its name says, a variant is as parallel as its most parallel point. */
static void find_parallelism(const struct points *points) {
    g_autoptr(GHashTable) kinds = g_hash_table_new(g_str_hash, g_str_equal);
    const struct field *variant = sheet_field(points->sheet, "variant");
    for (int turn = 0; turn < 2; turn++)
        for (guint i = 0; i < points->all->len; i++) {
            struct point *point = points->all->pdata[i];
            char *name = (char *)field_text(variant, g_array_index(points->rows, guint, i));
            const char *said = record_get(point->values, "parallel");
            guint kind = GPOINTER_TO_UINT(g_hash_table_lookup(kinds, name));
            guint64 ranks = record_count(point->values, "ranks");
            guint64 threads = record_count(point->values, "threads");
            guint64 others =
                MAX(record_count(point->values, "cores"), record_count(point->values, "nodes"));
            kind |= (threads > 1 ? PARALLEL_THREADS : 0) |
                    (ranks > 1 || (others > 1 && threads <= 1) ? PARALLEL_RANKS : 0);
            g_hash_table_insert(kinds, name, GUINT_TO_POINTER(kind));
            enum parallel parallel = kind;
            parallel_from_name(said ? said : name, &parallel);
            if (turn && !said)
                record_set(point->values, "parallel", parallel_name(parallel));
        }
}

static void set_values(struct point *point, const struct sheet *sheet, guint row) {
    g_autoptr(GString) identity = g_string_new(point->experiment->name);
    for (guint f = 0; f < sheet->fields->len; f++) {
        const struct field *field = sheet->fields->pdata[f];
        const char *text = is_key(field) ? field_text(field, row) : "";
        if (!*text)
            continue;
        record_set(point->values, field->name, text);
        g_string_append_printf(identity, "\n%s=%zu:%s", field->name, strlen(text), text);
    }
    set_digest(point->id, identity->str);
    double ranks = fmax(1, record_real(point->values, "ranks"));
    double threads = fmax(1, record_real(point->values, "threads"));
    if (!record_get(point->values, "cores") && sheet_field(sheet, "ranks") &&
        sheet_field(sheet, "threads"))
        record_set_real(point->values, "cores", ranks * threads);
    record_set(point->values, "rounds", "1"); /* nothing more is to come */
}

static void declare_columns(struct experiment *experiment, const struct sheet *sheet) {
    for (guint f = 0; f < sheet->fields->len; f++) {
        const struct field *field = sheet->fields->pdata[f];
        const char *unit = strstr(field->name, field->unit) ? NULL : field->unit;
        if (is_key(field))
            experiment_set_column(experiment, field->name, field->role, unit);
        else if (field->role != ROLE_METRIC || g_str_equal(field->name, "timer_resolution"))
            continue;
        else if (options_find(standard_metrics, field->name))
            experiment_meet_metric(experiment, field->name);
        else if (field->numeric)
            experiment_set_metric(experiment, (struct metric){field->name, unit,
                                                              .better = better_of_unit(field->unit),
                                                              .charted = field->charted});
    }
    if (sheet_field(sheet, "ranks") && sheet_field(sheet, "threads"))
        experiment_set_column(experiment, "cores", ROLE_RESOURCE, NULL);
}

static struct experiment *experiment_of(struct results *results, GHashTable *known,
                                        const struct sheet *sheet, guint row) {
    const char *name = field_text(sheet_field(sheet, "experiment"), row);
    const char *workload = field_text(sheet_field(sheet, "workload"), row);
    g_autofree char *both = g_strconcat(name, "\n", workload, NULL);
    struct experiment *experiment = g_hash_table_lookup(known, both);
    if (!experiment) {
        experiment = experiment_create(name, workload, NULL);
        declare_columns(experiment, sheet);
        g_ptr_array_add(results->experiments, experiment);
        g_hash_table_insert(known, g_steal_pointer(&both), experiment);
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

struct results *import_text(const char *path, char *text, const struct import_options *options,
                            GPtrArray *notes, GError **error) {
    g_autoptr(Sheet) sheet = sheet_read(path, text, options, notes, error);
    if (!sheet || !sheet_clean(sheet, options, notes, error))
        return NULL;
    guint count = 0;
    g_autofree guint8 *statuses = sheet_statuses(sheet, error);
    g_autofree guint *classes =
        statuses ? sheet_assign_roles(sheet, options, notes, &count, error) : NULL;
    if (!classes)
        return NULL;
    if (count > MOST_POINTS) {
        bad_input(error,
                  "%s: its keys make %u points, more than the limit of 100,000; if one of "
                  "them is no key, name it with --metric or --ignore",
                  path, count);
        return NULL;
    }

    struct results *results = results_create(path);
    g_autofree guint *ends = g_new0(guint, count + 1);
    g_autofree guint *rows = rows_by_point(classes, sheet->rows, ends, count);
    g_autoptr(GArray) first_rows = g_array_new(false, false, sizeof(guint));
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const struct field *scaling = sheet_field(sheet, "scaling");
    bool grows = !scaling && sheet_looks_weak(sheet, notes);
    sheet_suggest_columns(sheet, notes);
    for (guint i = 0, start = 0; i < count; start = ends[i++]) {
        guint row = rows[start];
        struct point *point = point_create(experiment_of(results, known, sheet, row));
        set_values(point, sheet, row);
        if (grows || g_ascii_strcasecmp(field_text(scaling, row), "weak") == 0)
            record_set(point->values, "scaling", "weak");
        point_take_rows(point, sheet, statuses, rows + start, ends[i] - start);
        results_add_point(results, point);
        g_array_append_val(first_rows, row);
    }
    struct points points = {sheet, results->points, first_rows};
    find_parallelism(&points);
    find_problems(&points);
    for (guint i = 0; i < results->experiments->len; i++)
        declare_columns(results->experiments->pdata[i], sheet); /* with the roles as they are now */
    return results;
}
