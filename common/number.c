/* Numbers to and from text, the same in every locale. */
#include "common/number.h"

#include "common/unit.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define DIGITS "0123456789"

/* Past the decimal number that the text starts with; the text itself if there is none. */
static const char *skip_decimal(const char *text) {
    const char *at = text + (*text == '+' || *text == '-');
    size_t digits = strspn(at, DIGITS);
    at += digits;
    if (*at == '.') {
        const size_t fraction = strspn(at + 1, DIGITS);
        digits += fraction;
        at += 1 + fraction;
    }
    if (digits == 0)
        return text;
    if (*at == 'e' || *at == 'E') {
        const char *exponent = at + 1 + (at[1] == '+' || at[1] == '-');
        if (g_ascii_isdigit(*exponent))
            at = exponent + strspn(exponent, DIGITS);
    }
    return at;
}

bool number_parse_real(const char *text, double *value) {
    const char *end = skip_decimal(text);
    if (end == text || *end)
        return false;
    *value = g_ascii_strtod(text, NULL);
    return isfinite(*value);
}

bool number_parse_percent(const char *text, double *share) {
    const char *end = skip_decimal(text);
    if (end == text || !g_str_equal(end + strspn(end, " "), "%"))
        return false;
    *share = g_ascii_strtod(text, NULL) / 100;
    return isfinite(*share);
}

static bool count_suffix(const char *suffix, int64_t *exponent, uint64_t *factor) {
    static const char prefixes[] = "kmgt";
    *factor = 1;
    if (!*suffix)
        return true;
    const char *prefix = strchr(prefixes, g_ascii_tolower(*suffix));
    if (!prefix)
        return false;
    const int64_t power = prefix - prefixes + 1;
    if (g_ascii_strcasecmp(suffix + 1, "i") == 0)
        *factor = UINT64_C(1) << (10 * power);
    else if (!suffix[1])
        *exponent += 3 * power;
    else
        return false;
    return true;
}

bool number_has_thousands_point(const char *text) {
    const char *point = strchr(text, '.');
    return point && strspn(point + 1, DIGITS) == 3 && (!point[4] || point[4] == '.');
}

/* In integers throughout, because a seed needs all 64 bits and a double has 53. */
bool number_parse_count(const char *text, uint64_t *value) {
    if (g_ascii_strncasecmp(text, "0x", 2) == 0)
        return g_ascii_string_to_unsigned(text + 2, 16, 0, UINT64_MAX, value, NULL);
    const char *end = skip_decimal(text);
    if (end == text || *text == '-' || number_has_thousands_point(text))
        return false;

    uint64_t digits = 0;
    int64_t exponent = 0;
    bool fraction = false;
    const char *at = text + (*text == '+');
    for (; at < end && g_ascii_tolower(*at) != 'e'; at++) {
        if (*at == '.') {
            fraction = true;
            continue;
        }
        exponent -= fraction;
        if (!g_uint64_checked_mul(&digits, digits, 10) ||
            !g_uint64_checked_add(&digits, digits, (uint64_t)(*at - '0')))
            return false;
    }
    if (at < end)
        exponent += CLAMP(g_ascii_strtoll(at + 1, NULL, 10), -100, 100);

    uint64_t factor = 1;
    if (!count_suffix(end + strspn(end, " "), &exponent, &factor) ||
        !g_uint64_checked_mul(&digits, digits, factor))
        return false;
    for (; exponent > 0; exponent--)
        if (!g_uint64_checked_mul(&digits, digits, 10))
            return false;
    for (; exponent < 0; exponent++, digits /= 10)
        if (digits % 10)
            return false;
    *value = digits;
    return true;
}

double number_unit_seconds(const char *unit) {
    struct time_unit found;
    return unit_of_time(unit, &found) ? found.times / found.over : NAN;
}

/* 1:02.5 is minutes and seconds; 1:02:03 has hours, and 2-01:02:03 days. */
static bool parse_clock(const char *text, double *seconds) {
    if (!g_regex_match_simple("^((\\d+-)?\\d+:[0-5]\\d|\\d+):[0-5]\\d(\\.\\d*)?$", text, 0, 0))
        return false;
    *seconds = 0;
    for (char *end = NULL; *text; text = end + (*end != '\0')) {
        *seconds += g_ascii_strtod(text, &end);
        *seconds *= *end == '-' ? 24 : *end == ':' ? 60 : 1;
    }
    return true;
}

bool number_parse_time(const char *text, const char *unit, double *seconds) {
    if (strchr(text, ':'))
        return parse_clock(text, seconds);
    *seconds = 0;
    double before = INFINITY;
    for (const char *at = text; *at || at == text;) {
        const char *end = skip_decimal(at), *name = end + strspn(end, " ");
        const size_t length = strcspn(name, DIGITS " ");
        const bool is_bare = at == text && !*end;
        g_autofree char *word = g_strndup(name, length);
        struct time_unit found;
        if (end == at || !unit_of_time(is_bare ? unit : word, &found) ||
            found.times / found.over >= before)
            return false;
        before = found.times / found.over;
        *seconds += g_ascii_strtod(at, NULL) * found.times / found.over;
        at = name + length + strspn(name + length, " ");
    }
    return isfinite(*seconds);
}

bool number_parse_duration(const char *text, double *seconds) {
    return !strchr(text, ':') && number_parse_time(text, "s", seconds);
}

struct number_text number_count(uint64_t value) {
    struct number_text number;
    snprintf(number.text, sizeof number.text, "%" PRIu64, value);
    return number;
}

struct number_text number_real(double value) {
    if (value >= 0 && value < 0x1p63 && value == floor(value))
        return number_count((uint64_t)value);
    static const char *const formats[] = {"%.15g", "%.16g", "%.17g"};
    struct number_text number;
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        g_ascii_formatd(number.text, sizeof number.text, formats[i], value);
        if (g_ascii_strtod(number.text, NULL) == value)
            break;
    }
    return number;
}

static struct number_text with_unit(double value, const char *unit) {
    const char *format = value >= 1e6     ? "%.3g"
                         : value >= 99.95 ? "%.0f"
                         : value >= 9.995 ? "%.1f"
                                          : "%.2f";
    char digits[16];
    struct number_text number;
    snprintf(number.text, sizeof number.text, "%s %s",
             g_ascii_formatd(digits, sizeof digits, format, value), unit);
    return number;
}

struct number_text number_duration(double seconds) {
    if (seconds >= 7200)
        return with_unit(seconds / 3600, "h");
    if (seconds >= 600)
        return with_unit(seconds / 60, "min");
    static const char *const units[] = {"s", "ms", "us", "ns"};
    size_t unit = 0;
    for (; seconds > 0 && seconds < 0.9995 && unit + 1 < G_N_ELEMENTS(units); unit++)
        seconds *= 1000;
    return with_unit(seconds, units[unit]);
}

struct number_text number_bytes(double bytes) {
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    size_t unit = 0;
    for (; bytes >= 1024 && unit + 1 < G_N_ELEMENTS(units); unit++)
        bytes /= 1024;
    return with_unit(bytes, units[unit]);
}
