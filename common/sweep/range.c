/* Ranges: 1..8, 0..100 +10, 256..4096 x2, 1..max x2. */
#include "common/sweep/range.h"

#include <math.h>
#include <string.h>

#include "common/error.h"
#include "common/number.h"

/* Long doubles hold every 64-bit count exactly. */
struct range {
    long double first, last, step;
    bool multiplies, to_max;
};

static bool parse_bound(const struct option_spec *spec, const char *text, uint64_t max,
                        long double *bound) {
    uint64_t count = max;
    double real = 0;
    const bool is_duration = spec->type == OPTION_DURATION;
    if ((max && g_ascii_strcasecmp(text, "max") == 0) ||
        (!is_duration && number_parse_count(text, &count)))
        *bound = count;
    else if (spec->type != OPTION_COUNT &&
             (is_duration ? number_parse_duration(text, &real) : number_parse_real(text, &real)))
        *bound = real;
    else
        return false;
    return true;
}

bool range_is_meant(const struct option_spec *spec, const char *item) {
    const char *dots = strstr(item, "..");
    if (!dots || spec->type == OPTION_FLAG || spec->type == OPTION_CHOICE)
        return false;
    g_autofree char *first = g_strchomp(g_strndup(item, (size_t)(dots - item)));
    long double bound = 0;
    return spec->type != OPTION_TEXT || parse_bound(spec, first, 0, &bound);
}

static bool parse_range(const struct option_spec *spec, const char *item, uint64_t max,
                        struct range *range) {
    g_autoptr(GRegex) form =
        g_regex_new("^([^.\\s]*+(?:\\.[0-9]\\w*+)?+(?:-[0-9]++)?+)\\s*+\\.\\.\\s*+" /* first */
                    "(max|(?!\\.)(?:e\\+|[^x*+\\s])++)\\s*+"                        /* last */
                    "(?:([x*+])\\s*+(\\S++))?$",                                    /* step */
                    G_REGEX_CASELESS, 0, NULL);
    g_auto(GStrv) parts = g_regex_split(form, item, 0);
    const guint count = g_strv_length(parts);
    if (count < 4 || !parse_bound(spec, parts[1], max, &range->first) ||
        !parse_bound(spec, parts[2], max, &range->last))
        return false;
    range->to_max = g_ascii_strcasecmp(parts[2], "max") == 0;
    range->step = 1;
    if (count < 6 || !*parts[3])
        return true;
    range->multiplies = *parts[3] != '+';
    const struct option_spec factor = {.type = OPTION_REAL};
    return parse_bound(range->multiplies ? &factor : spec, parts[4], 0, &range->step);
}

static bool add_value(const struct option_spec *spec, long double value, GPtrArray *values,
                      GError **error) {
    struct number_text number;
    if (spec->type == OPTION_COUNT || (value >= 0 && value < 0x1p64L && value == floorl(value))) {
        number = number_count((uint64_t)roundl(value));
    } else {
        /* Twelve digits forget that 0.1 + 0.2 is not quite 0.3. */
        g_ascii_formatd(number.text, sizeof number.text, "%.12g", (double)value);
    }
    char *canonical = option_parse(spec, number.text, error);
    if (canonical)
        g_ptr_array_add(values, canonical);
    return canonical;
}

bool range_expand(const struct option_spec *spec, const char *item, uint64_t max, size_t limit,
                  GPtrArray *values, GError **error) {
    struct range range = {0};
    if (!parse_range(spec, item, max, &range))
        return bad_input(
            error, "\"%s\" is no range for %s; write 1..8, 0..100 +10 or 256..4096 x2%s", item,
            spec->name, !max && strstr(item, "max") ? " (max is for processors and nodes)" : "");
    /* 4..max is no fault of the file's on a machine of two cores: planning drops that point. */
    if (range.first > range.last && range.to_max)
        return add_value(spec, range.first, values, error);
    if (range.first > range.last)
        return bad_input(error, "the range \"%s\" runs backwards; put the smaller end first", item);
    if (range.multiplies ? range.step <= 1 || range.first <= 0 : range.step <= 0)
        return bad_input(error, "the range \"%s\" never gets anywhere; %s", item,
                         range.multiplies ? "start above 0 and multiply by more than 1"
                                          : "step by more than 0");

    const long double span = range.multiplies ? logl(range.last / range.first) / logl(range.step)
                                              : (range.last - range.first) / range.step;
    if (!(span + values->len < limit))
        return bad_input(error, "the range \"%s\" is past the limit of %zu points", item, limit);
    const bool is_exact = spec->type == OPTION_COUNT;
    const size_t steps = (size_t)(span + 1e-9L);
    long double value = range.first;
    for (size_t i = 0; i <= steps; i++) {
        const long double next =
            range.multiplies ? range.first * powl(range.step, i) : range.first + range.step * i;
        if (is_exact && roundl(next) > range.last)
            break;
        /* Rounding must not turn the 0 of -0.3..0.3 +0.1 into 5e-17. */
        value = !range.multiplies && fabsl(next) < range.step * 1e-9L && i ? 0 : next;
        if (!add_value(spec, value, values, error))
            return false;
    }
    return !range.to_max || roundl(value) == range.last ||
           add_value(spec, range.last, values, error);
}
