/* Option tables: finding a key's row, checking a value against it, storing it and printing it. */
#include "common/options.h"

#include <math.h>
#include <string.h>

#include "common/error.h"
#include "common/number.h"
#include "common/text.h"
#include "common/wrap.h"

static const char *const role_names[] = {"problem",   "method", "resource",
                                         "measuring", "output", "metric"};

const char *role_name(enum role role) {
    return role_names[role];
}

bool role_from_name(const char *name, enum role *role) {
    for (size_t i = 0; i < G_N_ELEMENTS(role_names); i++) {
        if (strcmp(name, role_names[i]) == 0) {
            *role = (enum role)i;
            return true;
        }
    }
    return false;
}

bool option_is_family(const struct option_spec *spec) {
    return g_str_has_suffix(spec->name, ".");
}

const struct option_spec *options_find(const struct option_spec *table, const char *key) {
    for (const struct option_spec *spec = table; spec->name; spec++) {
        if (option_is_family(spec) ? g_str_has_prefix(key, spec->name) && key[strlen(spec->name)]
                                   : strcmp(key, spec->name) == 0)
            return spec;
    }
    return NULL;
}

const struct option_spec *options_find_key(const struct option_spec *const *tables,
                                           const char *key) {
    for (; *tables; tables++) {
        const struct option_spec *spec = options_find(*tables, key);
        if (spec && spec->role != ROLE_METRIC)
            return spec;
    }
    return NULL;
}

char *options_suggest(const struct option_spec *const *tables, const char *key) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    const char *dot = strchr(key, '.');
    for (; *tables; tables++)
        for (const struct option_spec *spec = *tables; spec->name; spec++)
            if (spec->role != ROLE_METRIC)
                g_ptr_array_add(
                    names,
                    g_strconcat(spec->name, option_is_family(spec) && dot ? dot + 1 : "", NULL));
    g_ptr_array_add(names, NULL);
    return text_suggest(key, (const char *const *)names->pdata);
}

void options_fill_defaults(const struct option_spec *const *tables, struct record *values) {
    for (; *tables; tables++)
        for (const struct option_spec *spec = *tables; spec->name; spec++)
            if (spec->fallback && !spec->late && !record_get(values, spec->name))
                record_set(values, spec->name, spec->fallback);
}

/* "3 to 31", "at least 3" or "". */
static char *bounds_text(const struct option_spec *spec) {
    if (spec->max != 0)
        return g_strdup_printf("%s to %s", number_real(spec->min).text,
                               number_real(spec->max).text);
    return spec->min != 0 ? g_strdup_printf("at least %s", number_real(spec->min).text)
                          : g_strdup("");
}

static const char *const type_names[] = {
    [OPTION_COUNT] = "a whole number", [OPTION_REAL] = "a number", [OPTION_DURATION] = "a duration",
    [OPTION_FLAG] = "yes or no",       [OPTION_CHOICE] = "",       [OPTION_TEXT] = "text",
};

/* What a key takes, in words: "a whole number, at least 1, or auto". */
static char *values_text(const struct option_spec *spec) {
    GString *text = g_string_new(type_names[spec->type]);
    g_autofree char *bounds = bounds_text(spec);
    if (*bounds)
        g_string_append_printf(text, ", %s", bounds);
    g_auto(GStrv) words = g_strsplit(spec->choices ? spec->choices : "", "|", -1);
    for (char **word = words; *word; word++)
        g_string_append_printf(text, "%s%s", !text->len ? "" : word[1] ? ", " : " or ", *word);
    return g_string_free(text, false);
}

static bool parse_share(const char *text, double *value) {
    return number_parse_real(text, value) || number_parse_percent(text, value);
}

static char *parse_number(const struct option_spec *spec, const char *text) {
    uint64_t count = 0;
    double real = 0;
    if (!(spec->type == OPTION_COUNT  ? number_parse_count(text, &count)
          : spec->type == OPTION_REAL ? parse_share(text, &real)
                                      : number_parse_duration(text, &real)))
        return NULL;
    if (spec->type == OPTION_COUNT)
        real = (double)count;
    if (real < spec->min || (spec->max != 0 && real > spec->max))
        return NULL;
    return g_strdup(spec->type == OPTION_COUNT ? number_count(count).text : number_real(real).text);
}

