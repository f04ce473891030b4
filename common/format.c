/* Numbers for people to read. */
#include "common/format.h"

#include <math.h>

G_GNUC_PRINTF(2, 3)
static struct number_text print(double value, const char *format, ...) {
    struct number_text out = {""};
    va_list arguments;
    va_start(arguments, format);
    if (isfinite(value))
        g_vsnprintf(out.text, sizeof out.text, format, arguments);
    va_end(arguments);
    return out;
}

/* Rounding comes first, since it may carry into the next decade: 999.7 is 1.00e3. */
static double three_digits(double value) {
    return g_ascii_strtod(print(value, "%.2e", value).text, NULL);
}

static int decade(double value) {
    return value == 0 || !isfinite(value) ? 0 : (int)floor(log10(fabs(value)) + 1e-9);
}

struct number_text format_number(double value) {
    double rounded = three_digits(value);
    int power = decade(rounded);
    if (power >= 3 && power < 15 && value == floor(value))
        return print(value, "%.0f", value);
    if (power < -4 || power > 6)
        return print(value, "%.2e", value);
    return print(value, "%.*f", value == 0 ? 0 : MAX(0, 2 - power), rounded);
}

struct number_text format_whole(double value) {
    return fabs(value) < 100 ? print(value, "%.0f", value) : format_number(value);
}

struct number_text format_factor(double value) {
    return print(value, "%s×", format_number(value).text);
}

struct number_text format_percent(double share) {
    double size = fabs(100 * share);
    if (size < 0.005)
        return print(share, "0%%");
    return print(share, "%.*f%%", size < 0.995 ? 2 : size < 9.95 ? 1 : 0, 100 * share);
}

struct prefix {
    const char *name;
    double factor;
};

/* There are no kiloseconds, and a bare number takes no prefix below 1. */
static struct prefix prefix_for(double value, const char *unit) {
    static const char *const names[] = {"p", "n", "µ", "m", "", "k", "M", "G", "T", "P", "E"};
    enum { NONE = 4 };
    bool time = g_str_equal(unit, "s");
    int index = NONE + (int)floor(decade(three_digits(value)) / 3.0);
    index = CLAMP(index, time ? 0 : NONE, time ? NONE : (int)G_N_ELEMENTS(names) - 1);
    return (struct prefix){names[index], pow(1000, index - NONE)};
}

struct number_text format_prefixed(double value, const char *unit) {
    struct prefix prefix = prefix_for(value, unit);
    return print(value, "%s%s%s%s", format_number(value / prefix.factor).text, *unit ? " " : "",
                 prefix.name, unit);
}

bool unit_takes_prefix(const char *unit) {
    return g_str_equal(unit, "s") || g_str_equal(unit, "B") || g_str_equal(unit, "B/s");
}

/* A unit that would be cut off is left out. */
static struct number_text with_unit(struct number_text number, const char *prefix,
                                    const char *unit) {
    const size_t length = strlen(number.text);
    if (length && *unit && length + 1 + strlen(prefix) + strlen(unit) < sizeof number.text)
        g_snprintf(number.text + length, sizeof number.text - length, " %s%s", prefix, unit);
    return number;
}

/* Before any other unit, a huge number has the prefix itself: "2.42G cells/s". A rate of things
 * that are spelt out has one from 1000 on, so that all of a column look alike. */
static bool is_huge(double value, const char *unit) {
    const bool is_spelt_rate = strspn(unit, "abcdefghijklmnopqrstuvwxyz") > 2 && strchr(unit, '/');
    return *unit && !unit_takes_prefix(unit) && fabs(value) >= (is_spelt_rate ? 1e3 : 1e6);
}

struct number_text format_value(double value, const char *unit) {
    if (!*unit && value == floor(value))
        return format_whole(value);
    if (unit_takes_prefix(unit))
        return format_prefixed(value, unit);
    return with_unit(is_huge(value, unit) ? format_prefixed(value, "") : format_number(value), "",
                     unit);
}

struct number_text format_interval(struct estimate value, const char *unit) {
    if (value.low == value.high)
        return format_value(value.low, unit);
    /* Ends that would look the same are rounded outwards. */
    const double digit = pow(10, decade(value.high) - 2);
    if (three_digits(value.low) == three_digits(value.high))
        value = (struct estimate){value.median, floor(value.low / digit) * digit,
                                  ceil(value.high / digit) * digit};
    const char *dash = value.low < 0 ? " to " : "–";
    if (is_huge(value.median, unit))
        return with_unit(print(value.low, "%s%s%s", format_prefixed(value.low, "").text, dash,
                               format_prefixed(value.high, "").text),
                         "", unit);
    const struct prefix prefix =
        unit_takes_prefix(unit) ? prefix_for(value.median, unit) : (struct prefix){"", 1};
    if (unit_takes_prefix(unit) &&
        (value.high >= 1e4 * prefix.factor || value.low < 0.1 * prefix.factor) &&
        prefix_for(value.low, unit).factor < prefix_for(value.high, unit).factor)
        return print(value.low, "%s%s%s", format_value(value.low, unit).text, dash,
                     format_value(value.high, unit).text);
    /* Such a median is shown in full, and three digits could put it outside its interval. */
    if (prefix.factor == 1 && fabs(value.median) >= 1000 && value.median == floor(value.median))
        value = (struct estimate){value.median, floor(value.low), ceil(value.high)};
    return with_unit(print(value.low, "%s%s%s", format_number(value.low / prefix.factor).text, dash,
                           format_number(value.high / prefix.factor).text),
                     prefix.name, unit);
}

struct number_text format_tick(double value, const char *unit) {
    if (value == 0 || (!*unit && fabs(value) < 1e3))
        return print(value, "%.5g", value);
    struct prefix prefix = prefix_for(value, unit);
    return print(value, "%.4g%s%s%s", value / prefix.factor, *unit ? " " : "", prefix.name, unit);
}

const char *name_as_singular(const char *name) {
    g_autofree char *text = g_strconcat(g_str_has_suffix(name, "s") ? "value of " : "", name, NULL);
    return g_intern_string(text);
}

char *name_to_slug(const char *name) {
    enum { LONGEST = 40 };
    GString *slug = g_string_new(NULL);
    for (const char *c = name; *c && slug->len < LONGEST; c++)
        if (g_ascii_isalnum(*c))
            g_string_append_c(slug, g_ascii_tolower(*c));
        else if (slug->len && slug->str[slug->len - 1] != '_')
            g_string_append_c(slug, '_');
    if (slug->len && slug->str[slug->len - 1] == '_')
        g_string_truncate(slug, slug->len - 1);
    if (!slug->len)
        g_string_append(slug, "unnamed");
    return g_string_free(slug, false);
}
