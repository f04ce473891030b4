/* Turns a sheet's cells into values: numbers in one spelling, texts without blanks around them. */
#include "analysis/import/headings.h"
#include "analysis/import/numerals.h"
#include "analysis/import/sheet.h"
#include "common/error.h"

#include <math.h>

struct cleaning {
    struct sheet *sheet;
    const struct import_options *options;
    GPtrArray *notes;
    char mark;
};

static guint line_of(const struct sheet *sheet, const struct field *field, guint code) {
    return g_array_index(field == sheet->timing ? sheet->lines : field->lines, guint, code);
}

static bool refuse(const struct sheet *sheet, const struct field *field, guint code,
                   const char *cause, GError **error) {
    g_autofree char *shown = text_shortened(field->texts->pdata[code], 60);
    return bad_input(error, "%s:%u: %s is \"%s\", %s", sheet->path, line_of(sheet, field, code),
                     field->name, shown, cause);
}

static bool is_ignored(const struct field *field, const struct import_options *options) {
    for (char **name = options->ignored; name && *name; name++)
        if (heading_is(field->heading, *name))
            return true;
    return false;
}

static bool has_heading(const struct sheet *sheet, const char *name) {
    for (guint f = 0; f < sheet->fields->len; f++)
        if (heading_is(((const struct field *)sheet->fields->pdata[f])->heading, name))
            return true;
    return false;
}

static bool holds_names(const struct field *field) {
    static const char *const names[] = {"experiment", "workload", "variant", "label",
                                        "placement",  "modules",  "status",  NULL};
    return g_strv_contains(names, field->name);
}

/* The first firm evidence in a column; else whether any was ambiguous, and which in `code`. */
static enum evidence weigh(const struct field *field, guint *code) {
    enum evidence found = EVIDENCE_NONE;
    for (guint i = 0; i < field->texts->len && !holds_names(field); i++) {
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

/* The times have the first word. Where nothing settles it, only the marks that go with the
 * separator by custom are taken on trust. */
static bool find_mark(struct cleaning *cleaning, GError **error) {
    const struct sheet *sheet = cleaning->sheet;
    const struct field *doubted = NULL;
    guint code = 0;
    for (guint f = 0; f <= sheet->fields->len; f++) {
        const struct field *field = f ? sheet->fields->pdata[f - 1] : sheet->timing;
        guint own_code = 0;
        enum evidence evidence = weigh(field, &own_code);
        bool is_list = evidence == EVIDENCE_COMMA && f && sheet->separator == ',';
        if ((evidence == EVIDENCE_POINT || evidence == EVIDENCE_COMMA) && !is_list) {
            cleaning->mark = evidence == EVIDENCE_POINT ? '.' : ',';
            return true;
        }
        if (evidence == EVIDENCE_AMBIGUOUS && !doubted) {
            doubted = field;
            code = own_code;
        }
    }
    const char *text = doubted ? doubted->texts->pdata[code] : "";
    cleaning->mark = strchr(text, ',') ? ',' : '.';
    if (!doubted || (cleaning->mark == '.' && sheet->separator != ';'))
        return true;
    if (cleaning->mark == '.' || sheet->separator != ';' || doubted != sheet->timing)
        return refuse(sheet, doubted, code,
                      "which may have three decimals or be in thousands; say which mark is the "
                      "decimal one with --decimal point or --decimal comma",
                      error);
    text_note(cleaning->notes, "%s: read the comma in \"%s\" (line %u) as a decimal comma.",
              sheet->path, text, line_of(sheet, doubted, code));
    return true;
}

/* How many of a unit make a second; 0 if it is no unit of time. */
static double per_second(const char *unit) {
    static const struct {
        const char *names;
        double count;
    } units[] = {{"  s sec secs second seconds ", 1},   {" ms msec millis milliseconds ", 1e3},
                 {" us µs μs usec microseconds ", 1e6}, {" ns nsec nanoseconds ", 1e9},
                 {" min minutes ", 1.0 / 60},           {" h hours ", 1.0 / 3600}};
    g_autofree char *bare = trimmed(unit), *word = g_strconcat(" ", bare, " ", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(units) && !strchr(bare, ' '); i++)
        if (strstr(units[i].names, word))
            return units[i].count;
    return 0;
}

static bool read_seconds(const struct cleaning *cleaning, GError **error) {
    struct sheet *sheet = cleaning->sheet;
    const struct field *timing = sheet->timing;
    double usual = per_second(timing->unit);
    if (usual == 0)
        return bad_input(error, "%s: the column \"%s\" is in \"%s\", which is no unit of time",
                         sheet->path, timing->heading, timing->unit);
    if (usual != 1)
        text_note(cleaning->notes, "%s: read the column \"%s\" in %s.", sheet->path,
                  timing->heading, timing->unit);
    g_array_set_size(sheet->seconds, sheet->rows);
    for (guint row = 0; row < sheet->rows; row++) {
        const char *text = timing->texts->pdata[row];
        double *seconds = &g_array_index(sheet->seconds, double, row);
        struct numeral numeral;
        const char *rest = numeral_read(text, cleaning->mark, &numeral);
        double divisor = !rest ? 0 : *rest ? per_second(rest) : usual;
        *seconds = divisor > 0 ? g_ascii_strtod(numeral.text, NULL) / divisor + 0 : NAN;
        if (isnan(*seconds) && numeral_evidence(text) != EVIDENCE_NONE && divisor == 0 &&
            strchr(text, cleaning->mark == '.' ? ',' : '.'))
            return refuse(sheet, timing, row,
                          cleaning->mark == '.' ? "but other numbers have a decimal point"
                                                : "but other numbers have a decimal comma",
                          error);
        if (*seconds < 0 || *seconds > 1e15 || (*seconds > 0 && *seconds < 1e-30))
            return refuse(sheet, timing, row, "which no run can take", error);
    }
    return true;
}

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

static void recode(struct sheet *sheet, struct field *field, const GPtrArray *values) {
    g_autoptr(GHashTable) index = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree guint *new_codes = g_new(guint, values->len);
    guint count = 0;
    for (guint code = 0; code < values->len; code++) {
        void *known = NULL;
        if (g_hash_table_lookup_extended(index, values->pdata[code], NULL, &known)) {
            new_codes[code] = GPOINTER_TO_UINT(known);
            continue;
        }
        g_hash_table_insert(index, values->pdata[code], GUINT_TO_POINTER(count));
        field->texts->pdata[count] = values->pdata[code];
        g_array_index(field->lines, guint, count) = g_array_index(field->lines, guint, code);
        g_array_index(field->numbers, double, count) = g_array_index(field->numbers, double, code);
        new_codes[code] = count++;
    }
    for (guint row = 0; count < values->len && row < sheet->rows; row++)
        g_array_index(field->codes, guint, row) = new_codes[field_code(field, row)];
    g_ptr_array_set_size(field->texts, (int)count);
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
            bool blank = field == sheet->timing || is_blank(field_text(field, row));
            first = first || blank ? first : field;
            gaps |= blank && field != sheet->timing && !is_blank(field_text(field, 0));
        }
        const char *pattern = gaps ? "^ *((grand |sub)?totals?|sum|average|mean|median)[ :]*$"
                                   : "^ *(grand )?totals?[ :]*$";
        if (first &&
            line_of(sheet, first, field_code(first, row)) == line_of(sheet, sheet->timing, row) &&
            (gaps || row + 1 == sheet->rows) &&
            g_regex_match_simple(pattern, field_text(first, row), G_REGEX_CASELESS, 0))
            return refuse(sheet, first, field_code(first, row),
                          "which looks like a row of totals; delete that row", error);
    }
    return true;
}

