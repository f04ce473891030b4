/* timings.csv: a row per repetition. */
#include "common/results/timings.h"

#include "common/csv.h"
#include "common/text.h"

#include <math.h>

static const char *const fixed_columns[] = {
    "experiment", "workload", "variant", "label",   "size", "steps",    "nodes",  "cores", "ranks",
    "threads",    "round",    "rep",     "seconds", "work", "checksum", "status", NULL};

enum { FIRST_KEY = 2, PAST_KEYS = 10 };

bool timings_is_fixed_column(const char *name) {
    return g_strv_contains(fixed_columns, name);
}

/* The columns after the fixed ones, in the order in which they first appear. */
struct header {
    GPtrArray *keys, *measured;
};

static GHashTable *fixed_names(void) {
    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
    for (const char *const *name = fixed_columns; *name; name++)
        g_hash_table_add(names, (char *)*name);
    return names;
}

GPtrArray *timings_key_columns(const GPtrArray *points) {
    g_autoptr(GHashTable) seen = fixed_names();
    GPtrArray *keys = g_ptr_array_new();
    for (size_t i = FIRST_KEY; i < PAST_KEYS; i++)
        g_ptr_array_add(keys, (char *)fixed_columns[i]);
    for (guint i = 0; i < points->len; i++) {
        const struct point *point = points->pdata[i];
        for (guint j = 0; j < point->experiment->columns->len; j++) {
            const struct column *column = point->experiment->columns->pdata[j];
            if (role_identifies(column->role) && record_get(point->values, column->name) &&
                g_hash_table_add(seen, column->name))
                g_ptr_array_add(keys, column->name);
        }
    }
    return keys;
}

/* Its notes and what it observed without coordinates. */
static struct record *measured_of(const struct launch *launch) {
    struct record *measured = record_copy(launch->notes);
    for (guint i = 0; i < launch->observations->len; i++) {
        const struct observation *each =
            &g_array_index(launch->observations, struct observation, i);
        if (!each->at)
            record_set_real(measured, each->metric, each->value);
    }
    return measured;
}

static GPtrArray *measured_columns(const GPtrArray *points, const GPtrArray *keys) {
    g_autoptr(GHashTable) seen = fixed_names();
    for (guint i = 0; i < keys->len; i++)
        g_hash_table_add(seen, keys->pdata[i]);
    GPtrArray *names = g_ptr_array_new();
    for (guint i = 0; i < points->len; i++) {
        const struct point *point = points->pdata[i];
        for (guint j = 0; j < point->launches->len; j++) {
            g_autoptr(Record) measured = measured_of(point->launches->pdata[j]);
            for (size_t k = 0; k < record_size(measured); k++) {
                char *name = (char *)g_intern_string(record_name_at(measured, k));
                if (g_hash_table_add(seen, name))
                    g_ptr_array_add(names, name);
            }
        }
    }
    return names;
}

static void add_values(GString *out, const GPtrArray *names, const struct record *values) {
    for (guint i = 0; i < names->len; i++)
        csv_add_guarded(out, values ? record_get(values, names->pdata[i]) : NULL);
}

/* A launch without repetitions, or none at all, gets one row without a time. */
static void add_launch(GString *out, const struct header *header, const struct point *point,
                       const struct launch *launch, enum status status) {
    g_autoptr(GString) before = g_string_new(NULL);
    csv_add_guarded(before, point->experiment->name);
    csv_add_guarded(before, point->experiment->workload);
    for (size_t i = FIRST_KEY; i < PAST_KEYS; i++)
        csv_add_guarded(before, record_get(point->values, fixed_columns[i]));
    if (launch && launch->status != STATUS_SKIPPED)
        csv_add_count(before, launch->round);
    else
        csv_add(before, NULL);

    g_autoptr(GString) after = g_string_new(NULL);
    csv_add_guarded(after, launch ? launch->checksum : NULL);
    csv_add(after, status_name(status));
    add_values(after, header->keys, point->values);
    g_autoptr(Record) measured = launch ? measured_of(launch) : NULL;
    add_values(after, header->measured, measured);
    csv_end_row(after);

    if (!launch || launch->repetitions->len == 0) {
        g_string_append_printf(out, "%s,,,%s", before->str, after->str);
        return;
    }
    for (guint i = 0; i < launch->repetitions->len; i++) {
        const struct repetition *repetition =
            &g_array_index(launch->repetitions, struct repetition, i);
        g_string_append_len(out, before->str, (gssize)before->len);
        csv_add_count(out, i + 1);
        csv_add_real(out, repetition->seconds);
        csv_add_real(out, isnan(repetition->work) ? launch_value(launch, METRIC_WORK)
                                                  : repetition->work);
        g_string_append_len(out, after->str, (gssize)after->len);
    }
}

/* A failure that a later launch has made good leaves no row. */
static void add_point(GString *out, const struct header *header, const struct point *point) {
    for (guint i = 0; i < point->launches->len; i++) {
        const struct launch *launch = point->launches->pdata[i];
        if (launch->status == STATUS_OK && !launch->is_profile)
            add_launch(out, header, point, launch, point->mismatch ? STATUS_MISMATCH : STATUS_OK);
    }
    const enum status status = point_status(point);
    if (status != STATUS_OK && status != STATUS_MISMATCH)
        add_launch(out, header, point, point_last_launch(point), status);
}

GString *timings_to_csv(const GPtrArray *points) {
    g_autoptr(GPtrArray) keys = timings_key_columns(points);
    g_ptr_array_remove_range(keys, 0, PAST_KEYS - FIRST_KEY);
    g_autoptr(GPtrArray) measured = measured_columns(points, keys);
    const struct header header = {keys, measured};

    GString *out = g_string_new(NULL);
    for (const char *const *name = fixed_columns; *name; name++)
        csv_add(out, *name);
    for (guint i = 0; i < keys->len + measured->len; i++)
        csv_add_guarded(out, i < keys->len ? keys->pdata[i] : measured->pdata[i - keys->len]);
    csv_end_row(out);
    for (guint i = 0; i < points->len; i++)
        add_point(out, &header, points->pdata[i]);
    return out;
}

bool timings_write(const GPtrArray *points, const char *folder, GError **error) {
    g_autoptr(GString) csv = timings_to_csv(points);
    g_autofree char *path = g_build_filename(folder, "timings.csv", NULL);
    return text_write_file(path, csv->str, csv->len, error);
}
