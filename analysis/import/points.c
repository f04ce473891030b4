/* A CSV file's points as a study's entries, with what a results folder would have said of them. */
#include "analysis/import/hints.h"
#include "analysis/import/samples.h"
#include "common/error.h"

#include <math.h>

enum { MOST_POINTS = 100000 };

/* The entries of one file, and the first row of each. */
struct points {
    const struct sheet *sheet;
    GPtrArray *entries;
    GArray *rows;
};

static bool is_key(const struct field *field) {
    return role_identifies(field->role) && !g_str_equal(field->name, "experiment");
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
    const struct entry *entry = points->entries->pdata[index];
    if (entry->section->weak && entry->parallel != PARALLEL_SERIAL && !points->sheet->native)
        g_string_append_printf(problem, "%u", index); /* how it grew is not known */
    return g_string_free(problem, false);
}

/* A key is a method if points that differ only in it exist, and all give the same answer. */
static bool leaves_answers_alone(const struct points *points, const GPtrArray *by_name,
                                 const struct field *field) {
    g_autoptr(GHashTable) firsts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    bool shown = false;
    for (guint i = 0; i < points->entries->len; i++) {
        const struct entry *entry = points->entries->pdata[i];
        if (!entry->checksum || entry->status == STATUS_MISMATCH)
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
        if (!g_str_equal(entry->checksum,
                         ((struct entry *)points->entries->pdata[first])->checksum))
            return false;
        shown = true;
    }
    return shown;
}

/* So is a key that only some points of a workload have. */
static bool is_optional(const struct points *points, const struct field *field) {
    g_autoptr(GHashTable) with = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) without = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < points->entries->len; i++) {
        const struct entry *entry = points->entries->pdata[i];
        bool has = record_get(entry->values, field->name) != NULL;
        if (g_hash_table_contains(has ? without : with, entry->section->workload))
            return !g_str_has_prefix(field->name, "param.");
        g_hash_table_add(has ? with : without, entry->section->workload);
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
    for (guint i = 0; i < points->entries->len; i++)
        ((struct entry *)points->entries->pdata[i])->problem = problem_of(points, i, fields, NULL);
}

/* Unless the file or its name says, a variant is as parallel as its most parallel point. */
static void find_parallelism(const struct points *points) {
    g_autoptr(GHashTable) kinds = g_hash_table_new(g_str_hash, g_str_equal);
    const struct field *variant = sheet_field(points->sheet, "variant");
    for (int turn = 0; turn < 2; turn++)
        for (guint i = 0; i < points->entries->len; i++) {
            struct entry *entry = points->entries->pdata[i];
            char *name = (char *)field_text(variant, g_array_index(points->rows, guint, i));
            const char *said = record_get(entry->values, "parallel");
            guint kind = GPOINTER_TO_UINT(g_hash_table_lookup(kinds, name));
            guint64 ranks = record_count(entry->values, "ranks");
            guint64 threads = record_count(entry->values, "threads");
            guint64 others =
                MAX(record_count(entry->values, "cores"), record_count(entry->values, "nodes"));
            kind |= (threads > 1 ? PARALLEL_THREADS : 0) |
                    (ranks > 1 || (others > 1 && threads <= 1) ? PARALLEL_RANKS : 0);
            g_hash_table_insert(kinds, name, GUINT_TO_POINTER(kind));
            if (!parallel_from_name(said ? said : name, &entry->parallel))
                entry->parallel = kind;
        }
}

static void set_values(struct entry *entry, const struct sheet *sheet, guint row,
                       const char *source) {
    for (guint f = 0; f < sheet->fields->len; f++) {
        const struct field *field = sheet->fields->pdata[f];
        if (is_key(field) && *field_text(field, row))
            record_set(entry->values, field->name, field_text(field, row));
    }
    double ranks = fmax(1, record_real(entry->values, "ranks"));
    double threads = fmax(1, record_real(entry->values, "threads"));
    if (!record_get(entry->values, "cores") && sheet_field(sheet, "ranks") &&
        sheet_field(sheet, "threads"))
        record_set_real(entry->values, "cores", ranks * threads);
    if (source)
        record_set(entry->values, "source", source);
}

static void add_keys(const struct points *points) {
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < points->entries->len; i++) {
        const struct entry *entry = points->entries->pdata[i];
        struct section *section = entry->section;
        if (!g_hash_table_add(done, section))
            continue;
        for (guint f = 0; f < points->sheet->fields->len; f++) {
            const struct field *field = points->sheet->fields->pdata[f];
            if (is_key(field) || field->role == ROLE_METRIC)
                section_add_key(section, field->name, field->role,
                                strstr(field->name, field->unit) ? NULL : field->unit)
                    ->charted |= field->charted;
        }
        if (record_get(entry->values, "cores"))
            section_add_key(section, "cores", ROLE_RESOURCE, NULL);
        if (record_get(entry->values, "source"))
            section_add_key(section, "source", ROLE_METHOD, NULL);
    }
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

bool import_csv(struct study *study, const char *path, char *text, const char *source,
                const struct import_options *options, GError **error) {
    g_autoptr(Sheet) sheet = sheet_read(path, text, options, study, error);
    if (!sheet || !sheet_clean(sheet, options, study, error))
        return false;
    guint count = 0;
    g_autofree guint8 *statuses = sheet_statuses(sheet, error);
    g_autofree guint *classes =
        statuses ? sheet_assign_roles(sheet, options, study, &count, error) : NULL;
    if (!classes)
        return false;
    if (count > MOST_POINTS)
        return bad_input(error,
                         "%s: its keys make %u points, more than the limit of 100,000; if one of "
                         "them is no key, name it with --metric or --ignore",
                         path, count);

    g_autofree guint *ends = g_new0(guint, count + 1);
    g_autofree guint *rows = rows_by_point(classes, sheet->rows, ends, count);
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    g_autoptr(GArray) first_rows = g_array_new(false, false, sizeof(guint));
    const struct field *experiment = sheet_field(sheet, "experiment");
    const struct field *workload = sheet_field(sheet, "workload");
    const struct field *scaling = sheet_field(sheet, "scaling");
    bool grows = !scaling && sheet_looks_weak(sheet, study);
    sheet_suggest_columns(sheet, study);
    for (guint point = 0, start = 0; point < count; start = ends[point++]) {
        guint row = rows[start];
        bool weak = grows || g_ascii_strcasecmp(field_text(scaling, row), "weak") == 0;
        struct section *section =
            study_section(study, field_text(experiment, row), field_text(workload, row), weak);
        struct entry *entry = study_add_entry(study, section, NULL);
        set_values(entry, sheet, row, source);
        entry_take_rows(entry, sheet, statuses, rows + start, ends[point] - start);
        g_ptr_array_add(entries, entry);
        g_array_append_val(first_rows, row);
    }
    struct points points = {sheet, entries, first_rows};
    find_parallelism(&points);
    find_problems(&points);
    add_keys(&points);
    g_ptr_array_add(study->sources, g_strdup(path));
    return true;
}
