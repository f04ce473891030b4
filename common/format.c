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

/* Only seconds and bytes take prefixes: "1.20 kMB/s" would help nobody. */
static bool takes_prefix(const char *unit) {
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

/* Before any other unit, a huge number has the prefix itself: "2.42G cells/s". */
static bool is_huge(double value, const char *unit) {
    return *unit && !takes_prefix(unit) && fabs(value) >= 1e6;
}

struct number_text format_value(double value, const char *unit) {
    if (!*unit && value == floor(value))
        return format_whole(value);
    if (takes_prefix(unit))
        return format_prefixed(value, unit);
    return with_unit(is_huge(value, unit) ? format_prefixed(value, "") : format_number(value), "",
                     unit);
}

struct number_text format_interval(struct estimate value, const char *unit) {
    if (is_huge(value.median, unit))
        return with_unit(print(value.low, "%s%s%s", format_prefixed(value.low, "").text,
                               value.low < 0 ? " to " : "–", format_prefixed(value.high, "").text),
                         "", unit);
    const struct prefix prefix =
        takes_prefix(unit) ? prefix_for(value.median, unit) : (struct prefix){"", 1};
    /* Such a median is shown in full, and three digits could put it outside its interval. */
    if (prefix.factor == 1 && fabs(value.median) >= 1000 && value.median == floor(value.median))
        value = (struct estimate){value.median, floor(value.low), ceil(value.high)};
    return with_unit(print(value.low, "%s%s%s", format_number(value.low / prefix.factor).text,
                           value.low < 0 ? " to " : "–",
                           format_number(value.high / prefix.factor).text),
                     prefix.name, unit);
}

struct number_text format_tick(double value, const char *unit) {
    if (value == 0 || (!*unit && fabs(value) < 1e3))
        return print(value, "%.5g", value);
    struct prefix prefix = prefix_for(value, unit);
    return print(value, "%.4g%s%s%s", value / prefix.factor, *unit ? " " : "", prefix.name, unit);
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
