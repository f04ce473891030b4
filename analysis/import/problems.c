/* What a results folder would have said of a file's points: which solve one problem, and how. */
#include "analysis/import/problems.h"

#include "common/model/resources.h"

/* The points of one file, and the first row of each. */
struct points {
    const struct sheet *sheet;
    const GPtrArray *all;
    const GArray *rows;
};

void set_digest(char id[POINT_ID_SIZE], const char *text) {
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
    if (point->keys.scaling == SCALING_WEAK && point->keys.parallel != PARALLEL_SERIAL &&
        !points->sheet->is_native)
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
        bool has = keys_get(&point->keys, field->name) != NULL;
        if (g_hash_table_contains(has ? without : with, point->experiment->workload))
            return !g_str_has_prefix(field->name, "param.");
        g_hash_table_add(has ? with : without, point->experiment->workload);
    }
    return false;
}

/* Without checksums to go by, its name may say so. */
static bool is_called_a_method(const struct points *points, const struct field *field) {
    return !sheet_field(points->sheet, "checksum") && name_meaning(field->name) == MEANS_METHOD;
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
            const char *said = keys_get(&point->keys, "parallel");
            guint kind = GPOINTER_TO_UINT(g_hash_table_lookup(kinds, name));
            guint64 ranks = point->keys.ranks;
            guint64 threads = point->keys.threads;
            guint64 others = MAX(point->keys.cores, point->keys.nodes);
            kind |= (threads > 1 ? PARALLEL_THREADS : 0) |
                    (ranks > 1 || (others > 1 && threads <= 1) ? PARALLEL_RANKS : 0);
            g_hash_table_insert(kinds, name, GUINT_TO_POINTER(kind));
            enum parallel parallel = kind;
            parallel_from_name(said ? said : name, &parallel);
            if (turn && !said)
                keys_set(&point->keys, "parallel", parallel_name(parallel));
        }
}

void problems_find(const struct sheet *sheet, const GPtrArray *all, const GArray *first_rows) {
    const struct points points = {sheet, all, first_rows};
    find_parallelism(&points);
    find_problems(&points);
}
