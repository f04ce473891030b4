/* The measure: which column it is, and what its cells say. */
#include "analysis/import/measure.h"

#include "analysis/import/numerals.h"
#include "common/error.h"
#include "common/number.h"
#include "common/text.h"

#include <math.h>

/* ---- Choosing its column ---- */

/* A cell such as "250 ms" is a time whatever its heading. "64m" may be a size. */
static enum claim claim_at(const GArray *headings, guint place, const GPtrArray *cells) {
    const struct heading *heading = &g_array_index(headings, struct heading, place);
    const char *cell = cells && place < cells->len ? cells->pdata[place] : "";
    const bool is_plain = heading->claim == CLAIM_NONE || heading->claim == CLAIM_AVERAGE;
    if (is_plain && !heading->is_given && g_str_has_suffix(cell, "s") && numeral_time(cell) >= 0)
        return CLAIM_SOME_TIME;
    /* hyperfine's CSV */
    if (place == 3 && g_str_equal(heading->name, "median") &&
        g_str_equal(g_array_index(headings, struct heading, 0).name, "command"))
        return CLAIM_MEDIAN_TIME;
    return heading->claim;
}

GArray *measure_choose(const GArray *headings, const GPtrArray *cells) {
    GArray *places = g_array_new(false, false, sizeof(guint));
    enum claim best = CLAIM_METRIC;
    bool has_rival = false, are_named = false, are_given = true;
    for (guint i = 0; i < headings->len; i++) {
        const enum claim claim = claim_at(headings, i, cells);
        has_rival |= claim == CLAIM_AVERAGE || claim == CLAIM_PART_TIME;
        if (claim > best)
            g_array_set_size(places, 0);
        best = MAX(best, claim);
        if (claim == best)
            g_array_append_val(places, i);
    }
    for (guint i = 0; i < places->len; i++) {
        const struct heading *heading =
            &g_array_index(headings, struct heading, g_array_index(places, guint, i));
        are_named |= heading->names_time || strstr(heading->name, METRIC_TIME);
        are_given &= heading->is_given;
    }
    /* "list (s)" and "heap (s)" are things to compare; "io_time" and "cpu_time" may be anything. */
    const bool is_wide = are_given || (best == CLAIM_SOME_TIME && !are_named);
    if (best == CLAIM_AVERAGE || best == CLAIM_PART_TIME || (best == CLAIM_SOME_TIME && has_rival))
        return g_array_set_size(places, 0);
    if (places->len > 1 && !is_wide)
        g_array_set_size(places, best <= CLAIM_RATE || best == CLAIM_SECONDS ? 1 : 0);
    return places;
}

void measure_take_best(struct sheet *sheet) {
    for (guint f = 0; f < sheet->fields->len; f++) {
        struct field *field = sheet->fields->pdata[f];
        if (field->heading.claim > (sheet->measure ? sheet->measure->heading.claim : CLAIM_NONE))
            sheet->measure = field;
    }
}

/* The column that gives the unit row by row, or NULL. Other columns of that name may be about
 * something else, such as the units of a neural net. */
static struct field *measure_units(const struct sheet *sheet) {
    for (guint f = 0; f < sheet->fields->len; f++) {
        struct field *field = sheet->fields->pdata[f];
        if (field->heading.meaning != MEANS_UNIT || field->type == CELLS_EXACT ||
            !field_is_free(sheet, field))
            continue;
        g_autofree char *first = trimmed(field_text(field, 0));
        if (number_unit_seconds(first) > 0 ||
            ((!sheet->measure || !*sheet->measure->heading.unit) &&
             (name_is_rate(first) || field->heading.names_time)))
            return field;
    }
    return NULL;
}

/* ---- Asking the user ---- */

/* What a column's cells show. Words, such as the X for a missing result, count for nothing. */
struct impression {
    double sum;
    bool has_numbers, has_fractions, has_others, starts_at_one;
};

static struct impression impression_of(const struct field *field) {
    struct impression seen = {0};
    for (guint code = 0; code < field->texts->len; code++) {
        const char *text = field->texts->pdata[code];
        const double value = numeral_value(text);
        seen.has_numbers |= !isnan(value);
        seen.has_fractions |= !isnan(value) && strpbrk(text, ".,:");
        seen.has_others |= isnan(value) && strpbrk(text, "0123456789");
        seen.starts_at_one |= code == 0 && value == 1;
        seen.sum += isnan(value) ? 0 : value;
    }
    return seen;
}

