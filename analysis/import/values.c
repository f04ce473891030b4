/* Turns a sheet's cells into values: numbers in one spelling, texts without blanks around them. */
#include "analysis/import/values.h"

#include "analysis/import/measure.h"
#include "analysis/import/numerals.h"
#include "common/error.h"
#include "common/number.h"

#include <math.h>

/* ---- The decimal mark ---- */

/* The first firm evidence in a column; else whether any was ambiguous, and which in `code`. */
static enum evidence weigh(const struct field *field, guint *code) {
    enum evidence found = EVIDENCE_NONE;
    for (guint i = 0; field->type != CELLS_NAMES && i < field->texts->len; i++) {
        enum evidence evidence = numeral_evidence(field->texts->pdata[i]);
        if (evidence == EVIDENCE_POINT || evidence == EVIDENCE_COMMA)
            return evidence;
        if (evidence == EVIDENCE_AMBIGUOUS && found == EVIDENCE_NONE) {
            found = evidence;
            *code = i;
        }
    }
    return found;
}

/* Sets `mark` to '.' or ','. The measure is asked first. Where no column settles it, only the mark
 * that usually goes with the separator is taken on trust. */
static bool find_mark(const struct sheet *sheet, char *mark, GError **error) {
    *mark = (char)(sheet->separator ? sheet->options->decimal : '.'); /* JSON has points */
    if (*mark)
        return true;
    const struct field *doubted = NULL;
    guint code = 0;
    for (guint f = 0; f <= sheet->fields->len; f++) {
        const struct field *field = f ? sheet->fields->pdata[f - 1] : sheet->measure;
        if (field->type == CELLS_EXACT && field->is_key) /* "1,500" may be a list */
            continue;
        guint own_code = 0;
        enum evidence evidence = weigh(field, &own_code);
        bool is_list = evidence == EVIDENCE_COMMA && f && sheet->separator == ',';
        if ((evidence == EVIDENCE_POINT || evidence == EVIDENCE_COMMA) && !is_list) {
            *mark = evidence == EVIDENCE_POINT ? '.' : ',';
            return true;
        }
        if (evidence == EVIDENCE_AMBIGUOUS && !doubted) {
            doubted = field;
            code = own_code;
        }
    }
    const char *text = doubted ? doubted->texts->pdata[code] : "";
    *mark = strchr(text, ',') ? ',' : '.';
    if (!doubted || (*mark == '.' && sheet->separator != ';'))
        return true;
    if (*mark == '.' || sheet->separator != ';' || doubted != sheet->measure)
        return sheet_refuse(
            sheet, doubted, code,
            "which may have three decimals or be in thousands; say which mark is the "
            "decimal one with --decimal point or --decimal comma",
            error);
    sheet_note(sheet, "read the comma in \"%s\" (line %u) as a decimal comma.", text,
               field_first_line(sheet, doubted, code));
    return true;
}

/* ---- Cells ---- */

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

static enum cell_type type_of(const struct heading *heading) {
    static const enum cell_type types[TIMINGS_COLUMNS] = {
        [TIMINGS_EXPERIMENT] = CELLS_NAMES, [TIMINGS_WORKLOAD] = CELLS_NAMES,
        [TIMINGS_VARIANT] = CELLS_NAMES,    [TIMINGS_LABEL] = CELLS_NAMES,
        [TIMINGS_STATUS] = CELLS_NAMES,     [TIMINGS_PLACEMENT] = CELLS_NAMES,
        [TIMINGS_POINT] = CELLS_NAMES,      [TIMINGS_RUN] = CELLS_NAMES,
        [TIMINGS_DECLARES] = CELLS_NAMES,   [TIMINGS_SIZE] = CELLS_AMOUNTS,
        [TIMINGS_STEPS] = CELLS_AMOUNTS,    [TIMINGS_WORK] = CELLS_AMOUNTS,
        [TIMINGS_NODES] = CELLS_COUNTS,     [TIMINGS_CORES] = CELLS_COUNTS,
        [TIMINGS_RANKS] = CELLS_COUNTS,     [TIMINGS_THREADS] = CELLS_COUNTS};
    /* "1,2" among the modules is a list. */
    const struct option_spec *key = options_find(sweep_keys, heading->name);
    const bool is_list = key && key->shape == SHAPE_LIST && key->role == ROLE_METHOD;
    return types[heading->own] ? types[heading->own] : is_list ? CELLS_NAMES : CELLS_ANY;
}

static bool read_field(const struct sheet *sheet, struct field *field, char usual_mark,
                       GError **error) {
    guint unused = 0;
    /* A spreadsheet with decimal commas leaves a column with points as it found it. */
    const char mark = (char)(weigh(field, &unused) == EVIDENCE_POINT ? '.' : usual_mark);
    const bool is_count = field->type == CELLS_COUNTS, is_amount = field->type == CELLS_AMOUNTS;
    const bool is_exact = field->type == CELLS_EXACT;
    const bool is_text = field->type == CELLS_NAMES ||
                         (!is_exact && !field->heading.is_metric && holds_versions(field));
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    guint numbers = 0, first_text = G_MAXUINT;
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
        value = is_exact && (mark == '.' || !is_number || !strpbrk(text, ",.")) ? text : value;
        g_ptr_array_add(values, g_str_equal(cell, value)
                                    ? (char *)cell
                                    : g_string_chunk_insert(sheet->chunk, value));
    }
    if (is_amount && first_text != G_MAXUINT && (numbers || field->heading.own == TIMINGS_WORK))
        return sheet_refuse(sheet, field, first_text, "which is not a number", error);
    field->numeric = numbers && first_text == G_MAXUINT;
    field_recode(field, values);
    return true;
}

/* ---- The whole sheet ---- */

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
        if (first && (gaps || row + 1 == sheet->rows) &&
            g_regex_match_simple(pattern, field_text(first, row), G_REGEX_CASELESS, 0) &&
            field_first_line(sheet, first, field_code(first, row)) == sheet_line(sheet, row))
            return sheet_refuse(sheet, first, field_code(first, row),
                                "which looks like a row of totals; delete that row", error);
    }
    return true;
}

bool sheet_read_values(struct sheet *sheet, GError **error) {
    const struct field *ids = sheet_field(sheet, timings_column_name(TIMINGS_POINT));
    const bool may_have_totals = sheet->separator && is_blank(field_text(ids, sheet->rows - 1));
    if (!obey_flags(sheet, error) || (may_have_totals && !check_footer(sheet, error)))
        return false;
    for (guint f = 0; f < sheet->fields->len; f++) {
        struct field *field = sheet->fields->pdata[f];
        field->type = field->type ? field->type : type_of(&field->heading);
    }
    char mark = '.';
    if (!find_mark(sheet, &mark, error) || !measure_read(sheet, mark, error))
        return false;
    for (guint f = 0; f < sheet->fields->len; f++)
        if (sheet->fields->pdata[f] != sheet->measure &&
            !read_field(sheet, sheet->fields->pdata[f], mark, error))
            return false;
    return true;
}
