/* The measure: which column it is, and what its cells say. */
#include "analysis/import/sheet.h"
#include "common/error.h"
#include "common/number.h"
#include "common/text.h"

/* ---- Choosing its column ---- */

/* The seconds in "ms" or "ms/op"; else NaN. */
static double unit_seconds(const char *unit) {
    g_autofree char *part = g_strndup(unit, strcspn(unit, "/")), *time = trimmed(part);
    return strchr(unit, '/') && name_is_rate(unit) ? NAN : number_unit_seconds(time);
}

/* A cell such as "250 ms" is a time whatever its heading, and so is a value with its unit in
 * another column. "64m" may be a size. */
static enum claim claim_at(const GArray *headings, guint place, const GPtrArray *cells) {
    const struct heading *all = &g_array_index(headings, struct heading, 0), *heading = &all[place];
    if (!cells || heading->is_flagged || (heading->claim && heading->claim != CLAIM_AVERAGE))
        return heading->claim;
    const char *cell = place < cells->len ? cells->pdata[place] : "";
    bool has_unit = g_str_has_suffix(cell, "s") && numeral_time(cell) >= 0;
    for (guint i = 0; heading->meaning == MEANS_VALUE && i < MIN(headings->len, cells->len); i++)
        has_unit |= all[i].meaning == MEANS_UNIT && !all[i].is_flagged &&
                    (unit_seconds(cells->pdata[i]) > 0 || name_is_rate(cells->pdata[i]));
    return has_unit ? CLAIM_SOME_TIME : heading->claim;
}

GArray *measure_choose(const GArray *headings, const GPtrArray *cells) {
    GArray *places = g_array_new(false, false, sizeof(guint));
    enum claim best = CLAIM_METRIC;
    bool has_rival = false, are_named = false, are_given = true;
    for (guint i = 0; i < headings->len; i++)
        best = MAX(best, claim_at(headings, i, cells));
    for (guint i = 0; i < headings->len; i++) {
        const struct heading *heading = &g_array_index(headings, struct heading, i);
        const enum claim claim = claim_at(headings, i, cells);
        has_rival |= claim == CLAIM_AVERAGE || claim == CLAIM_PART_TIME;
        if (claim != best)
            continue;
        g_array_append_val(places, i);
        are_named |= heading->names_time || strstr(heading->name, METRIC_TIME);
        are_given &= heading->is_given;
    }
    if (!cells)
        return g_array_set_size(places, MIN(places->len, 1));
    /* "list (s)" and "heap (s)" are things to compare; "io_time" and "cpu_time" may be anything. */
    const bool is_wide = are_given || (best == CLAIM_SOME_TIME && !are_named);
    if (best == CLAIM_AVERAGE || best == CLAIM_PART_TIME || (best == CLAIM_SOME_TIME && has_rival))
        return g_array_set_size(places, 0);
    if (places->len > 1 && !is_wide)
        g_array_set_size(places, best <= CLAIM_RATE || best == CLAIM_SECONDS ? 1 : 0);
    return places;
}

bool measure_take_best(struct sheet *sheet, size_t line, GError **error) {
    for (guint f = 0; f < sheet->fields->len; f++)
        if (sheet_field_at(sheet, f)->heading.claim >
            (sheet->measure ? sheet->measure->heading.claim : CLAIM_NONE))
            sheet->measure = sheet_field_at(sheet, f);
    return sheet->measure || measure_ask(sheet, line, error);
}

bool measure_ask(const struct sheet *sheet, size_t line, GError **error) {
    g_autoptr(GPtrArray) headings = g_ptr_array_new();
    for (guint f = 0; f < sheet->fields->len; f++)
        g_ptr_array_add(headings, sheet_field_at(sheet, f)->heading.text);
    g_autofree char *list = text_list(headings, 12), *shown = text_shortened(list, 200);
    for (char **mapping = sheet->options->columns; mapping && *mapping; mapping++)
        if (g_ascii_strncasecmp(*mapping, "seconds=", strlen("seconds=")) == 0)
            return bad_input(error, "%s:%zu: --column %s: there is no such column among %s",
                             sheet->path, line, *mapping, shown);
    return bad_input(error,
                     "%s:%zu: which of the columns %s hold the times? The file does not say. Name "
                     "a time with --column seconds=HEADING (or ms, us, ns), a rate with --column "
                     "rate=HEADING, or another cost with --metric HEADING. Name several to "
                     "compare them. For speed-ups, --column cores=HEADING names the processors",
                     sheet->path, line, shown);
}

