/* Settles a file's decimal mark. */
#include "analysis/import/decimal.h"

#include "analysis/import/numerals.h"

/* The first firm evidence in a column; else whether any was ambiguous, and which in `code`. */
static enum evidence weigh(const struct field *field, guint *code) {
    enum evidence found = EVIDENCE_NONE;
    for (guint i = 0, count = field_holds_names(field) ? 0 : field->texts->len; i < count; i++) {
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
bool decimal_find(const struct sheet *sheet, char *mark, GError **error) {
    *mark = (char)(sheet->separator ? sheet->options->decimal : '.'); /* JSON has points */
    if (*mark)
        return true;
    const struct field *doubted = NULL;
    guint code = 0;
    for (guint f = 0; f <= (sheet->is_declared ? 0 : sheet->fields->len); f++) {
        const struct field *field = f ? sheet->fields->pdata[f - 1] : sheet->measure;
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
               field_line(doubted, code));
    return true;
}

/* A spreadsheet with decimal commas leaves a column with points as it found it. */
char decimal_of(const struct field *field, char usual) {
    guint unused = 0;
    return (char)(weigh(field, &unused) == EVIDENCE_POINT ? '.' : usual);
}