static char *parse_flag(const char *text) {
    static const char *const words[] = {"no", "yes", "false", "true", "off", "on", "0", "1"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (g_ascii_strcasecmp(text, words[i]) == 0)
            return g_strdup(words[i % 2]);
    return NULL;
}

static bool explain_refusal(const struct option_spec *spec, const char *text,
                            const char *const *choices, GError **error) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *shown = text_one_line(valid);
    if (spec->type == OPTION_TEXT)
        return bad_input(error, "%s must be UTF-8, which \"%s\" is not", spec->name, shown);
    if (spec->type == OPTION_CHOICE) {
        g_autofree char *hint = text_suggest(text, choices);
        return bad_input(error, "unknown %s \"%s\"%s", spec->name, shown, hint);
    }
    if (spec->type == OPTION_COUNT && number_has_thousands_point(text))
        return bad_input(error, "%s \"%s\" is ambiguous; write a whole number without separators",
                         spec->name, shown);
    g_autofree char *expected = values_text(spec);
    return bad_input(error, "%s must be %s, not \"%s\"", spec->name, expected, shown);
}

char *option_parse(const struct option_spec *spec, const char *text, GError **error) {
    if (g_strcmp0(text, spec->fallback) == 0) /* most values of a large sweep */
        return g_strdup(text);
    g_auto(GStrv) words = g_strsplit(spec->choices ? spec->choices : "", "|", -1);
    for (char **word = words; *word; word++)
        if (g_ascii_strcasecmp(text, *word) == 0)
            return g_strdup(*word);
    char *value = NULL;
    if (spec->type == OPTION_TEXT)
        value = g_utf8_validate(text, -1, NULL) ? g_strdup(text) : NULL;
    else if (spec->type == OPTION_FLAG)
        value = parse_flag(text);
    else if (spec->type != OPTION_CHOICE)
        value = parse_number(spec, text);
    if (!value && spec->type == OPTION_COUNT && g_strcmp0(spec->choices, "yes|no") == 0)
        value = parse_flag(text);
    if (!value)
        explain_refusal(spec, text, (const char *const *)words, error);
    return value;
}

/* The word that an enum's value stands for, and its length. NULL for "unset" and past the end. */
static const char *word_of(const struct option_spec *spec, unsigned value, size_t *length) {
    if (!spec->fallback && value-- == 0)
        return NULL;
    const bool is_flag = spec->type == OPTION_FLAG;
    const char *word = is_flag && value < 2 ? "no|yes" : spec->choices;
    for (unsigned skip = is_flag && value >= 2 ? value - 2 : value; word && skip > 0; skip--)
        word = strchr(word, '|') ? strchr(word, '|') + 1 : NULL;
    *length = word ? strcspn(word, "|") : 0;
    return word;
}

static unsigned enum_of(const struct option_spec *spec, const char *text) {
    size_t length = 0;
    const char *word = NULL;
    for (unsigned value = !spec->fallback; text && (word = word_of(spec, value, &length)); value++)
        if (strncmp(text, word, length) == 0 && !text[length])
            return value;
    return 0;
}

void option_store(const struct option_spec *spec, const char *text, void *structure) {
    void *field = (char *)structure + spec->field.offset;
    switch (spec->field.type) {
    case FIELD_COUNT:
        if (!text || !number_parse_count(text, field))
            *(uint64_t *)field = 0;
        break;
    case FIELD_REAL:
        if (!text || !number_parse_real(text, field))
            *(double *)field = NAN;
        break;
    case FIELD_FLAG:
        *(bool *)field = g_strcmp0(text, "yes") == 0;
        break;
    case FIELD_TEXT:
        *(const char **)field = g_intern_string(text);
        break;
    case FIELD_ENUM:
        *(unsigned *)field = enum_of(spec, text);
        break;
    case FIELD_NONE:
        break;
    }
}

