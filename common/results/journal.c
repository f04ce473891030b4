/* The lines of a journal. */
#include "common/results/journal.h"

#include <math.h>
#include <string.h>

#include "common/csv.h"
#include "common/error.h"
#include "common/files.h"
#include "common/number.h"

enum { HASH_LENGTH = 8 };

#define VALUE_PREFIX "@value."

/* After these come the notes as name=value, the trace as @name=value, then @pass, the observations
 * as @value.METRIC=number, each at the coordinates of the @at before it, and last @run. A launch of
 * format 1 has no @pass, and its observations stand among its notes. */
enum field {
    KIND,
    POINT,
    ATTEMPT,
    ROUND,
    STATUS,
    ELAPSED,
    CHECKSUM,
    CAUSE,
    LOG,
    SECONDS,
    WORK,
    FIXED
};

static char *hash_of(const char *line, size_t length) {
    return g_compute_checksum_for_string(G_CHECKSUM_MD5, line, (gssize)length);
}

static void add_line(GString *out, GString *row) {
    g_string_truncate(row, row->len - 1);
    g_strdelimit(row->str, "\r\n", ' ');
    g_autofree char *hash = hash_of(row->str, row->len);
    g_string_append_printf(out, "%.*s,%s\n", HASH_LENGTH, hash, row->str);
}

void journal_format_run(GString *out, const struct record *run) {
    g_autoptr(GString) row = g_string_new("run,");
    csv_add_record(row, run);
    add_line(out, row);
}

/* Times, then work, each parted by spaces. Work that stays the same is written once. */
static void add_repetitions(GString *row, const GArray *repetitions) {
    const struct repetition *all = &g_array_index(repetitions, struct repetition, 0);
    guint works = repetitions->len && !isnan(all[0].work);
    for (guint i = 0; i < repetitions->len; i++) {
        g_string_append_printf(row, i ? " %s" : "%s", number_real(all[i].seconds).text);
        if (works && all[i].work != all[0].work)
            works = repetitions->len;
    }
    g_string_append_c(row, ',');
    for (guint i = 0; i < works; i++)
        g_string_append_printf(row, i ? " %s" : "%s", number_real(all[i].work).text);
    g_string_append_c(row, ',');
}

static void add_named(GString *row, const char *prefix, const char *name, const char *value) {
    g_autofree char *field = g_strconcat(prefix, name, "=", value, NULL);
    csv_add(row, field);
}

static void add_observations(GString *row, const GArray *observations) {
    const char *at = NULL;
    for (guint i = 0; i < observations->len; i++) {
        const struct observation *each = &g_array_index(observations, struct observation, i);
        if (each->is_derived)
            continue;
        if (each->at != at)
            add_named(row, "@", "at", each->at ? each->at : "");
        at = each->at;
        add_named(row, VALUE_PREFIX, each->metric, number_real(each->value).text);
    }
}

void journal_format_launch(GString *out, const struct point *point, const struct launch *launch) {
    g_autoptr(GString) row = g_string_new("launch,");
    csv_add(row, point->id);
    csv_add_count(row, launch->attempt);
    csv_add_count(row, launch->round);
    csv_add(row, status_name(launch->status));
    csv_add_real(row, launch->elapsed);
    csv_add(row, launch->checksum);
    csv_add(row, launch->cause);
    csv_add(row, launch->log);
    add_repetitions(row, launch->repetitions);
    csv_add_record(row, launch->notes);
    for (size_t i = 0; i < record_size(launch->trace); i++)
        if (strcmp(record_name_at(launch->trace, i), "run") != 0)
            add_named(row, "@", record_name_at(launch->trace, i),
                      record_value_at(launch->trace, i));
    if (launch->is_profile)
        add_named(row, "@", "profile", "yes");
    add_named(row, "@", "pass", number_count(launch->pass).text);
    add_observations(row, launch->observations);
    if (record_get(launch->trace, "run"))
        add_named(row, "@", "run", record_get(launch->trace, "run"));
    add_line(out, row);
}

