/* The JSON of hyperfine and of Google Benchmark. A row's line is its entry's number in the list. */
#include "analysis/import/formats.h"
#include "analysis/import/labels.h"
#include "analysis/import/measure.h"
#include "common/error.h"
#include "common/number.h"

#include <math.h>

bool json_is(const char *text, G_GNUC_UNUSED const struct import_options *options) {
    return g_regex_match_simple("^\\s*(\\[\\s*)?\\{\\s*(\"|\\}|$)", text, G_REGEX_RAW, 0);
}

#ifndef SHOAL_HAVE_JSON

bool json_read(struct sheet *sheet, char *text, GError **error) {
    g_free(text);
    return bad_input(error,
                     "%s: this is JSON, and this Shoal was built without JSON-GLib; install that "
                     "and build again, or have the benchmark write CSV",
                     sheet->path);
}

#else

#include <json-glib/json-glib.h>

/* The parser takes some thirty times a text's bytes, and calls itself for each bracket. */
enum { LARGEST_TEXT = 64 << 20, DEEPEST = 100 };

static JsonNode *member(JsonNode *node, const char *name) {
    return node && JSON_NODE_HOLDS_OBJECT(node)
               ? json_object_get_member(json_node_get_object(node), name)
               : NULL;
}

static guint length_of(JsonNode *node) {
    return node && JSON_NODE_HOLDS_ARRAY(node) ? json_array_get_length(json_node_get_array(node))
                                               : 0;
}

static JsonNode *element(JsonNode *node, guint index) {
    return index < length_of(node) ? json_array_get_element(json_node_get_array(node), index)
                                   : NULL;
}

static bool holds(JsonNode *node, GType type) {
    return node && JSON_NODE_HOLDS_VALUE(node) && json_node_get_value_type(node) == type;
}

static double number_of(JsonNode *node) {
    return holds(node, G_TYPE_DOUBLE) || holds(node, G_TYPE_INT64) ? json_node_get_double(node)
                                                                   : NAN;
}

static const char *text_of(JsonNode *node) {
    const char *text = holds(node, G_TYPE_STRING) ? json_node_get_string(node) : NULL;
    return text && g_utf8_validate(text, -1, NULL) ? text : "";
}

static bool is_set(JsonNode *node) {
    return holds(node, G_TYPE_BOOLEAN) && json_node_get_boolean(node);
}

/* The names are borrowed. */
static GList *names_in(JsonNode *node) {
    return node && JSON_NODE_HOLDS_OBJECT(node)
               ? json_object_get_members(json_node_get_object(node))
               : NULL;
}

static struct field *put_number(struct sheet *sheet, const char *heading, double value) {
    return sheet_put(sheet, heading, isfinite(value) ? number_real(value).text : "");
}

static void put_status(struct sheet *sheet, enum status status) {
    sheet_put(sheet, timings_column_name(TIMINGS_STATUS), status_name(status));
}

/* With --ignore-failure, runs that failed are among the times. */
static bool read_hyperfine(struct sheet *sheet, JsonNode *result, guint line, GError **error) {
    JsonNode *times = member(result, "times"), *parameters = member(result, "parameters");
    g_autoptr(GList) names = names_in(parameters);
    if (length_of(times) == 0)
        return bad_input(error, "%s: result %u has no list of \"times\"", sheet->path, line);
    for (guint i = 0; i < length_of(times); i++) {
        JsonNode *code = element(member(result, "exit_codes"), i);
        sheet_put(sheet, "command", text_of(member(result, "command")));
        for (const GList *name = names; name; name = name->next) {
            g_autofree char *valid = g_utf8_make_valid(name->data, -1);
            g_autofree char *heading = g_strconcat("parameter_", valid, NULL);
            sheet_put(sheet, heading, text_of(member(parameters, name->data)));
        }
        put_status(sheet, !code || number_of(code) == 0 ? STATUS_OK : STATUS_FAILED);
        put_number(sheet, "times (s)", number_of(element(times, i)));
        if (!sheet_add_row(sheet, line, error))
            return false;
    }
    return true;
}

static void put_key(struct sheet *sheet, const char *name, const char *value) {
    sheet_put(sheet, name, value)->is_key = true;
}

/* BM_sort/1024/depth:3/threads:4/real_time. The first argument that has no name is the size. */
static void put_name(struct sheet *sheet, const char *name) {
    static const char *const settings[] = {
        "min_time",  "min_warmup_time", "iterations",   "repeats",
        "real_time", "manual_time",     "process_time", NULL};
    g_auto(GStrv) parts = g_strsplit(name, "/", -1);
    g_autoptr(GString) variant = g_string_new(parts[0]);
    struct field *field = sheet_put(sheet, timings_column_name(TIMINGS_VARIANT), "");
    for (guint i = 1, unnamed = 0; parts[0] && parts[i]; i++) {
        char *colon = strrchr(parts[i], ':');
        double number = 0;
        const bool is_number = number_parse_real(colon ? colon + 1 : parts[i], &number);
        if (colon && is_number)
            *colon = '\0';
        if (g_strv_contains(settings, parts[i]))
            continue;
        g_autofree char *argument = g_strdup_printf("arg%u", unnamed += is_number && !colon);
        if (!is_number || !*parts[i])
            g_string_append_printf(variant, "/%s", parts[i]);
        else if (colon)
            put_key(sheet, parts[i], colon + 1);
        else
            put_key(sheet, unnamed == 1 ? timings_column_name(TIMINGS_SIZE) : argument, parts[i]);
    }
    field->next = g_string_chunk_insert_const(sheet->chunk, variant->str);
}