const char *option_load(const struct option_spec *spec, const void *structure) {
    const void *field = (const char *)structure + spec->field.offset;
    switch (spec->field.type) {
    case FIELD_COUNT: {
        const uint64_t count = *(const uint64_t *)field;
        return g_intern_string(count == 0 && spec->choices ? spec->choices
                                                           : number_count(count).text);
    }
    case FIELD_REAL: {
        const double real = *(const double *)field;
        return isnan(real) ? NULL : g_intern_string(number_real(real).text);
    }
    case FIELD_FLAG:
        return g_intern_static_string(*(const bool *)field ? "yes" : "no");
    case FIELD_TEXT:
        return *(const char *const *)field;
    case FIELD_ENUM: {
        size_t length = 0;
        const char *word = word_of(spec, *(const unsigned *)field, &length);
        g_autofree char *copy = g_strndup(word, length);
        return g_intern_string(copy);
    }
    case FIELD_NONE:
        break;
    }
    return NULL;
}

void options_fill(const struct option_spec *table, const struct record *values, void *structure) {
    for (const struct option_spec *spec = table; spec->name; spec++) {
        const char *text = record_get(values, spec->name);
        option_store(spec, text ? text : spec->fallback, structure);
    }
}

static char *default_text(const struct option_spec *spec) {
    double seconds = 0;
    const bool has_unit =
        spec->type == OPTION_DURATION && number_parse_real(spec->fallback, &seconds);
    return g_strconcat(spec->fallback, has_unit ? "s" : "", NULL);
}

enum { HELP_MARGIN = 22 };

void options_print_entry(const char *name, const char *text, FILE *out) {
    g_autofree char *head = g_strdup_printf("  %-19s ", name);
    wrap_print(out, head, text ? text : "", HELP_MARGIN, WRAP_WIDTH);
}

void options_print_help(const struct option_spec *table, FILE *out) {
    for (const struct option_spec *spec = table; spec->name; spec++) {
        g_autofree char *name = g_strconcat(spec->name, option_is_family(spec) ? "NAME" : "", NULL);
        options_print_entry(name, spec->help, out);
        if (spec->role == ROLE_METRIC || (spec->type == OPTION_TEXT && !spec->fallback))
            continue;
        g_autofree char *values = values_text(spec);
        g_autofree char *fallback = spec->fallback ? default_text(spec) : NULL;
        g_autofree char *line =
            g_strdup_printf("(%s%s%s%s)", spec->shape == SHAPE_LIST ? "a list, each " : "", values,
                            fallback ? "; default " : "", fallback ? fallback : "");
        g_autofree char *indent = g_strnfill(HELP_MARGIN + 2, ' ');
        wrap_print(out, indent, line, HELP_MARGIN + 2, WRAP_WIDTH);
    }
}

void options_print_markdown(const struct option_spec *table, FILE *out) {
    static const char *const shapes[] = {
        [SHAPE_SWEEPABLE] = "",         [SHAPE_SINGLE] = " (one value)", [SHAPE_LIST] = " (a list)",
        [SHAPE_PHRASE] = " (no lists)", [SHAPE_RAW] = " (raw)",
    };
    fputs("| key | values | default | role | meaning |\n|---|---|---|---|---|\n", out);
    for (const struct option_spec *spec = table; spec->name; spec++) {
        const bool is_key = spec->role != ROLE_METRIC;
        g_autofree char *values =
            is_key ? values_text(spec) : g_strdup(spec->unit ? spec->unit : "");
        g_autofree char *fallback = spec->fallback ? default_text(spec) : g_strdup("");
        fprintf(out, "| `%s%s` | %s%s | %s | %s | %s |\n", spec->name,
                option_is_family(spec) ? "NAME" : "", values, is_key ? shapes[spec->shape] : "",
                fallback, role_name(spec->role), spec->help ? spec->help : "");
    }
}
