/* One point's rows of a CSV file as an entry's samples, status and facts. */
#include "analysis/import/samples.h"

#include "analysis/format.h"
#include "analysis/import/numerals.h"
#include "common/error.h"

#include <math.h>

static bool read_status(const char *text, enum status *status) {
    static const char *const fine[] = {"", "success", "pass", "passed", "done", "completed", NULL};
    static const char *const failed[] = {"fail", "failure", "error", "crashed", NULL};
    g_autofree char *word = g_ascii_strdown(text, -1);
    *status = g_strv_contains(failed, word) ? STATUS_FAILED : STATUS_OK;
    return status_from_name(word, status) || *status == STATUS_FAILED ||
           g_strv_contains(fine, word);
}

static bool lacks_time(const struct sheet *sheet, guint row, GError **error) {
    const char *text = sheet->timing->texts->pdata[row];
    g_autofree char *shown = format_shortened(text, 60);
    guint line = g_array_index(sheet->lines, guint, row);
    if (is_blank(text))
        return bad_input(error, "%s:%u: seconds is empty; give a time, or a status such as failed",
                         sheet->path, line);
    return bad_input(error, "%s:%u: seconds is \"%s\", which is not a time", sheet->path, line,
                     shown);
}

guint8 *sheet_statuses(const struct sheet *sheet, GError **error) {
    const struct field *field = sheet_field(sheet, "status");
    g_autofree enum status *by_code = g_new0(enum status, field ? field->texts->len : 1);
    for (guint code = 0; field && code < field->texts->len; code++)
        if (!read_status(field->texts->pdata[code], &by_code[code])) {
            g_autofree char *shown = format_shortened(field->texts->pdata[code], 60);
            bad_input(error,
                      "%s:%u: status is \"%s\"; write ok, failed, timeout, skipped, pending or "
                      "mismatch, or pass --ignore status",
                      sheet->path, g_array_index(field->lines, guint, code), shown);
            return NULL;
        }
    g_autofree guint8 *statuses = g_new(guint8, sheet->rows);
    for (guint row = 0; row < sheet->rows; row++) {
        statuses[row] = (guint8)by_code[field_code(field, row)];
        if (statuses[row] == STATUS_OK && isnan(g_array_index(sheet->seconds, double, row)) &&
            !lacks_time(sheet, row, error))
            return NULL;
    }
    return g_steal_pointer(&statuses);
}

/* The rows that have a time, launch by launch. */
struct launches {
    const guint *rows;
    GArray *ends; /* guint: where in `rows` each launch ends */
};

static int by_round(const void *left, const void *right, void *round) {
    guint a = field_code(round, *(const guint *)left), b = field_code(round, *(const guint *)right);
    return (a > b) - (a < b);
}

/* A launch is a round. Drivers that were run by hand all say round 1, so a launch also ends where
 * the repetitions start again. */
static GArray *find_launches(const struct sheet *sheet, guint *rows, guint count) {
    struct field *round = sheet_field(sheet, "round");
    const struct field *rep = sheet_field(sheet, "rep");
    GArray *ends = g_array_new(false, false, sizeof(guint));
    if (round) {
        GArray *sorted = g_array_append_vals(g_array_new(false, false, sizeof(guint)), rows, count);
        g_array_sort_with_data(sorted, by_round, round); /* stable */
        for (guint i = 0; i < count; i++)
            rows[i] = g_array_index(sorted, guint, i);
        g_array_unref(sorted);
    }
    for (guint start = 0, end = 1; end <= count; end++) {
        bool goes_on = end < count && *field_text(round, rows[start]) &&
                       field_code(round, rows[end]) == field_code(round, rows[start]) &&
                       !(*field_text(rep, rows[end]) &&
                         field_code(rep, rows[end]) == field_code(rep, rows[start]));
        if (!goes_on) {
            g_array_append_val(ends, end);
            start = end;
        }
    }
    return ends;
}