/* ---- Rows that sum up others ---- */

bool measure_is_aggregate(const char *name) {
    const char *ending = strrchr(name, '_');
    return ending && has_match("(?-i)^_(mean|median|stddev|cv|BigO|RMS)$", ending);
}

bool measure_tell_aggregates(const struct sheet *sheet, size_t count, GError **error) {
    if (count && !sheet->rows)
        return bad_input(error,
                         "%s: it holds no timings, only %zu aggregate%s such as a mean or a "
                         "standard deviation; run the benchmark so that it prints each repetition",
                         sheet->path, count, text_plural(count));
    sheet_note_skipped(sheet, count, "row", "with an aggregate, such as a mean, of other rows");
    return true;
}

/* ---- Its cells: times in any unit, or rates ---- */

bool measure_is_time(const struct sheet *sheet) {
    const struct heading *heading = &sheet->measure->heading;
    return heading->claim == CLAIM_SECONDS || (!heading->is_rate && heading->claim != CLAIM_METRIC);
}

/* The column that gives the unit row by row, or NULL. Other columns of that name may be about
 * something else, such as the units of a neural net. */
static struct field *measure_units(const struct sheet *sheet) {
    for (guint f = 0; f < sheet->fields->len; f++) {
        struct field *field = sheet->fields->pdata[f];
        const char *first = field_text(field, 0);
        if (field->heading.meaning == MEANS_UNIT && field->type != CELLS_EXACT &&
            field_is_free(sheet, field) &&
            (unit_seconds(first) > 0 || (!*sheet->measure->heading.unit &&
                                         (name_is_rate(first) || field->heading.names_time))))
            return field;
    }
    return NULL;
}

/* The rows in each unit of rate become an experiment, which is judged by a metric of that name. */
static void split_off_rates(struct sheet *sheet, struct field *units) {
    const char **values = (const char **)sheet->measure->texts->pdata;
    g_autofree const char **names = g_new0(const char *, sheet->rows);
    enum { MOST_UNITS = 100 };
    for (guint code = 0; code < MIN(units->texts->len, MOST_UNITS); code++) {
        const char *unit = units->texts->pdata[code];
        if (!name_is_rate(unit))
            continue;
        g_autofree const char **rates = g_new0(const char *, sheet->rows);
        for (guint row = 0; row < sheet->rows; row++)
            if (field_code(units, row) == code) {
                rates[row] = values[row];
                values[row] = "";
                names[row] = unit;
            }
        g_autofree char *heading = g_strconcat(TIMINGS_METRIC, unit, NULL);
        sheet_add_column(sheet, heading, rates)->type = CELLS_AMOUNTS;
        sheet_note(sheet, "read the rows in %s as rates, so higher is better.", unit);
        units->texts->pdata[code] = (char *)"";
        sheet->has_gaps = true;
    }
    if (sheet->has_gaps)
        sheet_add_column(sheet, "experiment", names);
}

/* NaN for what is no time. `has_unit` is cleared if the cell is a bare number. */
static double read_time(const char *text, char mark, double unit, bool *has_unit) {
    struct numeral numeral;
    const char *rest = numeral_read(text, mark, &numeral);
    if (!rest)
        return NAN;
    *has_unit &= *rest != '\0';
    unit = *rest ? unit_seconds(rest) : unit;
    const double value = g_ascii_strtod(numeral.text, NULL) + 0;
    if (!isnan(unit)) /* by a division where that is exact */
        return unit < 1 ? value / round(1 / unit) : value * unit;
    return numeral_evidence(text) == EVIDENCE_NONE ? numeral_time(text) : NAN;
}

