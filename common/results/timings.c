/* timings.csv: a row per repetition. */
#include "common/results/timings.h"

#include "common/csv.h"
#include "common/model/hosts.h"
#include "common/results/declarations.h"
#include "common/text.h"

#include <math.h>

static const char *const column_names[TIMINGS_COLUMNS] = {"",
                                                          "experiment",
                                                          "workload",
                                                          "variant",
                                                          "label",
                                                          "size",
                                                          "steps",
                                                          "nodes",
                                                          "cores",
                                                          "ranks",
                                                          "threads",
                                                          "round",
                                                          "rep",
                                                          "seconds",
                                                          "work",
                                                          "checksum",
                                                          "status",
                                                          "scaling",
                                                          "parallel",
                                                          "placement",
                                                          "shoal.point",
                                                          "shoal.launch",
                                                          "shoal.run",
                                                          "shoal.pass",
                                                          "shoal.elapsed",
                                                          "shoal.other_cpu",
                                                          "shoal.declares"};

enum { FIXED_KEYS = TIMINGS_THREADS - TIMINGS_VARIANT + 1 };

const char *timings_column_name(enum timings_column column) {
    return column_names[column];
}

enum timings_column timings_column_of(const char *name) {
    enum timings_column column = TIMINGS_DECLARES;
    while (column != TIMINGS_OTHER && !g_str_equal(name, column_names[column]))
        column--;
    return column;
}

bool timings_is_fixed_column(const char *name) {
    const enum timings_column column = timings_column_of(name);
    return column != TIMINGS_OTHER && column <= TIMINGS_STATUS;
}

static GHashTable *fixed_names(void) {
    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = TIMINGS_EXPERIMENT; i <= TIMINGS_STATUS; i++)
        g_hash_table_add(names, (char *)column_names[i]);
    return names;
}

GPtrArray *timings_key_columns(const GPtrArray *points) {
    g_autoptr(GHashTable) seen = fixed_names();
    GPtrArray *keys = g_ptr_array_new();
    for (size_t i = TIMINGS_VARIANT; i <= TIMINGS_THREADS; i++)
        g_ptr_array_add(keys, (char *)column_names[i]);
    for (guint i = 0; i < points->len; i++) {
        const struct point *point = points->pdata[i];
        for (guint j = 0; j < point->experiment->columns->len; j++) {
            const struct column *column = point->experiment->columns->pdata[j];
            if (role_identifies(column->role) && keys_get(&point->keys, column->name) &&
                g_hash_table_add(seen, column->name))
                g_ptr_array_add(keys, column->name);
        }
    }
    return keys;
}

/* A column after the keys. */
struct measured_column {
    const char *name; /* interned */
    bool is_note;
};

/* The columns after the fixed ones, in the order in which they first appear. */
struct timings_writer {
    GString *out;
    bool is_whole;            /* as a folder keeps it */
    const char *declarations; /* for the next row */
    GPtrArray *keys, *notes, *coordinates;
    GHashTable *taken;   /* the names of the fixed columns and the keys */
    GArray *measured;    /* struct measured_column */
    GHashTable *metrics; /* from a metric's name to 1 + its place in `measured` */
    GHashTable *places;  /* from coordinates to their record */
};

static void meet_place(struct timings_writer *writer, const char *at) {
    struct record *place = coordinates_record(at);
    g_hash_table_insert(writer->places, (char *)at, place);
    for (size_t i = 0; i < record_size(place); i++) {
        char *name = (char *)g_intern_string(record_name_at(place, i));
        if (!g_ptr_array_find(writer->coordinates, name, NULL))
            g_ptr_array_add(writer->coordinates, name);
    }
}

/* Work without coordinates has its fixed column. */
static bool has_column(const struct timings_writer *writer, const struct observation *each) {
    return writer->is_whole ? each->at || !g_str_equal(each->metric, METRIC_WORK)
                            : !each->at && !g_hash_table_contains(writer->taken, each->metric);
}