/* Appends each launch's median of a field, or of the seconds if that is NULL. */
static void add_medians(GArray *medians, const struct sheet *sheet, const struct field *field,
                        const struct launches *launches) {
    g_autoptr(GArray) values = g_array_new(false, false, sizeof(double));
    for (guint l = 0, i = 0; l < launches->ends->len; l++) {
        bool all_same = true;
        for (g_array_set_size(values, 0); i < g_array_index(launches->ends, guint, l); i++) {
            guint row = launches->rows[i];
            double value =
                field ? field_number(field, row) : g_array_index(sheet->seconds, double, row);
            if (!isnan(value))
                all_same &= value == g_array_index(g_array_append_val(values, value), double, 0);
        }
        double median =
            sampling_median(doubles_of(values), all_same ? MIN(values->len, 1) : values->len);
        if (values->len)
            g_array_append_val(medians, median);
    }
}

static double median_of(const struct sheet *sheet, const struct field *field,
                        const struct launches *launches) {
    if (!field->codes)
        return field_number(field, 0);
    g_autoptr(GArray) medians = g_array_new(false, false, sizeof(double));
    add_medians(medians, sheet, field, launches);
    return sampling_median(doubles_of(medians), medians->len);
}

static void set_facts(struct entry *entry, const struct sheet *sheet,
                      const struct launches *launches, guint count) {
    for (guint f = 0; f < sheet->fields->len; f++) {
        const struct field *field = sheet->fields->pdata[f];
        if (g_str_equal(field->name, "work"))
            entry->work = median_of(sheet, field, launches);
        if (field->role != ROLE_METRIC)
            continue;
        double median = median_of(sheet, field, launches);
        const char *text = "";
        for (guint i = count; i-- > 0 && isnan(median) && !*text;)
            text = field_text(field, launches->rows[i]);
        if (!isnan(median))
            record_set_real(entry->facts, field->name, median);
        else if (*text)
            record_set(entry->facts, field->name, text);
    }
}

/* A file with statuses has had its checksums compared, perhaps within a tolerance; that cannot
 * apply to those that are no decimal numbers. */
static void set_checksum(struct entry *entry, const struct sheet *sheet, const guint *rows,
                         guint count) {
    const struct field *field = sheet_field(sheet, "checksum");
    for (guint i = 0; field && i < count; i++) {
        const char *text = field_text(field, rows[i]);
        if (*text && !entry->checksum) {
            entry->checksum = g_strdup(text);
            entry->exact = !sheet_field(sheet, "status") || isnan(field_number(field, rows[i]));
        } else if (*text && entry->exact && !g_str_equal(text, entry->checksum)) {
            entry->status = STATUS_MISMATCH;
        }
    }
}

void entry_take_rows(struct entry *entry, const struct sheet *sheet, const guint8 *statuses,
                     guint *rows, guint count) {
    guint timed = 0;
    bool mismatch = false;
    for (guint i = 0; i < count; i++) {
        enum status status = entry->status = statuses[rows[i]];
        mismatch |= status == STATUS_MISMATCH;
        entry->failed_launches += status == STATUS_FAILED || status == STATUS_TIMEOUT;
        if ((status == STATUS_OK || status == STATUS_MISMATCH) &&
            !isnan(g_array_index(sheet->seconds, double, rows[i])))
            rows[timed++] = rows[i];
    }
    /* Only in Shoal's own files does the last row stand for the point's present state. */
    if (mismatch)
        entry->status = STATUS_MISMATCH;
    else if (timed && !(sheet->native && entry->failed_launches))
        entry->status = STATUS_OK;
    if (!timed)
        return;

    g_autoptr(GArray) ends = find_launches(sheet, rows, timed);
    struct launches launches = {rows, ends};
    add_medians(entry->samples, sheet, NULL, &launches);
    set_facts(entry, sheet, &launches, timed);
    set_checksum(entry, sheet, rows, timed);
}