char *journal_point_of(const char *line) {
    static const char kind[] = ",launch,";
    return strnlen(line, HASH_LENGTH) == HASH_LENGTH && g_str_has_prefix(line + HASH_LENGTH, kind)
               ? g_strndup(line + HASH_LENGTH + strlen(kind), POINT_ID_SIZE - 1)
               : NULL;
}

static void read_repetitions(GArray *repetitions, const char *seconds, const char *work) {
    struct repetition repetition = {.work = NAN};
    for (char *end = NULL;; seconds = end) {
        if (*work) {
            repetition.work = g_ascii_strtod(work, &end);
            work = end;
        }
        repetition.seconds = g_ascii_strtod(seconds, &end);
        if (end == seconds)
            return;
        g_array_append_val(repetitions, repetition);
    }
}

static char *text_or_null(const char *field) {
    return *field ? g_strdup(field) : NULL;
}

static void read_observations(const char *const *fields, size_t count, struct launch *launch) {
    const char *at = NULL;
    for (size_t i = 0; i < count; i++) {
        const char *equals = strrchr(fields[i], '=');
        if (g_str_has_prefix(fields[i], "@at=")) {
            at = fields[i][strlen("@at=")] ? g_intern_string(fields[i] + strlen("@at=")) : NULL;
        } else if (g_str_has_prefix(fields[i], VALUE_PREFIX) && equals) {
            const char *start = fields[i] + strlen(VALUE_PREFIX);
            g_autofree char *metric = g_strndup(start, (size_t)(equals - start));
            launch_observe(launch, metric, at, g_ascii_strtod(equals + 1, NULL));
        }
    }
}

static void read_named(const struct point *point, const struct csv_row *row,
                       struct launch *launch) {
    size_t pass = FIXED;
    while (pass < row->count && !g_str_has_prefix(row->fields[pass], "@pass="))
        pass++;
    const bool is_format_1 = pass == row->count;
    g_autoptr(Record) named =
        csv_row_record(&(struct csv_row){row->fields, pass, row->line}, FIXED);
    launch->is_profile = record_flag(named, "@profile");
    record_unset(named, "@profile");
    for (size_t i = 0; i < record_size(named); i++) {
        const char *name = record_name_at(named, i), *value = record_value_at(named, i);
        if (*name == '@')
            record_set(launch->trace, name + 1, value);
        else if (is_format_1)
            point_read_column(point, launch, name, value);
        else
            record_set(launch->notes, name, value);
    }
    if (is_format_1)
        return;
    const char *last = row->fields[row->count - 1];
    if (g_str_has_prefix(last, "@run="))
        record_set(launch->trace, "run", last + strlen("@run="));
    launch->pass = (uint32_t)g_ascii_strtoull(row->fields[pass] + strlen("@pass="), NULL, 10);
    read_observations(row->fields + pass, row->count - pass, launch);
}

/* Both the run's value and `items` are lists, parted by semicolons. */
static void add_distinct(struct record *run, const char *key, const char *items) {
    enum { LONGEST = 2000 };
    const char *known = record_get(run, key);
    if (!items || g_strcmp0(known, items) == 0 || (known && strlen(known) > LONGEST))
        return;
    g_auto(GStrv) old = g_strsplit(known ? known : "", "; ", -1);
    g_auto(GStrv) fresh = g_strsplit(items, "; ", -1);
    g_autoptr(GString) list = g_string_new(known);
    for (char **item = fresh; *item; item++)
        if (!g_strv_contains((const char *const *)old, *item))
            g_string_append_printf(list, list->len ? "; %s" : "%s", *item);
    record_set(run, key, list->str);
}

/* The first line of a journal has Shoal's own compiler and flags. Those of a run are the ones of
 * the programs that it measured, which only its launches tell. */
static const struct {
    const char *key, *of_shoal;
} build_keys[] = {{"compiler", "shoal_compiler"}, {"flags", "shoal_flags"}};

static struct record *read_run(const struct csv_row *row) {
    struct record *run = csv_row_record(row, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(build_keys); i++) {
        add_distinct(run, build_keys[i].of_shoal, record_get(run, build_keys[i].key));
        record_unset(run, build_keys[i].key);
    }
    return run;
}