static void meet_launch(struct timings_writer *writer, const struct launch *launch) {
    for (size_t i = 0; i < record_size(launch->notes); i++) {
        const struct measured_column note = {g_intern_string(record_name_at(launch->notes, i)),
                                             true};
        if (g_hash_table_contains(writer->taken, note.name) ||
            g_ptr_array_find(writer->notes, note.name, NULL))
            continue;
        g_ptr_array_add(writer->notes, (char *)note.name);
        g_array_append_val(writer->measured, note);
    }
    for (guint i = 0; i < launch->observations->len; i++) {
        const struct observation *each =
            &g_array_index(launch->observations, struct observation, i);
        if (!has_column(writer, each))
            continue;
        if (each->at && !g_hash_table_contains(writer->places, each->at))
            meet_place(writer, each->at);
        if (g_hash_table_contains(writer->metrics, each->metric))
            continue;
        g_array_append_vals(writer->measured, &(struct measured_column){each->metric, false}, 1);
        g_hash_table_insert(writer->metrics, (char *)each->metric,
                            GUINT_TO_POINTER(writer->measured->len));
    }
}

static struct timings_writer writer_create(const GPtrArray *points, bool is_whole) {
    struct timings_writer writer = {
        .out = g_string_new(NULL),
        .is_whole = is_whole,
        .keys = timings_key_columns(points),
        .notes = g_ptr_array_new(),
        .coordinates = g_ptr_array_new(),
        .taken = fixed_names(),
        .measured = g_array_new(false, false, sizeof(struct measured_column)),
        .metrics = g_hash_table_new(NULL, NULL),
        .places = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)record_destroy)};
    g_ptr_array_remove_range(writer.keys, 0, FIXED_KEYS);
    for (guint i = 0; i < writer.keys->len; i++)
        g_hash_table_add(writer.taken, writer.keys->pdata[i]);
    for (guint i = 0; i < points->len; i++) {
        const struct point *point = points->pdata[i];
        for (guint j = 0; j < point->launches->len; j++)
            meet_launch(&writer, point->launches->pdata[j]);
    }
    return writer;
}

static GString *writer_finish(const struct timings_writer *writer) {
    g_ptr_array_unref(writer->keys);
    g_ptr_array_unref(writer->notes);
    g_ptr_array_unref(writer->coordinates);
    g_hash_table_unref(writer->taken);
    g_array_unref(writer->measured);
    g_hash_table_unref(writer->metrics);
    g_hash_table_unref(writer->places);
    return writer->out;
}

static void add_heading(GString *out, const char *prefix, const char *name) {
    g_autofree char *heading = g_strconcat(prefix, name, NULL);
    csv_add_guarded(out, heading);
}

static bool is_taken(const struct timings_writer *writer, const char *metric) {
    return g_hash_table_contains(writer->taken, metric) ||
           g_ptr_array_find(writer->notes, metric, NULL) ||
           g_str_has_prefix(metric, TIMINGS_METRIC) || g_str_has_prefix(metric, TIMINGS_OWN) ||
           g_str_has_prefix(metric, TIMINGS_COORDINATE);
}

static void add_header(const struct timings_writer *writer) {
    for (size_t i = TIMINGS_EXPERIMENT; i <= TIMINGS_STATUS; i++)
        csv_add(writer->out, column_names[i]);
    for (guint i = 0; i < writer->keys->len; i++)
        csv_add_guarded(writer->out, writer->keys->pdata[i]);
    for (guint i = 0; i < writer->measured->len; i++) {
        const struct measured_column *each =
            &g_array_index(writer->measured, struct measured_column, i);
        const bool is_apart = writer->is_whole && !each->is_note && is_taken(writer, each->name);
        add_heading(writer->out, is_apart ? TIMINGS_METRIC : "", each->name);
    }
    for (guint i = 0; i < writer->coordinates->len; i++)
        add_heading(writer->out, TIMINGS_COORDINATE, writer->coordinates->pdata[i]);
    for (size_t i = TIMINGS_POINT; writer->is_whole && i < TIMINGS_COLUMNS; i++)
        csv_add(writer->out, column_names[i]);
    csv_end_row(writer->out);
}