static bool clean_field(const struct cleaning *cleaning, struct field *field, GError **error) {
    static const char *const counts[] = {"cores", "ranks", "threads", "nodes", NULL};
    static const char *const amounts[] = {"size", "steps", "work", NULL};
    bool is_count = g_strv_contains(counts, field->name);
    bool is_amount = g_strv_contains(amounts, field->name);
    bool is_text = holds_names(field) || holds_versions(field);
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    guint numbers = 0, first_text = G_MAXUINT, unused = 0;
    /* A spreadsheet with decimal commas leaves a column with points as it found it. */
    char mark = (char)(weigh(field, &unused) == EVIDENCE_POINT ? '.' : cleaning->mark);
    g_clear_pointer(&field->index, g_hash_table_unref);
    field->numbers = g_array_new(false, false, sizeof(double));
    for (guint code = 0; code < field->texts->len; code++) {
        g_autofree char *text = composed(trimmed(csv_unguard(field->texts->pdata[code])));
        struct number_text canonical;
        bool is_number = !is_text && read_number(text, mark, is_count || is_amount, &canonical);
        const char *value = is_number                         ? canonical.text
                            : !is_text && means_nothing(text) ? ""
                                                              : text;
        double number = is_number ? g_ascii_strtod(value, NULL) : NAN;
        if (is_count && *value && !(number >= 1 && number < 1e12 && number == floor(number)))
            return refuse(cleaning->sheet, field, code, "which is no count of processors", error);
        numbers += is_number;
        first_text = *value && !is_number ? MIN(first_text, code) : first_text;
        g_array_append_val(field->numbers, number);
        g_ptr_array_add(values, g_string_chunk_insert(cleaning->sheet->chunk, value));
    }
    if (is_amount && first_text != G_MAXUINT && (numbers || g_str_equal(field->name, "work")))
        return refuse(cleaning->sheet, field, first_text, "which is not a number", error);
    field->numeric = numbers && first_text == G_MAXUINT;
    recode(cleaning->sheet, field, values);
    return true;
}

bool sheet_clean(struct sheet *sheet, const struct import_options *options, GPtrArray *notes,
                 GError **error) {
    struct cleaning cleaning = {sheet, options, notes, options->decimal};
    for (char **name = options->ignored; name && *name; name++)
        if (!has_heading(sheet, *name))
            return bad_input(error, "%s: --ignore %s: there is no such column", sheet->path, *name);
    for (guint f = sheet->fields->len; f-- > 0;)
        if (sheet->fields->pdata[f] != sheet->timing &&
            is_ignored(sheet->fields->pdata[f], options))
            g_ptr_array_remove_index(sheet->fields, f);
    if (!check_footer(sheet, error) || (!cleaning.mark && !find_mark(&cleaning, error)) ||
        !read_seconds(&cleaning, error))
        return false;
    for (guint f = 0; f < sheet->fields->len; f++)
        if (sheet->fields->pdata[f] != sheet->timing &&
            !clean_field(&cleaning, sheet->fields->pdata[f], error))
            return false;
    return true;
}
