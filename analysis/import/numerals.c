/* Numbers as spreadsheets write them. */
#include "analysis/import/numerals.h"

#include "common/number.h"

#include <math.h>

static bool starts_blank(const char *text) {
    if (*text > ' ' && *text < 0x7F)
        return false;
    gunichar c = g_utf8_get_char(text);
    return g_unichar_isspace(c) || c == 0xFEFF || c == 0x200B;
}

static const char *skip_blanks(const char *text) {
    while (starts_blank(text))
        text = g_utf8_next_char(text);
    return text;
}

bool is_blank(const char *text) {
    return !*skip_blanks(text);
}

char *trimmed(const char *text) {
    text = skip_blanks(text);
    const char *end = text + strlen(text);
    while (end > text && starts_blank(g_utf8_prev_char(end)))
        end = g_utf8_prev_char(end);
    return g_strndup(text, (size_t)(end - text));
}

/* Past a separator of thousands that exactly three digits follow, or NULL. */
static const char *skip_separator(const char *text, char mark) {
    bool separates = *text == (mark == '.' ? ',' : '.') || *text == '\'' ||
                     (*text && (starts_blank(text) || g_str_has_prefix(text, "’")));
    const char *next = separates ? g_utf8_next_char(text) : text;
    return separates && strspn(next, G_CSET_DIGITS) == 3 ? next : NULL;
}

static void put(struct numeral *numeral, const char *text, size_t length) {
    if (numeral->length + length < sizeof numeral->text)
        memcpy(numeral->text + numeral->length, text, length);
    numeral->length += length;
}

static const char *put_digits(struct numeral *numeral, const char *text) {
    size_t count = strspn(text, G_CSET_DIGITS);
    put(numeral, text, count);
    return text + count;
}

const char *numeral_read(const char *text, char mark, struct numeral *numeral) {
    *numeral = (struct numeral){0};
    const char *at = skip_blanks(text);
    if (*at == '-' || g_str_has_prefix(at, "−"))
        put(numeral, "-", 1);
    if (numeral->length || *at == '+')
        at = g_utf8_next_char(at);

    const char *first = at;
    at = put_digits(numeral, at);
    const char *exponent = strpbrk(at, "eE");
    bool scientific = exponent && exponent > first && g_ascii_isdigit(exponent[-1]);
    if (scientific && (*at == '.' || *at == ','))
        mark = *at; /* there are no thousands before an exponent, so this cannot be misread */
    if (at > first && at - first <= 3 && *first != '0' && !scientific)
        for (const char *group; (group = skip_separator(at, mark));)
            at = put_digits(numeral, group);
    if (*at == mark && (at > first || g_ascii_isdigit(at[1]))) {
        put(numeral, ".", 1);
        at = put_digits(numeral, at + 1);
    }
    if (at == first)
        return NULL;
    size_t lead = g_ascii_tolower(*at) != 'e' ? 0 : at[1] == '+' || at[1] == '-' ? 2 : 1;
    if (lead && g_ascii_isdigit(at[lead])) {
        put(numeral, at, lead);
        at = put_digits(numeral, at + lead);
    }
    at = skip_blanks(at);
    if (g_str_has_prefix(at, "±")) {
        at = skip_blanks(at + strlen("±"));
        at = skip_blanks(at + strspn(at, G_CSET_DIGITS ".,"));
    }
    return numeral->length < sizeof numeral->text ? at : NULL;
}

/* A unit may follow. */
static bool reads_whole(const char *text, char mark, struct numeral *numeral) {
    const char *rest = numeral_read(text, mark, numeral);
    return rest && !strpbrk(rest, G_CSET_DIGITS ".,");
}

enum evidence numeral_evidence(const char *text) {
    if (!strpbrk(text, ".,"))
        return EVIDENCE_NONE;
    struct numeral with_point, with_comma;
    bool point = reads_whole(text, '.', &with_point), comma = reads_whole(text, ',', &with_comma);
    if (point && comma && g_str_equal(with_point.text, with_comma.text))
        return strchr(text, ',') ? EVIDENCE_COMMA : EVIDENCE_NONE;
    return point ? (comma ? EVIDENCE_AMBIGUOUS : EVIDENCE_POINT)
                 : (comma ? EVIDENCE_COMMA : EVIDENCE_NONE);
}

double numeral_value(const char *text) {
    struct numeral numeral;
    const char *rest = numeral_read(text, strchr(text, '.') ? '.' : ',', &numeral);
    return rest && !*rest ? g_ascii_strtod(numeral.text, NULL) : numeral_time(text);
}

double numeral_time(const char *text) {
    g_autofree char *plain = g_strdelimit(trimmed(text), ",", '.');
    double seconds = NAN;
    return g_ascii_isdigit(*plain) && number_parse_time(plain, "", &seconds) ? seconds : NAN;
}