/* A launch's observations as a table. Row 0 has those without coordinates. */
struct launch_table {
    GPtrArray *places;
    GArray *values; /* double, row by row, as wide as `measured` */
};

static struct launch_table table_of(const struct timings_writer *writer,
                                    const struct launch *launch) {
    struct launch_table table = {g_ptr_array_new(),
                                 g_array_sized_new(false, false, sizeof(double), 1)};
    g_autoptr(GHashTable) rows = g_hash_table_new(NULL, NULL);
    const guint width = writer->measured->len;
    const struct observation none = {.value = NAN};
    for (guint i = 0; i <= launch->observations->len; i++) {
        const struct observation *each =
            i ? &g_array_index(launch->observations, struct observation, i - 1) : &none;
        if (i && !has_column(writer, each))
            continue;
        if (!g_hash_table_contains(rows, each->at)) {
            g_hash_table_insert(rows, (char *)each->at, GUINT_TO_POINTER(table.places->len));
            g_ptr_array_add(table.places, (char *)each->at);
            for (guint column = 0; column < width; column++)
                g_array_append_val(table.values, none.value);
        }
        const guint row = GPOINTER_TO_UINT(g_hash_table_lookup(rows, each->at));
        const guint column = GPOINTER_TO_UINT(g_hash_table_lookup(writer->metrics, each->metric));
        if (column)
            g_array_index(table.values, double, (row * width) + column - 1) = each->value;
    }
    return table;
}

static void add_measured(GString *out, const struct timings_writer *writer,
                         const struct launch *launch, const struct launch_table *table, guint row) {
    const guint width = writer->measured->len;
    for (guint i = 0; i < width; i++) {
        const struct measured_column *each =
            &g_array_index(writer->measured, struct measured_column, i);
        if (each->is_note)
            csv_add_guarded(out, row ? NULL : record_get(launch->notes, each->name));
        else
            csv_add_real(out, g_array_index(table->values, double, (row * width) + i));
    }
    const struct record *place = g_hash_table_lookup(writer->places, table->places->pdata[row]);
    for (guint i = 0; i < writer->coordinates->len; i++)
        csv_add_guarded(out, place ? record_get(place, writer->coordinates->pdata[i]) : NULL);
}

/* The cells that all rows of a launch share, around those that differ. */
struct shared_cells {
    GString *before, *between, *after;
};

static struct shared_cells frame_of(const struct timings_writer *writer, const struct point *point,
                                    const struct launch *launch, guint number, enum status status) {
    const struct shared_cells frame = {g_string_new(NULL), g_string_new(NULL), g_string_new(NULL)};
    csv_add_guarded(frame.before, point->experiment->name);
    csv_add_guarded(frame.before, point->experiment->workload);
    for (size_t i = TIMINGS_VARIANT; i <= TIMINGS_THREADS; i++)
        csv_add_guarded(frame.before, keys_get(&point->keys, column_names[i]));
    const bool is_round =
        number && launch->status != STATUS_SKIPPED && launch->kind == LAUNCH_ROUND;
    csv_add_real(frame.before, is_round ? (double)launch->round : NAN);

    csv_add_guarded(frame.between, launch->checksum);
    csv_add(frame.between, status_name(status));
    for (guint i = 0; i < writer->keys->len; i++)
        csv_add_guarded(frame.between, keys_get(&point->keys, writer->keys->pdata[i]));
    if (writer->is_whole) {
        csv_add(frame.after, point->id);
        csv_add_real(frame.after, number ? (double)number : NAN);
        csv_add_guarded(frame.after, launch->run);
        csv_add_real(frame.after, launch->pass ? (double)launch->pass : NAN);
        csv_add_real(frame.after, launch->elapsed > 0 ? launch->elapsed : NAN);
        csv_add_real(frame.after, launch->other_work);
    }
    return frame;
}

/* The repetitions come first, or one row without a time if there are none. Then each place in the
 * launch's table has a row. */
