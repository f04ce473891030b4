/* The JSON of benchmark tools. A row's line is its entry's number in the list. */
#include "analysis/import/formats.h"
#include "common/error.h"
#include "common/number.h"
#include "common/order.h"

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

static JsonNode *element(JsonNode *node, guint index) {
    JsonArray *array = node && JSON_NODE_HOLDS_ARRAY(node) ? json_node_get_array(node) : NULL;
    return array && index < json_array_get_length(array) ? json_array_get_element(array, index)
                                                         : NULL;
}

/* Appends the nodes at a path such as "stats.data". An array stands for its elements. */
static GPtrArray *collect(JsonNode *node, const char *path, GPtrArray *found) {
    g_autofree char *name = g_strndup(path, strcspn(path, "."));
    for (guint i = 0; element(node, i); i++)
        collect(element(node, i), path, found);
    if (member(node, name))
        collect(member(node, name), path + strlen(name) + (path[strlen(name)] == '.'), found);
    else if (node && !*path && !JSON_NODE_HOLDS_ARRAY(node))
        g_ptr_array_add(found, node);
    return found;
}

static bool holds(JsonNode *node, GType type) {
    return node && JSON_NODE_HOLDS_VALUE(node) && json_node_get_value_type(node) == type;
}

static bool is_set(JsonNode *node) {
    return holds(node, G_TYPE_BOOLEAN) && json_node_get_boolean(node);
}

static double number_of(JsonNode *node) {
    return holds(node, G_TYPE_DOUBLE) || holds(node, G_TYPE_INT64) ? json_node_get_double(node)
                                                                   : NAN;
}

/* Of a member that is a text; else "". */
static const char *text_of(JsonNode *node, const char *name) {
    node = member(node, name);
    const char *text = holds(node, G_TYPE_STRING) ? json_node_get_string(node) : NULL;
    return text && g_utf8_validate(text, -1, NULL) ? text : "";
}

/* The names are borrowed. */
static GList *names_in(JsonNode *node) {
    return node && JSON_NODE_HOLDS_OBJECT(node)
               ? json_object_get_members(json_node_get_object(node))
               : NULL;
}

static void put_number(struct sheet *sheet, const char *heading, double value) {
    sheet_put(sheet, heading, isfinite(value) ? number_real(value).text : "");
}

/* hyperfine 2 has each value in an object. What pytest could not write has only its `id`. */
static void put_parameters(struct sheet *sheet, JsonNode *parameters, const char *id) {
    g_autoptr(GList) names = names_in(parameters);
    for (const GList *name = names; name; name = name->next) {
        JsonNode *node = member(parameters, name->data);
        g_autofree char *valid = g_utf8_make_valid(name->data, -1),
                        *json = json_to_string(node, false);
        g_autofree char *heading = g_strconcat(PARAMETER, valid, NULL);
        const char *text = holds(node, G_TYPE_STRING) ? text_of(parameters, name->data)
                           : member(node, "value")    ? text_of(node, "value")
                                                      : json;
        sheet_put(sheet, heading,
                  !g_utf8_validate(text, -1, NULL) || strstr(text, "UNSERIALIZ") ? id : text);
    }
}

/* ---- The tools ---- */

struct json_sample {
    JsonNode *root, *entry, *value;
    guint index; /* among the entry's */
};

/* With --ignore-failure, runs that failed are among the times. Since version 2, a run is an object
 * with all that was measured. */
static void put_hyperfine(struct sheet *sheet, struct json_sample run) {
    JsonNode *codes = member(run.entry, "exit_codes"), *wall = member(run.value, "time_wall_clock");
    JsonNode *code = codes ? element(codes, run.index) : member(run.value, "exit_code");
    sheet_put(sheet, "command",
              text_of(run.entry, *text_of(run.entry, "name") ? "name" : "command"));
    put_parameters(sheet, member(run.entry, "parameters"), "");
    sheet_put(sheet, "status", !code || number_of(code) == 0 ? "ok" : "failed");
    put_number(sheet, "times (s)", number_of(wall ? member(wall, "value") : run.value));
    g_autoptr(GList) names = names_in(run.value);
    for (const GList *name = names; name; name = name->next) {
        JsonNode *amount = member(run.value, name->data);
        g_autofree char *heading =
            g_strdup_printf(TIMINGS_METRIC "%s (%s)", (char *)name->data, text_of(amount, "unit"));
        if (amount != wall && member(amount, "value") && g_str_is_ascii(name->data))
            put_number(sheet, heading, number_of(member(amount, "value")));
    }
}

static void put_jmh(struct sheet *sheet, struct json_sample score) {
    sheet->is_per_thread = true;
    sheet_put(sheet, "variant", text_of(score.entry, "benchmark"));
    sheet_put(sheet, PARAMETER "mode", text_of(score.entry, "mode"));
    put_number(sheet, "threads", number_of(member(score.entry, "threads")));
    put_parameters(sheet, member(score.entry, "params"), "");
    put_number(sheet, "time", number_of(score.value));
    sheet_put(sheet, "time_unit", text_of(member(score.entry, "primaryMetric"), "scoreUnit"));
}

/* Its full name is tests/sort.py::test_sort[8], and two files may have a test of one name. */
static void put_pytest(struct sheet *sheet, struct json_sample round) {
    const char *name = text_of(round.entry, "name"), *full = text_of(round.entry, "fullname");
    g_autofree char *test =
        g_strndup(name, strcspn(name, member(round.entry, "params") ? "[" : ""));
    g_autofree char *ending = g_strconcat("::", name, NULL);
    g_auto(GStrv) files = g_strsplit(full, ending, 2);
    sheet_put(sheet, "variant", test);
    sheet_put(sheet, "file", files[0] ? files[0] : "")->is_setting = true;
    put_parameters(sheet, member(round.entry, "params"), text_of(round.entry, "param"));
    put_number(sheet, "time (s)", number_of(round.value));
}

