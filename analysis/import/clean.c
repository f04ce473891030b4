/* Turns a sheet's cells into values: numbers in one spelling, texts without blanks around them. */
#include "analysis/import/clean.h"

#include "analysis/import/decimal.h"
#include "analysis/import/numerals.h"
#include "analysis/import/quantities.h"
#include "common/error.h"
#include "common/number.h"

#include <math.h>

/* Whole numbers keep all their digits, since a seed has more than a double holds. */
static bool read_number(const char *text, char mark, bool counts, struct number_text *canonical) {
    struct numeral numeral;
    const char *rest = numeral_read(text, mark, &numeral);
    if (!rest || (*rest && !counts))
        return false;
    g_strlcat(numeral.text, rest, sizeof numeral.text);
    uint64_t count = 0;
    double value = 0;
    if (number_parse_count(numeral.text, &count))
        *canonical = number_count(count);
    else if (number_parse_real(numeral.text, &value))
        *canonical = number_real(value);
    else
        return false;
    return true;
}

/* 1.1 and 1.10 in one column are two versions rather than two spellings of a number. */
static bool holds_versions(const struct field *field) {
    enum { MOST_VERSIONS = 100 };
    for (guint code = 0; code < field->texts->len && field->texts->len <= MOST_VERSIONS; code++) {
        const char *text = field->texts->pdata[code], *point = strchr(text, '.');
        g_autofree char *longer = g_strconcat(text, "0", NULL);
        if (point && point[1] > '0' && !point[2] && g_hash_table_contains(field->index, longer))
            return true;
    }
    return false;
}

/* Takes the text, and gives each accented letter one spelling. */
static char *composed(char *text) {
    g_autofree char *taken = text;
    return g_str_is_ascii(taken) ? g_steal_pointer(&taken)
                                 : g_utf8_normalize(taken, -1, G_NORMALIZE_NFC);
}

static bool means_nothing(const char *text) {
    static const char *const words[] = {"-",   "–",   "—",    "NA",   "N/A",  "n/a", "#N/A",
                                        "NaN", "nan", "null", "NULL", "None", NULL};
    return g_strv_contains(words, text);
}

/* A sum or a mean below the table would pass for a point. A variant may be called "sum", but then
 * its row is as full as the first. */
static bool check_footer(const struct sheet *sheet, GError **error) {
    enum { LAST_ROWS = 4 };
    for (guint row = MAX(sheet->rows, LAST_ROWS + 1) - LAST_ROWS; row < sheet->rows; row++) {
        const struct field *first = NULL;
        bool gaps = false;
        for (guint f = 0; f < sheet->fields->len; f++) {
            const struct field *field = sheet->fields->pdata[f];
            bool blank = field == sheet->measure || is_blank(field_text(field, row));
            first = first || blank ? first : field;
            gaps |= blank && field != sheet->measure && !is_blank(field_text(field, 0));
        }
        const char *pattern = gaps ? "^ *((grand |sub)?totals?|sum|average|mean|median)[ :]*$"
                                   : "^ *(grand )?totals?[ :]*$";
        if (first &&
            field_line(first, field_code(first, row)) ==
                field_line(sheet->measure, field_code(sheet->measure, row)) &&
            (gaps || row + 1 == sheet->rows) &&
            g_regex_match_simple(pattern, field_text(first, row), G_REGEX_CASELESS, 0))
            return sheet_refuse(sheet, first, field_code(first, row),
                                "which looks like a row of totals; delete that row", error);
    }
    return true;
}

static bool clean_field(const struct sheet *sheet, struct field *field, char usual_mark,
                        GError **error) {
    static const char *const counts[] = {"cores", "ranks", "threads", "nodes", NULL};
    static const char *const amounts[] = {"size", "steps", "work", NULL};
    bool is_count = g_strv_contains(counts, field->name);
    bool is_amount = !sheet->is_declared && g_strv_contains(amounts, field->name);
    bool is_exact = sheet->is_declared && usual_mark == '.'; /* as Shoal wrote it */
    bool is_text = field_holds_names(field) ||
                   (!is_exact && !field->heading.is_metric && holds_versions(field));
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    guint numbers = 0, first_text = G_MAXUINT;
    const char mark = decimal_of(field, usual_mark);
    field->numbers = g_array_new(false, false, sizeof(double));
    for (guint code = 0; code < field->texts->len; code++) {
        const char *cell = csv_unguard(field->texts->pdata[code]);
        g_autofree char *text = composed(trimmed(cell));
        struct number_text canonical;
        bool is_number = !is_text && read_number(text, mark, is_count || is_amount, &canonical);
        const char *value = is_number                         ? canonical.text
                            : !is_text && means_nothing(text) ? ""
                                                              : text;
        double number = is_number ? g_ascii_strtod(value, NULL) : NAN;
        if (is_count && *value && !(number >= 1 && number < 1e12 && number == floor(number)))
            return sheet_refuse(sheet, field, code, "which is no count of processors", error);
        numbers += is_number;
        first_text = *value && !is_number ? MIN(first_text, code) : first_text;
        g_array_append_val(field->numbers, number);
        value = is_exact ? text : value;
        g_ptr_array_add(values, g_str_equal(cell, value)
                                    ? (char *)cell
                                    : g_string_chunk_insert(sheet->chunk, value));
    }
    if (is_amount && first_text != G_MAXUINT && (numbers || g_str_equal(field->name, "work")))
        return sheet_refuse(sheet, field, first_text, "which is not a number", error);
    field->numeric = numbers && first_text == G_MAXUINT;
    field_recode(field, values);
    return true;
}

static bool check_names(const struct sheet *sheet, char **names, const char *flag, GError **error) {
    for (; names && *names; names++) {
        char *equals = g_str_equal(flag, "column") ? strchr(*names, '=') : NULL;
        /* The columns of a wide table are no fields, but the values of one. */
        bool found = equals && sheet->is_wide;
        for (guint f = 0; f < sheet->fields->len; f++)
            found |= heading_is_among(&((const struct field *)sheet->fields->pdata[f])->heading,
                                      (char *[]){equals ? equals + 1 : *names, NULL});
        if (!found)
            return bad_input(error, "%s: --%s %s: there is no such column", sheet->path, flag,
                             *names);
    }
    return true;
}

static bool obey_flags(struct sheet *sheet, GError **error) {
    const struct import_options *options = sheet->options;
    if (!check_names(sheet, options->columns, "column", error) ||
        !check_names(sheet, options->keys, "key", error) ||
        !check_names(sheet, options->metrics, "metric", error) ||
        !check_names(sheet, options->ignored, "ignore", error))
        return false;
    for (guint f = sheet->fields->len; f-- > 0;) {
        const struct field *field = sheet->fields->pdata[f];
        for (char **name = options->ignored; name && *name && field != sheet->measure; name++)
            if (heading_is(field->heading.text, *name)) {
                g_ptr_array_remove_index(sheet->fields, f);
                break;
            }
    }
    return true;
}

bool sheet_clean(struct sheet *sheet, GError **error) {
    char mark = '.';
    const bool may_have_totals =
        sheet->separator &&
        is_blank(field_text(sheet_field(sheet, TIMINGS_POINT), sheet->rows - 1));
    if (!obey_flags(sheet, error) || (may_have_totals && !check_footer(sheet, error)) ||
        !decimal_find(sheet, &mark, error) || !quantities_read(sheet, mark, error))
        return false;
    for (guint f = 0; f < sheet->fields->len; f++)
        if (sheet->fields->pdata[f] != sheet->measure &&
            !clean_field(sheet, sheet->fields->pdata[f], mark, error))
            return false;
    return true;
}
