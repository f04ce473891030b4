/* The lists that a key's text stands for. */
#include "common/sweep/values.h"

#include "common/error.h"
#include "common/number.h"

#include <math.h>
#include <string.h>

/* ---- Ranges: 1..8, 0..100 +10, 256..4096 x2, 1..max x2 ---- */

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

/* In a key of text, a range takes a number before the dots. */
static bool range_is_meant(const struct option_spec *spec, const char *item) {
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

/* Adds the range's canonical values, and fails before there are more than `limit` in all. */
static bool range_expand(const struct option_spec *spec, const char *item, uint64_t max,
                         size_t limit, GPtrArray *values, GError **error) {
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

/* ---- Lists ---- */

#define BLANKS " \t"
#define DIGITS "0123456789"

static bool is_numeric(const struct option_spec *spec) {
    return spec->type == OPTION_COUNT || spec->type == OPTION_REAL || spec->type == OPTION_DURATION;
}

/* 16,384 and 2,500 are; 16,128 and 10,100 are not. */
static bool is_likely_one_number(const char *text) {
    char *comma = NULL, *end = NULL;
    const uint64_t thousands = g_ascii_strtoull(text, &comma, 10);
    if (*comma != ',' || thousands == 0 || thousands > 999)
        return false;
    const uint64_t rest = g_ascii_strtoull(comma + 1, &end, 10), whole = 1000 * thousands + rest;
    return !*end && ((whole & (whole - 1)) == 0 || (rest % 50 == 0 && rest > 100 * thousands));
}

/* A comma between digits may part a list, group thousands or be a decimal sign. 64,128,256 is a
 * list. 1,000 and 0,5 cannot be told, nor can "1,500, 2,500" with its two kinds of comma. */
static bool check_commas(const struct option_spec *spec, const char *text, GError **error) {
    if (strpbrk(text, "\"'") || (!is_numeric(spec) && text[strspn(text, DIGITS ", ")]))
        return true;
    const bool has_spaced_comma = strstr(text, ", "), has_point = strchr(text, '.');
    for (const char *comma = strchr(text, ','); comma; comma = strchr(comma + 1, ',')) {
        const size_t digits = strspn(comma + 1, DIGITS);
        if (comma == text || !g_ascii_isdigit(comma[-1]) || digits == 0)
            continue;
        if (digits == 3 && (comma[1] == '0' || has_spaced_comma || is_likely_one_number(text)))
            return bad_input(error,
                             "\"%s\" is ambiguous; write numbers without thousands "
                             "separators, and a space after each comma of a list",
                             text);
        if ((spec->type == OPTION_REAL || spec->type == OPTION_DURATION) && !has_point)
            return bad_input(error,
                             "\"%s\" is ambiguous; write decimals with a point, and a space "
                             "after each comma of a list",
                             text);
    }
    return true;
}

static bool add_one(const struct option_spec *spec, const char *item, GPtrArray *values,
                    GError **error) {
    if (values->len >= POINT_LIMIT)
        return bad_input(error, "the list is past the limit of %d points", POINT_LIMIT);
    char *value = option_parse(spec, item, error);
    if (value)
        g_ptr_array_add(values, value);
    return value;
}

static bool add_all_choices(const struct option_spec *spec, GPtrArray *values, GError **error) {
    g_auto(GStrv) choices = g_strsplit(spec->choices, "|", -1);
    for (char **choice = choices; *choice; choice++)
        if (!add_one(spec, *choice, values, error))
            return false;
    return true;
}

/* Whether an item is several valid values with only blanks between them. */
static bool lacks_commas(const struct option_spec *spec, const char *item) {
    if (spec->type == OPTION_TEXT || !strpbrk(item, BLANKS))
        return false;
    g_auto(GStrv) words = g_strsplit_set(item, BLANKS, -1);
    for (char **word = words; *word; word++) {
        g_autofree char *value = **word ? option_parse(spec, *word, NULL) : NULL;
        if (**word && !value && !(is_numeric(spec) && !(*word)[strspn(*word, DIGITS)]))
            return false;
    }
    return true;
}

static bool add_item(const struct option_spec *spec, const char *item, uint64_t max,
                     GPtrArray *values, GError **error) {
    if (!*item)
        return bad_input(error, "a comma has no value before it");
    if (range_is_meant(spec, item))
        return range_expand(spec, item, max, POINT_LIMIT, values, error);
    if (max && g_ascii_strcasecmp(item, "max") == 0)
        return add_one(spec, number_count(max).text, values, error);
    if (spec->type == OPTION_CHOICE && g_ascii_strcasecmp(item, "all") == 0)
        return add_all_choices(spec, values, error);
    if (lacks_commas(spec, item))
        return bad_input(error, "\"%s\" is ambiguous; put commas between the values of a list",
                         item);
    return add_one(spec, item, values, error);
}

static bool add_list(const struct option_spec *spec, const char *text, uint64_t max,
                     GPtrArray *values, GError **error) {
    if (!check_commas(spec, text, error))
        return false;
    for (const char *at = text; *at; at += strspn(at, BLANKS)) {
        const bool quoted = *at == '"' || *at == '\'';
        const char *end = quoted ? strchr(at + 1, *at) : at + strcspn(at, ",");
        if (!end)
            return bad_input(error, "a quote is never closed");
        g_autofree char *item = g_strndup(at + quoted, (size_t)(end - at - quoted));
        if (!(quoted ? add_one(spec, item, values, error)
                     : add_item(spec, g_strchomp(item), max, values, error)))
            return false;
        at = end + quoted + strspn(end + quoted, BLANKS);
        if (*at && *at++ != ',')
            return bad_input(error, "text follows a closing quote; put the whole value in quotes");
    }
    return true;
}

/* A phrase may stand in quotes, but its words may too: only a pair round the whole comes off. */
static char *unquoted_phrase(const char *text) {
    const size_t length = strlen(text);
    const bool quoted =
        length >= 2 && strchr("\"'", *text) && strchr(text + 1, *text) == text + length - 1;
    return quoted ? g_strndup(text + 1, length - 2) : g_strdup(text);
}

static bool expand(const struct option_spec *spec, const char *text, uint64_t max,
                   GPtrArray *values, GError **error) {
    if (spec->shape == SHAPE_RAW)
        return add_one(spec, text, values, error);
    if (spec->shape == SHAPE_PHRASE) {
        g_autofree char *phrase = unquoted_phrase(text);
        return add_one(spec, phrase, values, error);
    }
    if (!add_list(spec, text, max, values, error))
        return false;
    if (spec->shape == SHAPE_SINGLE && values->len > 1)
        return bad_input(error, "%s takes one value, not a list%s", spec->name,
                         spec->type == OPTION_TEXT ? "; quotes make a comma part of it" : "");
    if (spec->shape == SHAPE_LIST) {
        g_ptr_array_add(values, NULL);
        char *joined = g_strjoinv(",", (char **)values->pdata);
        g_ptr_array_set_size(values, 0);
        g_ptr_array_add(values, joined);
    }
    return true;
}

GPtrArray *values_expand(const struct option_spec *spec, const struct ini_entry *entry,
                         uint64_t max, GError **error) {
    const bool is_typed = entry->source == INI_TYPED;
    g_autofree char *text = is_typed || spec->shape == SHAPE_RAW ? g_strdup(entry->text)
                                                                 : ini_without_comment(entry->text);
    g_autoptr(GPtrArray) values = g_ptr_array_new_with_free_func(g_free);
    if (*text ? expand(spec, text, max, values, error)
              : is_typed ||
                    bad_input(error, "%s has no value; give one or remove the line", entry->key))
        return g_steal_pointer(&values);
    g_prefix_error(error, "%s: ", entry->place);
    return NULL;
}
