/* Numbers with their units. */
#include "common/reading/quantity.h"

#include "common/number.h"
#include "common/unit.h"

#include <math.h>
#include <string.h>

#define BLANKS " \t"
#define DIGITS "0123456789"

/* Fortran writes 1.5D-03. */
static bool parse_number(const char *text, double *number) {
    g_autoptr(GString) plain = g_string_new(text);
    g_strdelimit(plain->str, "dD", 'e');
    if (strchr(text, ',') && g_regex_match_simple("^-?" PATTERN_THOUSANDS "$", text, 0, 0))
        g_string_replace(plain, ",", "", 0);
    return number_parse_real(plain->str, number);
}

static bool take_converted(double number, const char *from, const char *unit,
                           struct quantity *quantity) {
    const double converted = unit_convert(number, from, unit ? unit : "");
    if (!isnan(converted))
        *quantity = (struct quantity){converted, g_intern_string(unit)};
    return !isnan(converted);
}

/* 22.5 us, 1m2.5s or 1:02.5 */
static bool take_time(const char *text, const char *unit, struct quantity *quantity) {
    double seconds = 0;
    return unit && number_parse_time(text, "", &seconds) &&
           take_converted(seconds, "s", unit, quantity);
}

/* The unit is within the group. A percentage without one is a share, as in conditions. */
static bool read_with_unit(const char *found, const char *unit, struct quantity *quantity) {
    if (take_time(found, unit, quantity))
        return true;
    size_t length = strspn(found, DIGITS "+-.,");
    if (length && g_ascii_tolower(found[length]) == 'e' && found[length + 1] &&
        strchr(DIGITS "+-", found[length + 1]))
        length += 1 + strspn(found + length + 1, DIGITS "+-");
    g_autofree char *digits = g_strndup(found, length);
    const char *printed = found + length + strspn(found + length, BLANKS);
    double number = 0;
    return parse_number(digits, &number) &&
           (take_converted(number, printed, unit, quantity) ||
            (!unit && number_parse_percent(found, &quantity->number)));
}

/* Whether the word names the next value, as in "0.5 h=0.01" or "avg 0.5 min 0.3 max 0.9", or
 * describes this one, as in "0.3 min, 0.9 max". */
static bool is_label(const char *word, const char *rest) {
    if (rest[strspn(rest, BLANKS)] == '=')
        return true;
    const bool is_min = g_ascii_strcasecmp(word, "min") == 0;
    if (!is_min && (word[1] || strchr("sB", *word)))
        return false;
    g_autofree char *line = g_strndup(rest, strcspn(rest, "\n"));
    return g_regex_match_simple(is_min ? "^\\s*:?\\s*-?[\\d.]+(?:e.\\d+)?\\s*(?:$|[,;)]|.?s\\b)|"
                                         "^[,;:]?\\s+(?:\\S+\\s+){1,2}(?:max|avg|mean)\\b"
                                       : "^\\s*:?\\s*-?\\d",
                                line, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

/* The "2 min 30 s" of which the group holds the 2. */
static bool take_long_time(const char *found, const char *rest, const char *unit,
                           struct quantity *quantity) {
    enum { LONGEST = 64 };
    g_autoptr(GRegex) form =
        g_regex_new("^(?: ?[dhm][a-z]*,? ?\\d[\\d.]*)+ ?(?:h|hours?|m|min\\w*|s|sec\\w*)\\b",
                    G_REGEX_RAW, 0, NULL);
    g_autofree char *start = g_strndup(rest, LONGEST);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *parts =
        g_regex_match(form, start, 0, &match) ? g_match_info_fetch(match, 0) : NULL;
    g_autofree char *whole = parts ? g_strconcat(found, g_strdelimit(parts, ",", ' '), NULL) : NULL;
    return whole && take_time(whole, unit, quantity);
}

/* The word at the start of a text. "GB / s" and "GB per second" give GB/s and GB/second. */
static char *with_divisor(const char *start, size_t length) {
    const char *rest = start + length;
    const char *divisor = g_str_has_prefix(rest, " / ")     ? rest + strlen(" / ")
                          : g_str_has_prefix(rest, " per ") ? rest + strlen(" per ")
                                                            : "";
    g_autofree char *time = g_strndup(divisor, strspn(divisor, G_CSET_a_2_z));
    const bool is_rate = *time && unit_of_time(time, &(struct time_unit){0});
    return g_strdup_printf("%.*s%s%s", (int)length, start, is_rate ? "/" : "", is_rate ? time : "");
}

/* A word that is no unit, or that measures something else, leaves the number as it is. */
static void follow_unit(const char *found, const char *rest, bool ends_match, const char *unit,
                        struct quantity *quantity) {
    enum { LONGEST = 40 };
    const char *start = rest + strspn(rest, BLANKS);
    start += *start == '[' || *start == '(';
    size_t length = 0;
    while (length < LONGEST && !strchr(BLANKS "\r\n,;:=|\"'()[]{}<>", start[length]))
        length++;
    while (length && strchr(".!", start[length - 1]))
        length--;
    if (length == 0 || g_ascii_isdigit(*start))
        return;
    g_autofree char *word = with_divisor(start, length);
    const bool may_go_on = ends_match || g_strcmp0(unit, "s") == 0;
    if (may_go_on && !found[strspn(found, DIGITS)] && strchr("dhm", *word) &&
        number_unit_seconds(word) >= 60 && take_long_time(found, rest, unit, quantity))
        return;
    /* Fortran prints T for true, and a number without a unit may be 300K hot. */
    if (start > rest && (is_label(word, start + length) || (!word[1] && strchr("gTPE", *word))))
        return;
    if (!unit && unit_is_known(word))
        quantity->unit = g_intern_string(word);
    else if (unit || (ends_match && start == rest && !word[1] && strchr("kMG", *word)))
        take_converted(quantity->number, word, unit, quantity);
}

bool quantity_read(const char *found, const GString *text, struct span match, struct span group,
                   const char *unit, struct quantity *quantity) {
    /* As the unit of a metric, m is a metre. */
    const bool is_length = g_strcmp0(unit, "m") == 0;
    *quantity = (struct quantity){0};
    if (!parse_number(found, &quantity->number))
        return !is_length && read_with_unit(found, unit, quantity);
    if (!is_length)
        follow_unit(found, text->str + group.end, group.end == match.end, unit, quantity);
    return true;
}
