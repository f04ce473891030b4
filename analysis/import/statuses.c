/* Which rows of a file are runs that went well. */
#include "analysis/import/statuses.h"

#include "analysis/import/numerals.h"
#include "common/error.h"
#include "common/text.h"

#include <math.h>

/* Each becomes a launch. */
enum { MOST_FAILURES = 1000000 };

static bool read_status(const char *text, enum status *status) {
    static const char *const fine[] = {"", "success", "pass", "passed", "done", "completed", NULL};
    static const char *const failed[] = {"fail", "failure", "error", "crashed", NULL};
    g_autofree char *word = g_ascii_strdown(text, -1);
    *status = g_strv_contains(failed, word) ? STATUS_FAILED : STATUS_OK;
    return status_from_name(word, status) || *status == STATUS_FAILED ||
           g_strv_contains(fine, word);
}

static bool lacks_measure(const struct sheet *sheet, guint row, GError **error) {
    const struct field *measure = sheet->measure;
    const bool is_time = g_str_equal(measure->name, METRIC_TIME);
    if (!is_blank(field_text(measure, row)))
        return sheet_refuse(
            sheet, measure, row,
            is_time ? "which is not a time" : "which is not a number in the column's unit", error);
    return sheet->has_gaps ||
           bad_input(error, "%s:%u: %s is empty; give a %s, or a status such as failed",
                     sheet->path, field_line(measure, field_code(measure, row)),
                     measure->heading.text, is_time ? "time" : "number");
}

/* A column such as exit_code that tells of a failure is no key, but a note. */
static void read_failures(const struct sheet *sheet, struct field *field, guint8 *statuses) {
    const char *pattern = name_failure_pattern(field->name);
    if (!pattern || sheet->is_native || !field_is_free(sheet, field))
        return;
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_CASELESS, 0, NULL);
    guint count = 0;
    for (guint row = 0; row < sheet->rows; row++)
        if (g_regex_match(regex, field_text(field, row), 0, NULL)) {
            statuses[row] = STATUS_FAILED;
            count++;
        }
    field->is_note = count > 0;
    if (count)
        sheet_note(sheet, "took %u row%s as failed, because of \"%s\".", count, text_plural(count),
                   field->heading.text);
}

guint8 *sheet_statuses(const struct sheet *sheet, GError **error) {
    const struct field *field = sheet_field(sheet, "status");
    g_autofree enum status *by_code = g_new0(enum status, field ? field->texts->len : 1);
    for (guint code = 0; field && code < field->texts->len; code++)
        if (!read_status(field->texts->pdata[code], &by_code[code])) {
            sheet_refuse(sheet, field, code,
                         "which is none of ok, failed, timeout, skipped, pending and "
                         "mismatch; write one of those, or pass --ignore status",
                         error);
            return NULL;
        }
    g_autofree guint8 *statuses = g_new(guint8, sheet->rows);
    for (guint row = 0; row < sheet->rows; row++)
        statuses[row] = (guint8)by_code[field_code(field, row)];
    for (guint f = 0; f < sheet->fields->len; f++)
        read_failures(sheet, sheet->fields->pdata[f], statuses);
    for (guint row = 0, failures = 0; row < sheet->rows; row++) {
        failures += statuses[row] == STATUS_FAILED || statuses[row] == STATUS_TIMEOUT;
        if (failures > MOST_FAILURES) {
            bad_input(error, "%s:%u: more than the limit of a million rows that failed",
                      sheet->path, field_line(sheet->measure, field_code(sheet->measure, row)));
            return NULL;
        }
        if (statuses[row] == STATUS_OK && isnan(field_number(sheet->measure, row)) &&
            !lacks_measure(sheet, row, error))
            return NULL;
    }
    return g_steal_pointer(&statuses);
}