static bool check_value(const struct sheet *sheet, guint row, double value, char mark,
                        GError **error) {
    const struct field *measure = sheet->measure;
    const char *text = field_text(measure, row);
    const enum evidence other = mark == '.' ? EVIDENCE_COMMA : EVIDENCE_POINT;
    const bool is_time = measure_is_time(sheet);
    const char *cause = NULL;
    if (isnan(value) && numeral_evidence(text) == other)
        cause = mark == '.' ? "but other numbers have a decimal point"
                            : "but other numbers have a decimal comma";
    else if (is_time ? value < 0 || value > 1e15 || (value > 0 && value < 1e-30) : isinf(value))
        cause = is_time ? "which no run can take" : "which is too large";
    return !cause || sheet_refuse(sheet, measure, row, cause, error);
}

static bool read_times(struct sheet *sheet, const struct field *units, char mark, GError **error) {
    struct field *measure = sheet->measure;
    const struct heading *heading = &measure->heading;
    const double usual = *heading->unit ? unit_seconds(heading->unit) : 1;
    if (isnan(usual) || heading->is_rate)
        return bad_input(error, "%s: the column \"%s\" is in \"%s\", which is no unit of time%s",
                         sheet->path, heading->text, *heading->unit ? heading->unit : heading->text,
                         heading->is_rate ? "; write rate= in place of seconds=" : "");
    bool have_units = true;
    double unit = usual;
    for (guint row = 0; row < sheet->rows; row++) {
        if (units && (row == 0 || field_code(units, row) != field_code(units, row - 1)))
            unit = is_blank(field_text(units, row)) ? usual : unit_seconds(field_text(units, row));
        if (isnan(unit))
            return sheet_refuse(sheet, units, field_code(units, row),
                                "which is no unit of time, nor a rate; delete such rows, or name "
                                "this column with --key",
                                error);
        const double seconds = read_time(field_text(measure, row), mark, unit, &have_units);
        g_array_append_val(measure->numbers, seconds);
        if (!check_value(sheet, row, seconds, mark, error))
            return false;
    }
    if (g_ascii_strcasecmp(heading->text, METRIC_TIME) == 0 && (!units || sheet->is_wide))
        return true;
    const char *stated = have_units ? "the units of its cells" : heading->unit;
    if (units && *field_text(units, 0))
        stated = field_varies(units) ? "the unit beside it" : field_text(units, 0);
    if (!*stated && !(units && sheet->has_gaps))
        sheet_note(sheet,
                   "read \"%s\" as the time. It names no unit, so seconds are assumed; --column "
                   "ms=HEADING would say otherwise.",
                   heading->text);
    else if (!units || !sheet->has_gaps)
        sheet_note(sheet, "read \"%s\" as the time, in %s.", heading->text, stated);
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
            return bad_input(
                error, "%s:%u: %s is in %s here, and in %s above; write all in one unit",
                sheet->path, sheet_line(sheet, row), heading->text, unit, heading->unit);
        g_array_append_val(measure->numbers, value);
        if (!check_value(sheet, row, value, mark, error))
            return false;
    }
    sheet_note(sheet,
               "no column is the time of a run, so points are judged by \"%s\", and %s is better.",
               heading->text, heading->is_rate ? "higher" : "lower");
    return true;
}

bool measure_read(struct sheet *sheet, char mark, GError **error) {
    struct field *measure = sheet->measure;
    if (!measure->is_by_row) { /* equal texts may be in different units */
        GPtrArray *texts = g_ptr_array_sized_new(sheet->rows);
        for (guint row = 0; row < sheet->rows; row++)
            g_ptr_array_add(texts, (char *)field_text(measure, row));
        g_ptr_array_unref(measure->texts);
        measure->texts = texts;
        measure->is_by_row = true;
    }
    measure->numbers = g_array_sized_new(false, false, sizeof(double), sheet->rows);
    measure->numeric = true;
    struct field *units = measure_units(sheet);
    if (units && measure_is_time(sheet) && !sheet_field(sheet, "experiment"))
        split_off_rates(sheet, units);
    const bool is_read =
        (measure_is_time(sheet) ? read_times : read_others)(sheet, units, mark, error);
    g_ptr_array_remove(sheet->fields, units);
    return is_read;
}
