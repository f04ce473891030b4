/* Numbers and lists in running text. */
#include "analysis/format.h"

#include "common/text.h"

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
    if (power < -4 || power > 6)
        return print(value, "%.2e", value);
    return print(value, "%.*f", value == 0 ? 0 : MAX(0, 2 - power), rounded);
}

struct number_text format_whole(double value) {
    return value < 100 ? print(value, "%.0f", value) : format_number(value);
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

struct number_text format_seconds(double seconds) {
    return format_prefixed(seconds, "s");
}

struct number_text format_interval(struct estimate seconds) {
    struct prefix prefix = prefix_for(seconds.median, "s");
    return print(seconds.low, "%s–%s %ss", format_number(seconds.low / prefix.factor).text,
                 format_number(seconds.high / prefix.factor).text, prefix.name);
}

struct number_text format_tick(double value, const char *unit) {
    if (value == 0 || (!*unit && fabs(value) < 1e3))
        return print(value, "%.5g", value);
    struct prefix prefix = prefix_for(value, unit);
    return print(value, "%.4g%s%s%s", value / prefix.factor, *unit ? " " : "", prefix.name, unit);
}

char *format_list(const GPtrArray *texts, size_t most) {
    GString *list = g_string_new(NULL);
    size_t shown = MIN(texts->len, most);
    for (size_t i = 0; i < shown; i++) {
        if (i > 0)
            g_string_append(list, i + 1 == texts->len ? " and " : ", ");
        g_string_append(list, texts->pdata[i]);
    }
    if (shown < texts->len)
        g_string_append_printf(list, " and %zu more", texts->len - shown);
    return g_string_free(list, false);
}

char *format_shortened(const char *text, size_t most) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *line = text_one_line(valid);
    long length = g_utf8_strlen(line, -1), kept = (long)most - 1;
    if (length <= (long)most)
        return g_steal_pointer(&line);
    const char *head_end = g_utf8_offset_to_pointer(line, kept - kept / 2);
    return g_strdup_printf("%.*s…%s", (int)(head_end - line), line,
                           g_utf8_offset_to_pointer(line, length - kept / 2));
}
