/* The lines of a journal. */
#include "common/results/journal.h"

#include <math.h>
#include <string.h>

#include "common/csv.h"
#include "common/error.h"
#include "common/number.h"

enum { HASH_LENGTH = 8 };

/* After these come the facts as name=value, and the trace as @name=value. */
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
    for (size_t i = 0; i < record_size(launch->trace); i++) {
        g_autofree char *field = g_strconcat("@", record_name_at(launch->trace, i), "=",
                                             record_value_at(launch->trace, i), NULL);
        csv_add(row, field);
    }
    add_line(out, row);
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

static bool read_launch(struct results *results, const struct csv_row *row) {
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
    g_autoptr(Record) named = csv_row_record(row, FIXED);
    for (size_t i = 0; i < record_size(named); i++) {
        const char *name = record_name_at(named, i);
        record_set(*name == '@' ? launch->trace : launch->notes, name + (*name == '@'),
                   record_value_at(named, i));
    }

    /* A run finds its launcher only once its first line is written. */
    if (results->runs->len && record_get(launch->trace, "launcher"))
        record_set(results->runs->pdata[results->runs->len - 1], "launcher",
                   record_get(launch->trace, "launcher"));

    /* Attempts order the launches of several journals, since the nodes' clocks may disagree. */
    guint place = point->launches->len;
    for (; place > 0; place--) {
        const struct launch *before = point->launches->pdata[place - 1];
        if (before->attempt <= launch->attempt)
            break;
    }
    g_ptr_array_insert(point->launches, (gint)place, launch);
    return true;
}

static bool read_line(struct results *results, const char *line, size_t length) {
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
    if (strcmp(row.fields[KIND], "run") != 0)
        return read_launch(results, &row);
    g_ptr_array_add(results->runs, csv_row_record(&row, 1));
    return true;
}

bool journal_read(struct results *results, const char *path, GError **error) {
    g_autofree char *text = NULL;
    gsize length = 0;
    if (!g_file_get_contents(path, &text, &length, error))
        return false;
    size_t number = 1;
    for (const char *line = text, *end = NULL;
         (end = memchr(line, '\n', length - (size_t)(line - text))); line = end + 1, number++)
        if (!read_line(results, line, (size_t)(end - line)))
            message("%s:%zu: this line is damaged; its launch counts as missing", path, number);
    return true;
}
