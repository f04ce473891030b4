/* Turns a sheet's cells into values: numbers in one spelling, texts without blanks around them. */
#include "analysis/import/sheet.h"
#include "common/error.h"
#include "common/number.h"
#include "common/order.h"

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
    const bool is_whole = number_parse_count(numeral.text, &count);
    const bool is_number = is_whole || number_parse_real(numeral.text, &value);
    *canonical = is_whole ? number_count(count) : number_real(value);
    return is_number;
}

/* Takes the text, and gives each accented letter one spelling. */
static char *composed(char *text) {
    g_autofree char *taken = text;
    return g_str_is_ascii(taken) ? g_steal_pointer(&taken)
                                 : g_utf8_normalize(taken, -1, G_NORMALIZE_NFC);
}

static bool read_field(const struct sheet *sheet, struct field *field, char usual_mark,
                       GError **error) {
    const char *nothing = "(?-i)^(-|–|—|NA|#?N/A|n/a|NaN|nan|null|NULL|None)$";
    guint unused = 0;
    /* A spreadsheet with decimal commas leaves a column with points as it found it. */
    const char mark = (char)(weigh(field, &unused) == EVIDENCE_POINT ? '.' : usual_mark);
    const bool is_count = field->type == CELLS_COUNTS, is_amount = field->type == CELLS_AMOUNTS;
    const bool is_exact = field->type == CELLS_EXACT;
    const bool may_be_versions = field->type == CELLS_ANY && !field->heading.claim &&
                                 field->heading.meaning != MEANS_STATISTIC;
    const bool is_text = field->type == CELLS_NAMES ||
                         (may_be_versions && texts_are_versions(field->heading.name, field->texts));
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    guint numbers = 0, first_text = G_MAXUINT;
    field->numbers = g_array_new(false, false, sizeof(double));
    for (guint code = 0; code < field->texts->len; code++) {
        const char *cell = csv_unguard(field->texts->pdata[code]);
        g_autofree char *text = composed(trimmed(cell));
        struct number_text canonical;
        bool is_number = !is_text && read_number(text, mark, is_count || is_amount, &canonical);
        const char *value = is_number                              ? canonical.text
                            : !is_text && has_match(nothing, text) ? ""
                                                                   : text;
        double number = is_number ? g_ascii_strtod(value, NULL) : NAN;
        if (is_count && *value && !(number >= 0 && number < 1e12 && number == floor(number)))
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
            found |= heading_is_among(&sheet_field_at(sheet, f)->heading,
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
    for (char **name = options->ignored; name && *name; name++)
        for (guint f = sheet->fields->len; f-- > 0;)
            if (sheet_field_at(sheet, f) != sheet->measure &&
                heading_is(sheet_field_at(sheet, f)->heading.text, *name))
                g_ptr_array_remove_index(sheet->fields, f);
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
            has_match(pattern, field_text(first, row)) &&
            field_first_line(sheet, first, field_code(first, row)) == sheet_line(sheet, row))
            return sheet_refuse(sheet, first, field_code(first, row),
                                "which looks like a row of totals; delete that row", error);
    }
    return true;
}

/* Nodes and the ranks on each give a column of ranks, unless the file counts those itself. */
static void multiply_by_nodes(struct sheet *sheet) {
    const struct field *counts[MEANS_PER_NODE + 1] = {NULL};
    for (guint f = 0; f < sheet->fields->len; f++) {
        const struct field *field = sheet->fields->pdata[f];
        if (field->heading.meaning <= MEANS_PER_NODE && field->numeric)
            counts[field->heading.meaning] = field;
    }
    const struct field *nodes = counts[MEANS_NODES], *each = counts[MEANS_PER_NODE];
    if (!nodes || !each || counts[MEANS_RANKS] || counts[MEANS_PROCESSES] || counts[MEANS_CORES])
        return;
    g_autofree const char **cells = g_new(const char *, sheet->rows);
    for (guint row = 0; row < sheet->rows; row++)
        cells[row] = sheet_keep(sheet, number_real(fields_product(nodes, each, row)).text);
    const char *name = has_match("core|cpu", each->heading.name) ? "cores" : "ranks";
    sheet_note(sheet, "%s are %s times %s.", name, nodes->heading.text, each->heading.text);
    read_field(sheet, sheet_add_column(sheet, name, cells), '.', NULL);
}

bool sheet_read_values(struct sheet *sheet, GError **error) {
    const struct field *ids = sheet_field(sheet, timings_column_name(TIMINGS_POINT));
    const bool may_have_totals = sheet->separator && is_blank(field_text(ids, sheet->rows - 1));
    if (!obey_flags(sheet, error) || (may_have_totals && !check_footer(sheet, error)))
        return false;
    char mark = '.';
    if (!find_mark(sheet, &mark, error) || !measure_read(sheet, mark, error))
        return false;
    for (guint f = 0; f < sheet->fields->len; f++)
        if (sheet->fields->pdata[f] != sheet->measure &&
            !read_field(sheet, sheet->fields->pdata[f], mark, error))
            return false;
    multiply_by_nodes(sheet);
    return true;
}
