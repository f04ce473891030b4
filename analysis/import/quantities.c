/* Reads the cells of the measure: times in any unit, or rates. */
#include "analysis/import/quantities.h"

#include "analysis/import/measure.h"
#include "analysis/import/numerals.h"
#include "common/error.h"
#include "common/number.h"

#include <math.h>

/* By a division where that is exact. */
static double in_seconds(double value, double unit) {
    return unit < 1 ? value / round(1 / unit) : value * unit;
}

/* The seconds in the unit of each code of the column of units. */
static GArray *read_units(const struct sheet *sheet, const struct field *units, GError **error) {
    const struct heading *heading = &sheet->measure->heading;
    const double usual = *heading->unit ? number_unit_seconds(heading->unit) : 1;
    if (isnan(usual) || heading->is_rate) {
        bad_input(error, "%s: the column \"%s\" is in \"%s\", which is no unit of time%s",
                  sheet->path, heading->text, *heading->unit ? heading->unit : heading->text,
                  heading->is_rate ? "; write rate= in place of seconds=" : "");
        return NULL;
    }
    g_autoptr(GArray) factors = g_array_new(false, false, sizeof(double));
    for (guint code = 0; code < (units ? units->texts->len : 1); code++) {
        g_autofree char *unit = trimmed(units ? units->texts->pdata[code] : "");
        const double factor = *unit ? number_unit_seconds(unit) : usual;
        g_array_append_val(factors, factor);
        if (isnan(factor) && !sheet_refuse(sheet, units, code,
                                           "which is no unit of time; name a rate with --column "
                                           "rate=HEADING, or this column with --key",
                                           error))
            return NULL;
    }
    return g_steal_pointer(&factors);
}

/* NaN for what is no time. `has_unit` is cleared if the cell is a bare number. */
static double read_time(const char *text, char mark, double unit, bool *has_unit) {
    struct numeral numeral;
    const char *rest = numeral_read(text, mark, &numeral);
    if (!rest)
        return NAN;
    *has_unit &= *rest != '\0';
    if (*rest) {
        g_autofree char *own = trimmed(rest);
        unit = number_unit_seconds(own);
    }
    if (!isnan(unit))
        return in_seconds(g_ascii_strtod(numeral.text, NULL), unit) + 0;
    return numeral_evidence(text) == EVIDENCE_NONE ? numeral_time(text) : NAN;
}

static bool check_value(const struct sheet *sheet, guint row, double value, char mark,
                        GError **error) {
    const struct field *measure = sheet->measure;
    const char *text = field_text(measure, row);
    const enum evidence other = mark == '.' ? EVIDENCE_COMMA : EVIDENCE_POINT;
    const bool is_time = g_str_equal(measure->name, METRIC_TIME);
    const char *cause = NULL;
    if (isnan(value) && numeral_evidence(text) == other)
        cause = mark == '.' ? "but other numbers have a decimal point"
                            : "but other numbers have a decimal comma";
    else if (is_time ? value < 0 || value > 1e15 || (value > 0 && value < 1e-30) : isinf(value))
        cause = is_time ? "which no run can take" : "which is too large";
    return !cause || sheet_refuse(sheet, measure, field_code(measure, row), cause, error);
}

static bool read_times(struct sheet *sheet, const struct field *units, char mark, GError **error) {
    struct field *measure = sheet->measure;
    const struct heading *heading = &measure->heading;
    g_autoptr(GArray) factors = read_units(sheet, units, error);
    bool have_units = true;
    measure->name = METRIC_TIME;
    for (guint row = 0; factors && row < sheet->rows; row++) {
        const double unit = g_array_index(factors, double, field_code(units, row));
        const double seconds = read_time(field_text(measure, row), mark, unit, &have_units);
        g_array_append_val(measure->numbers, seconds);
        if (!check_value(sheet, row, seconds, mark, error))
            return false;
    }
    if (!factors)
        return false;
    const bool is_plain = g_ascii_strcasecmp(heading->text, METRIC_TIME) == 0;
    if (units && *field_text(units, 0) && !sheet->is_wide)
        sheet_note(sheet, "read \"%s\" as the time, in %s.", heading->text,
                   units->codes ? "the unit beside it" : field_text(units, 0));
    else if (!is_plain && !*heading->unit && !have_units)
        sheet_note(sheet,
                   "read \"%s\" as the time. It names no unit, so seconds are assumed; --column "
                   "ms=HEADING would say otherwise.",
                   heading->text);
    else if (!is_plain)
        sheet_note(sheet, "read \"%s\" as the time, in %s.", heading->text,
                   have_units ? "the units of its cells" : heading->unit);
    return true;
}

/* A unit may follow each number or stand beside it, if it is always the same. */
static bool read_others(struct sheet *sheet, const struct field *units, char mark, GError **error) {
    struct field *measure = sheet->measure;
    struct heading *heading = &measure->heading;
    for (guint row = 0; row < sheet->rows; row++) {
        struct numeral numeral;
        const char *rest = numeral_read(field_text(measure, row), mark, &numeral);
        g_autofree char *unit = trimmed(rest && *rest ? rest : field_text(units, row));
        if (!*heading->unit && g_ascii_isalpha(*unit)) {
            g_free(heading->unit);
            heading->unit = g_strdup(unit);
        }
        const bool is_number = rest && (!*unit || g_str_equal(unit, heading->unit));
        const double value = is_number ? g_ascii_strtod(numeral.text, NULL) : NAN;
        if (rest && !is_number && g_ascii_isalpha(*unit))
            return bad_input(error,
                             "%s:%u: %s is in %s here, and in %s above; write all in one unit",
                             sheet->path, field_line(measure, field_code(measure, row)),
                             heading->text, unit, heading->unit);
        g_array_append_val(measure->numbers, value);
        if (!check_value(sheet, row, value, mark, error))
            return false;
    }
    sheet_note(sheet,
               "no column is the time of a run, so points are judged by \"%s\", and %s is better.",
               heading->text, heading->is_rate ? "higher" : "lower");
    return true;
}

bool quantities_read(struct sheet *sheet, char mark, GError **error) {
    struct field *measure = sheet->measure;
    const struct heading *heading = &measure->heading;
    const bool is_time =
        heading->claim == CLAIM_SECONDS || (!heading->is_rate && heading->claim != CLAIM_METRIC);
    if (!measure->is_by_row) { /* equal texts may be in different units */
        GPtrArray *texts = g_ptr_array_sized_new(sheet->rows);
        for (guint row = 0; row < sheet->rows; row++)
            g_ptr_array_add(texts, (char *)field_text(measure, row));
        g_ptr_array_unref(measure->texts);
        g_array_append_vals(g_array_set_size(measure->lines, 0), sheet->lines->data, sheet->rows);
        measure->texts = texts;
        measure->is_by_row = true;
    }
    measure->numbers = g_array_sized_new(false, false, sizeof(double), sheet->rows);
    measure->numeric = measure->charted = true;
    struct field *units = measure_units(sheet);
    const bool is_read = (is_time ? read_times : read_others)(sheet, units, mark, error);
    g_ptr_array_remove(sheet->fields, units);
    return is_read;
}