static void add_launch(struct timings_writer *writer, const struct point *point,
                       const struct launch *launch, guint number, enum status status) {
    const struct shared_cells frame = frame_of(writer, point, launch, number, status);
    const struct launch_table table = table_of(writer, launch);
    g_autoptr(GString) before = frame.before, between = frame.between, after = frame.after;
    g_autoptr(GString) measured = g_string_new(NULL);
    const guint timed = launch->repetitions->len, untabled = MAX(timed, 1);
    GString *out = writer->out;
    for (guint i = 0; i + 1 < untabled + table.places->len; i++) {
        g_string_append_len(out, before->str, (gssize)before->len);
        if (i < timed) {
            const struct repetition *each =
                &g_array_index(launch->repetitions, struct repetition, i);
            csv_add_count(out, i + 1);
            csv_add_real(out, each->seconds);
            csv_add_real(out, isnan(each->work) ? launch_value(launch, METRIC_WORK) : each->work);
        } else {
            g_string_append(out, ",,,");
        }
        if (i == 0 || i >= untabled)
            add_measured(g_string_assign(measured, between->str), writer, launch, &table,
                         i ? i + 1 - untabled : 0);
        g_string_append(g_string_append(out, measured->str), after->str);
        if (writer->is_whole)
            csv_add(out, writer->declarations);
        writer->declarations = NULL;
        csv_end_row(out);
    }
    g_ptr_array_unref(table.places);
    g_array_unref(table.values);
}

/* A failure that a later launch has made good leaves no row. */
static void add_launches(struct timings_writer *writer, const struct point *point) {
    const enum status status = point_status(point);
    for (guint i = 0; i < point->launches->len; i++) {
        const struct launch *launch = point->launches->pdata[i];
        if (launch->status == STATUS_OK && (writer->is_whole || launch->kind == LAUNCH_ROUND))
            add_launch(writer, point, launch, i + 1, point->mismatch ? STATUS_MISMATCH : STATUS_OK);
    }
    g_autoptr(GArray) hosts = point_hosts(point);
    for (guint i = 0; i < hosts->len; i++) {
        const struct launch *last = g_array_index(hosts, struct host_state, i).last;
        if (last->status != STATUS_OK && last->status != STATUS_PENDING)
            add_launch(writer, point, last, 0, last->status);
    }
    if (status == STATUS_OK || status == STATUS_MISMATCH ||
        (hosts->len && status != STATUS_PENDING))
        return;
    g_autoptr(Launch) none = launch_create(0, status);
    const struct launch *deciding = point_deciding_launch(point);
    guint index = 0;
    g_ptr_array_find(point->launches, deciding, &index);
    add_launch(writer, point, deciding ? deciding : none, deciding ? index + 1 : 0, status);
}

/* The last row has the declarations too, since people delete the first round as a warm-up. */
static void add_point(struct timings_writer *writer, const struct point *point,
                      const GString *declarations) {
    writer->declarations = declarations->str;
    add_launches(writer, point);
    if (writer->out->str[writer->out->len - 2] != ',')
        return;
    csv_add(g_string_truncate(writer->out, writer->out->len - 1), declarations->str);
    csv_end_row(writer->out);
}

GString *timings_to_csv(const GPtrArray *points) {
    struct timings_writer writer = writer_create(points, false);
    add_header(&writer);
    for (guint i = 0; i < points->len; i++)
        add_launches(&writer, points->pdata[i]);
    return writer_finish(&writer);
}

bool timings_save(const struct results *results, GError **error) {
    struct timings_writer writer = writer_create(results->points, true);
    g_autoptr(GHashTable) declarations = declarations_write(results, writer.taken, writer.notes);
    add_header(&writer);
    for (guint i = 0; i < results->points->len; i++)
        add_point(&writer, results->points->pdata[i],
                  g_hash_table_lookup(declarations, results->points->pdata[i]));
    g_autoptr(GString) csv = writer_finish(&writer);
    g_autofree char *path = g_build_filename(results->folder, "timings.csv", NULL);
    return text_write_file(path, csv->str, csv->len, error);
}