/* The median or the longest of those that claim to be times; else all unknown columns of fractions,
 * or the last one of numbers. */
static GPtrArray *likely_measures(const struct sheet *sheet) {
    GPtrArray *likely = g_ptr_array_new();
    struct field *claimant = NULL, *last = NULL;
    double most = -1;
    for (guint f = 0; f < sheet->fields->len; f++) {
        struct field *field = sheet->fields->pdata[f];
        const struct impression seen = impression_of(field);
        const enum meaning meaning = name_meaning(field->heading.label);
        if (!seen.has_numbers || seen.has_others || field->heading.is_given ||
            (meaning != MEANS_NOTHING && field->heading.claim < CLAIM_AVERAGE))
            continue;
        const double weight = g_str_equal(field->heading.name, "median") ? INFINITY : seen.sum;
        if (field->heading.claim >= CLAIM_AVERAGE && weight > most) {
            claimant = field;
            most = weight;
        }
        if (seen.has_fractions)
            g_ptr_array_add(likely, field);
        last = field;
    }
    if (claimant)
        g_ptr_array_set_size(likely, 0);
    if (likely->len == 0 && last)
        g_ptr_array_add(likely, claimant ? claimant : last);
    return likely;
}

bool measure_ask(const struct sheet *sheet, size_t line, GError **error) {
    g_autoptr(GPtrArray) likely = likely_measures(sheet), headings = g_ptr_array_new();
    g_autoptr(GString) flags = g_string_new(NULL);
    const char *kind = name_is_rate(field_text(measure_units(sheet), 0)) ? "rate" : METRIC_TIME;
    for (guint f = 0; f < sheet->fields->len; f++) {
        struct field *field = sheet->fields->pdata[f];
        const struct impression seen = impression_of(field);
        g_ptr_array_add(headings, field->heading.text);
        if (g_ptr_array_find(likely, field, NULL))
            g_string_append(flags, sheet_flag(sheet, kind, field));
        else if (f == 0 && g_str_equal(field->heading.name, "1") && seen.starts_at_one &&
                 likely->len && !seen.has_fractions)
            g_string_append(flags, sheet_flag(sheet, "cores", field)); /* it has no header */
    }
    g_autofree char *list = text_list(headings, 12), *shown = text_shortened(list, 200);
    for (char **mapping = sheet->options->columns; mapping && *mapping; mapping++)
        if (g_ascii_strncasecmp(*mapping, "seconds=", strlen("seconds=")) == 0)
            return bad_input(error, "%s:%zu: --column %s: there is no such column among %s",
                             sheet->path, line, *mapping, shown);
    return bad_input(error,
                     "%s:%zu: which of the columns %s hold the times? Name one, or several to "
                     "compare them; in place of seconds you can write ms, us, ns or rate, and "
                     "another cost is named with --metric. If this "
                     "guess is right, add%s",
                     sheet->path, line, shown, likely->len ? flags->str : " --column seconds=NAME");
}

/* ---- Rows that sum up others ---- */

bool measure_is_aggregate(const char *name) {
    static const char *const endings[] = {"_mean", "_median", "_stddev", "_cv",
                                          "_BigO", "_RMS",    NULL};
    const char *ending = strrchr(name, '_');
    return ending && g_strv_contains(endings, ending);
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
    g_autoptr(GArray) factors = read_units(sheet, units, error);
    if (!factors)
        return false;
    bool have_units = true;
    for (guint row = 0; row < sheet->rows; row++) {
        const double unit = g_array_index(factors, double, field_code(units, row));
        const double seconds = read_time(field_text(measure, row), mark, unit, &have_units);
        g_array_append_val(measure->numbers, seconds);
        if (!check_value(sheet, row, seconds, mark, error))
            return false;
    }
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
    const bool is_read =
        (measure_is_time(sheet) ? read_times : read_others)(sheet, units, mark, error);
    g_ptr_array_remove(sheet->fields, units);
    return is_read;
}