/* BM_sort/1024/depth:3/threads:4/real_time. The first argument that has no name is the size. */
static void put_name(struct sheet *sheet, const char *name) {
    g_auto(GStrv) parts = g_strsplit(name, "/", -1);
    g_autoptr(GString) variant = g_string_new(parts[0]);
    struct field *field = sheet_put(sheet, "variant", "");
    for (guint i = 1, unnamed = 0; parts[0] && parts[i]; i++) {
        char *colon = strrchr(parts[i], ':');
        double number = 0;
        const bool is_number = number_parse_real(colon ? colon + 1 : parts[i], &number);
        if (colon && is_number)
            *colon = '\0';
        if (has_match("^((min|min_warmup|real|manual|process)_time|iterations|repeats)$", parts[i]))
            continue;
        g_autofree char *argument = g_strdup_printf("arg%u", unnamed += is_number && !colon);
        if (!is_number || !*parts[i])
            g_string_append_printf(variant, "/%s", parts[i]);
        else if (colon)
            sheet_put(sheet, parts[i], colon + 1)->is_key = true;
        else
            sheet_put(sheet, unnamed == 1 ? "size" : argument, parts[i])->is_key = true;
    }
    field->next = sheet_keep(sheet, variant->str);
}

/* Up to Google Benchmark 1.8, real_time is divided by the threads, so it falls as they share the
 * iterations. Later files are read the same way, and then compare with the earlier ones. */
static void put_google(struct sheet *sheet, struct json_sample sample) {
    JsonNode *run = sample.entry;
    const char *version = text_of(member(sample.root, "context"), "library_version");
    const char *unit = *text_of(run, "time_unit") ? text_of(run, "time_unit") : "ns";
    const double per_second = round(1 / number_unit_seconds(unit));
    const bool is_undivided = version_compare(version + (*version == 'v'), "1.9") >= 0;
    const double threads = is_undivided ? fmax(1, number_of(member(run, "threads"))) : 1;
    put_name(sheet, text_of(run, "name"));
    const char *status = is_set(member(run, "skipped")) ? "skipped" : "ok";
    sheet_put(sheet, "status", is_set(member(run, "error_occurred")) ? "failed" : status);
    put_number(sheet, "real_time (s)", number_of(sample.value) / per_second / threads);
    put_number(sheet, "metric.cpu_time (s)", number_of(member(run, "cpu_time")) / per_second);
    g_autoptr(GList) names = names_in(run);
    for (const GList *name = names; name; name = name->next) { /* the other numbers are counters */
        g_autofree char *heading = g_strconcat(TIMINGS_METRIC, name->data, NULL);
        if (!isnan(number_of(member(run, name->data))) && g_utf8_validate(heading, -1, NULL) &&
            !has_match("family.*_index|^(repetition(s|_index)|threads|iterations|(real|cpu)_time)$",
                       name->data))
            put_number(sheet, heading, number_of(member(run, name->data)));
    }
}

/* Before it had a run_type, an aggregate showed only in its name. */
static bool is_aggregate(JsonNode *run) {
    const char *type = text_of(run, "run_type");
    return *type ? g_str_equal(type, "aggregate") : measure_is_aggregate(text_of(run, "name"));
}

/* A tool is known by the paths to its entries, and to their samples or what stands in for them. */
static const struct json_tool {
    const char *entries, *samples, *stand_in;
    void (*put)(struct sheet *sheet, struct json_sample sample);
} tools[] = {
    {"results", "times", "measurements", put_hyperfine},
    {"", "primaryMetric.rawData", "primaryMetric.score", put_jmh},
    {"benchmarks", "stats.data", "stats.median", put_pytest},
    {"benchmarks", "real_time", "name", put_google},
};

/* ---- The file ---- */

/* Reads nothing if the first entry is not this tool's. */
static bool read_entries(struct sheet *sheet, const struct json_tool *tool, JsonNode *root,
                         GError **error) {
    g_autoptr(GPtrArray) entries = collect(root, tool->entries, g_ptr_array_new());
    size_t aggregates = 0;
    for (guint e = 0; e < entries->len; e++) {
        JsonNode *entry = entries->pdata[e];
        g_autoptr(GPtrArray) samples = collect(entry, tool->samples, g_ptr_array_new());
        if (!samples->len && !collect(entry, tool->stand_in, samples)->len)
            return e == 0 || bad_input(error, "%s: entry %u has no samples", sheet->path, e + 1);
        const bool is_sample = tool->put != put_google || !is_aggregate(entry);
        aggregates += !is_sample;
        for (guint i = 0; is_sample && i < samples->len; i++) {
            tool->put(sheet, (struct json_sample){root, entry, samples->pdata[i], i});
            if (!sheet_add_row(sheet, e + 1, error))
                return false;
        }
    }
    return measure_tell_aggregates(sheet, aggregates, error);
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
    for (size_t i = 0; i < G_N_ELEMENTS(tools) && !sheet->rows; i++)
        if (!read_entries(sheet, &tools[i], json_parser_get_root(parser), error))
            return false;
    if (!sheet->rows)
        return bad_input(error,
                         "%s: this JSON has no results of hyperfine, Google Benchmark, JMH or "
                         "pytest-benchmark; write the times as CSV",
                         sheet->path);
    const bool has_measure = measure_take_best(sheet, 1, error);
    labels_read_parameters(sheet);
    return has_measure;
}

#endif