/* All numbers but these are the benchmark's counters. One that has a key's name yields to it. */
static void put_counters(struct sheet *sheet, JsonNode *run) {
    static const char *const known[] = {"family_index",
                                        "per_family_instance_index",
                                        "repetitions",
                                        "repetition_index",
                                        "threads",
                                        "iterations",
                                        "real_time",
                                        "cpu_time",
                                        NULL};
    g_autoptr(GList) names = names_in(run);
    for (const GList *name = names; name; name = name->next) {
        const double value = number_of(member(run, name->data));
        if (isnan(value) || g_strv_contains(known, name->data) ||
            !g_utf8_validate(name->data, -1, NULL))
            continue;
        g_autofree char *heading = g_strconcat(TIMINGS_METRIC, name->data, NULL);
        put_number(sheet, heading, value);
    }
}

static bool read_benchmark(struct sheet *sheet, JsonNode *run, guint line, GError **error) {
    const char *unit = text_of(member(run, "time_unit"));
    const double per_second = round(1 / number_unit_seconds(*unit ? unit : "ns"));
    if (!(per_second >= 1))
        return bad_input(error, "%s: benchmark %u: the time_unit \"%s\" is not s, ms, us or ns",
                         sheet->path, line, unit);
    put_name(sheet, text_of(member(run, "name")));
    put_status(sheet, is_set(member(run, "error_occurred")) ? STATUS_FAILED
                      : is_set(member(run, "skipped"))      ? STATUS_SKIPPED
                                                            : STATUS_OK);
    put_number(sheet, "real_time (s)", number_of(member(run, "real_time")) / per_second);
    put_number(sheet, TIMINGS_METRIC "cpu_time (s)",
               number_of(member(run, "cpu_time")) / per_second);
    put_counters(sheet, run);
    return sheet_add_row(sheet, line, error);
}

/* Before it had a run_type, an aggregate showed only in its name. */
static bool is_aggregate(JsonNode *run) {
    const char *type = text_of(member(run, "run_type"));
    return *type ? g_str_equal(type, "aggregate")
                 : measure_is_aggregate(text_of(member(run, "name")));
}

static bool is_too_deep(const char *text) {
    int depth = 0;
    for (bool is_quoted = false; *text && depth <= DEEPEST; text++) {
        if (is_quoted && *text == '\\' && text[1])
            text++;
        else if (*text == '"')
            is_quoted = !is_quoted;
        else if (!is_quoted)
            depth += strchr("[{", *text) ? 1 : strchr("]}", *text) && depth ? -1 : 0;
    }
    return depth > DEEPEST;
}

static bool parse(const struct sheet *sheet, JsonParser *parser, const char *text, GError **error) {
    if (strlen(text) > LARGEST_TEXT || is_too_deep(text))
        return bad_input(error,
                         "%s: JSON has the limits of %s and of %d brackets within each other",
                         sheet->path, number_bytes(LARGEST_TEXT).text, DEEPEST);
    /* Google Benchmark writes these, which JSON does not have. */
    g_autoptr(GRegex) odd = g_regex_new("\": -?(NaN|Infinity)\\b", G_REGEX_RAW, 0, NULL);
    g_autofree char *mended = g_regex_replace_literal(odd, text, -1, 0, "\": null", 0, NULL);
    g_autoptr(GError) cause = NULL;
    if (json_parser_load_from_data(parser, mended ? mended : text, -1, &cause))
        return true;
    const bool has_place = g_str_has_prefix(cause->message, "<data>:");
    return bad_input(error, "%s:%s; if the benchmark was stopped, its file is not whole",
                     sheet->path, cause->message + (has_place ? strlen("<data>:") : 0));
}

bool json_read(struct sheet *sheet, char *text, GError **error) {
    g_autofree char *taken = text;
    g_autoptr(JsonParser) parser = json_parser_new();
    if (!parse(sheet, parser, taken, error))
        return false;
    JsonNode *results = member(json_parser_get_root(parser), "results");
    JsonNode *runs = member(json_parser_get_root(parser), "benchmarks");
    if (!length_of(results) && !length_of(runs))
        return bad_input(error,
                         "%s: this JSON has neither hyperfine's \"results\" nor Google Benchmark's "
                         "\"benchmarks\"; write the times as CSV",
                         sheet->path);
    size_t aggregates = 0;
    for (guint i = 0; i < length_of(runs); i++) {
        if (is_aggregate(element(runs, i)))
            aggregates++;
        else if (!read_benchmark(sheet, element(runs, i), i + 1, error))
            return false;
    }
    for (guint i = 0; !length_of(runs) && i < length_of(results); i++)
        if (!read_hyperfine(sheet, element(results, i), i + 1, error))
            return false;
    measure_take_best(sheet);
    if (!measure_tell_aggregates(sheet, aggregates, error))
        return false;
    if (!sheet->measure)
        return measure_ask(sheet, 1, error);
    labels_read_commands(sheet);
    return true;
}

#endif