static void complete_run(struct record *run, const struct point *point,
                         const struct launch *launch) {
    add_distinct(run, "launcher", record_get(launch->trace, "launcher"));
    const bool is_users = point_runs_users_program(point);
    for (size_t i = 0; i < G_N_ELEMENTS(build_keys); i++)
        add_distinct(run, build_keys[i].key,
                     is_users ? record_get(launch->trace, build_keys[i].key)
                              : record_get(run, build_keys[i].of_shoal));
}

static bool read_launch(struct results *results, struct record *run, const struct csv_row *row) {
    enum status status = STATUS_OK;
    if (row->count < FIXED || !status_from_name(row->fields[STATUS], &status))
        return false;
    /* A point that we do not know was planned after we read the plan. */
    struct point *point = g_hash_table_lookup(results->by_id, row->fields[POINT]);
    if (!point)
        return true;
    struct launch *launch =
        launch_create((uint32_t)g_ascii_strtoull(row->fields[ROUND], NULL, 10), status);
    launch->attempt = (uint32_t)g_ascii_strtoull(row->fields[ATTEMPT], NULL, 10);
    launch->elapsed = g_ascii_strtod(row->fields[ELAPSED], NULL);
    launch->checksum = text_or_null(row->fields[CHECKSUM]);
    launch->cause = text_or_null(row->fields[CAUSE]);
    launch->log = text_or_null(row->fields[LOG]);
    read_repetitions(launch->repetitions, row->fields[SECONDS], row->fields[WORK]);
    read_named(point, row, launch);
    if (run)
        complete_run(run, point, launch);
    g_ptr_array_add(point->launches, launch);
    return true;
}

/* `run` is that of the lines so far. No two launches have the same line, as each names its run and
 * its attempt. */
static bool read_line(struct results *results, GHashTable *seen, struct record **run,
                      const char *line, size_t length) {
    length -= length && line[length - 1] == '\r';
    if (length <= HASH_LENGTH + 1)
        return false;
    const char *rest = line + HASH_LENGTH + 1;
    length -= HASH_LENGTH + 1;
    g_autofree char *hash = hash_of(rest, length);
    g_autoptr(CsvReader) reader = csv_reader_create("", rest, length, ',');
    struct csv_row row;
    if (memcmp(hash, line, HASH_LENGTH) != 0 || !csv_read(reader, &row, NULL))
        return false;
    gpointer known = NULL;
    const bool is_run = strcmp(row.fields[KIND], "run") == 0;
    const bool is_copy = g_hash_table_lookup_extended(seen, hash, NULL, &known);
    if (is_run)
        *run = is_copy ? known : read_run(&row);
    if (is_copy)
        return true;
    g_hash_table_insert(seen, g_steal_pointer(&hash), *run);
    if (is_run)
        g_ptr_array_add(results->runs, *run);
    return is_run || read_launch(results, *run, &row);
}

static bool read_file(struct results *results, GHashTable *seen, const char *path, GError **error) {
    g_autofree char *text = NULL;
    gsize length = 0;
    if (!g_file_get_contents(path, &text, &length, error))
        return false;
    size_t number = 1;
    struct record *run = NULL;
    for (const char *line = text, *end = NULL;
         (end = memchr(line, '\n', length - (size_t)(line - text))); line = end + 1, number++)
        if (!read_line(results, seen, &run, line, (size_t)(end - line)))
            message("%s:%zu: this line is damaged; its launch counts as missing", path, number);
    return true;
}

bool journals_read(struct results *results, const char *folder, GError **error) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) paths = files_list(folder, ".csv", error);
    for (guint i = 0; paths && i < paths->len; i++) {
        /* Hidden files are what rsync and macOS leave behind. */
        const bool is_hidden = strrchr(paths->pdata[i], '/')[1] == '.';
        if (!is_hidden && !read_file(results, seen, paths->pdata[i], error))
            return false;
    }
    return paths;
}
