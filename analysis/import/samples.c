/* One point's rows of a CSV file as its samples, statuses and notes. */
#include "analysis/import/samples.h"

#include "analysis/import/numerals.h"
#include "common/error.h"
#include "common/model/derive.h"
#include "common/model/sampling.h"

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
    g_autofree char *shown = text_shortened(text, 60);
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
            g_autofree char *shown = text_shortened(field->texts->pdata[code], 60);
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

/* The median of a field over some rows, or of the seconds if it is NULL. */
static double median_of(const struct sheet *sheet, const struct field *field, const guint *rows,
                        guint count, double *scratch) {
    size_t known = 0;
    for (guint i = 0; i < count; i++) {
        scratch[known] =
            field ? field_number(field, rows[i]) : g_array_index(sheet->seconds, double, rows[i]);
        known += isnan(scratch[known]) ? 0 : 1;
    }
    return known == 1 ? scratch[0] : sampling_median(scratch, known);
}

static bool is_observed(const struct field *field) {
    return g_str_equal(field->name, METRIC_WORK) ||
           (field->role == ROLE_METRIC && !g_str_equal(field->name, "timer_resolution"));
}

static void add_samples(struct point *point, const struct sheet *sheet, guint *rows, guint count) {
    g_autoptr(GArray) ends = find_launches(sheet, rows, count);
    g_autoptr(Launch) launch = launch_create(0, STATUS_OK);
    g_autofree double *scratch = g_new(double, count);
    const struct field *round = sheet_field(sheet, "round");
    const bool derives = experiment_metric(point->experiment, "bytes");
    struct sample sample = {.run = g_quark_from_string(sheet->path)};
    for (guint l = 0, start = 0; l < ends->len; start = g_array_index(ends, guint, l++)) {
        const guint length = g_array_index(ends, guint, l) - start;
        g_array_set_size(launch->observations, 0);
        launch_observe(launch, METRIC_TIME, NULL,
                       median_of(sheet, NULL, rows + start, length, scratch));
        for (guint f = 0; f < sheet->fields->len; f++) {
            const struct field *field = sheet->fields->pdata[f];
            const double value =
                is_observed(field) ? median_of(sheet, field, rows + start, length, scratch) : NAN;
            if (!isnan(value))
                launch_observe(launch, field->name, NULL, value);
        }
        if (derives)
            derive_observations(point->experiment, point->values, launch, NULL);
        sample.pass = *field_text(round, rows[start]) ? field_code(round, rows[start]) + 1 : 0;
        for (guint i = 0; i < launch->observations->len; i++) {
            const struct observation *each =
                &g_array_index(launch->observations, struct observation, i);
            if (each->is_derived)
                experiment_meet_metric(point->experiment, each->metric);
            sample.value = each->value;
            point_add_sample(point, each->metric, NULL, sample);
        }
    }
    point->rounds = ends->len;
}

/* The newest text of each measured column that gave no number. */
static void set_notes(struct launch *launch, const struct point *point, const struct sheet *sheet,
                      const guint *rows, guint count) {
    for (guint f = 0; f < sheet->fields->len; f++) {
        const struct field *field = sheet->fields->pdata[f];
        if (field->role != ROLE_METRIC || point_measurement(point, field->name, NULL))
            continue;
        const char *text = "";
        for (guint i = count; i-- > 0 && !*text;)
            text = field_text(field, rows[i]);
        if (*text)
            record_set(launch->notes, field->name, text);
    }
}

/* A file with statuses has had its checksums compared, perhaps within a tolerance; that cannot
 * apply to those that are no decimal numbers. No two numbers differ by more than twice the larger.
 */
static void set_checksum(struct launch *launch, struct point *point, const struct sheet *sheet,
                         const guint *rows, guint count) {
    const struct field *field = sheet_field(sheet, "checksum");
    for (guint i = 0; field && i < count; i++) {
        const char *text = field_text(field, rows[i]);
        if (!*text)
            continue;
        if (!launch->checksum)
            launch->checksum = g_strdup(text);
        if (sheet_field(sheet, "status") && !isnan(field_number(field, rows[i]))) {
            record_set(point->values, "tolerance", "2");
            return;
        }
        point->mismatch |= !g_str_equal(text, launch->checksum);
    }
}

void point_take_rows(struct point *point, const struct sheet *sheet, const guint8 *statuses,
                     guint *rows, guint count) {
    guint timed = 0;
    enum status last = STATUS_PENDING;
    for (guint i = 0; i < count; i++) {
        last = statuses[rows[i]];
        point->mismatch |= last == STATUS_MISMATCH;
        if (last == STATUS_FAILED || last == STATUS_TIMEOUT)
            point_add_launch(point, launch_create(0, last));
        if ((last == STATUS_OK || last == STATUS_MISMATCH) &&
            !isnan(g_array_index(sheet->seconds, double, rows[i])))
            rows[timed++] = rows[i];
    }
    if (!timed) {
        if (last == STATUS_SKIPPED || last == STATUS_PENDING)
            point_add_launch(point, launch_create(0, last));
        return;
    }
    struct launch *launch = launch_create(1, STATUS_OK);
    add_samples(point, sheet, rows, timed);
    set_notes(launch, point, sheet, rows, timed);
    set_checksum(launch, point, sheet, rows, timed);
    /* Only in Shoal's own files does the last row stand for the point's present state. */
    const bool ends_badly = sheet->native && (last == STATUS_FAILED || last == STATUS_TIMEOUT);
    g_ptr_array_insert(point->launches, ends_badly ? 0 : -1, launch);
}
