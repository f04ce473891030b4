#include "common/table/gate.h"

#include "common/table/writers.h"
#include "common/text.h"

#include <stdio.h>

static const char *const result_names[RESULTS] = {"passed", "failed", "undecided", "skipped"};

enum test_column { TEST_EXPERIMENT, TEST_POINT, TEST_RESULT, TEST_MESSAGE };

bool gate_format_parse(const char *name, bool is_csv, enum gate_format *format, GError **error) {
    static const char *const names[] = {"text", "csv", "json", "junit", "markdown"};
    const char *asked = name ? name : is_csv ? "csv" : "text";
    for (*format = 0; *format < G_N_ELEMENTS(names); ++*format)
        if (g_ascii_strcasecmp(asked, names[*format]) == 0)
            return !is_csv || *format == GATE_CSV ||
                   bad_input(error, "give --csv or --format, not both");
    return bad_input(error, "--format %s: choose from text, csv, json, junit and markdown", name);
}

static struct table *tests_create(void) {
    struct table *tests = table_create(NULL, NULL);
    static const char *const names[] = {"experiment", "point", "result", "message"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        table_add_column(tests, names[i], names[i]);
    return tests;
}

struct gate gate_create(const char *command, struct table *rows) {
    return (struct gate){command, rows, tests_create(), g_ptr_array_new_with_free_func(g_free)};
}

void gate_clear(struct gate *gate) {
    table_destroy(gate->rows);
    table_destroy(gate->tests);
    g_ptr_array_unref(gate->notes);
}

void gate_add_notes(struct gate *gate, const GPtrArray *notes) {
    for (guint i = 0; i < notes->len; i++)
        g_ptr_array_add(gate->notes, g_strdup(notes->pdata[i]));
}

void gate_add_test(struct gate *gate, const char *experiment, const char *point, enum result result,
                   const char *message) {
    table_add_text(gate->tests, experiment);
    table_add_text(gate->tests, point);
    table_add_text(gate->tests, result_names[result]);
    table_add_text(gate->tests, message);
}

static const char *text_at(const struct gate *gate, size_t test, enum test_column column) {
    const char *text = table_cell(gate->tests, test, column)->text;
    return text ? text : "";
}

static enum result result_of(const struct gate *gate, size_t test) {
    enum result result = 0;
    while (result < RESULT_SKIPPED &&
           !g_str_equal(text_at(gate, test, TEST_RESULT), result_names[result]))
        result++;
    return result;
}

static void count_results(const struct gate *gate, size_t counts[RESULTS]) {
    for (size_t test = 0; test < table_rows(gate->tests); test++)
        counts[result_of(gate, test)]++;
}

static void write_json(GString *out, const struct gate *gate, enum exit_code code) {
    g_string_append_printf(out, "{\"command\": \"%s\", \"exit_code\": %d,\n\"notes\": [",
                           gate->command, code);
    for (guint i = 0; i < gate->notes->len; i++)
        json_append(g_string_append(out, i ? ",\n" : "\n"), gate->notes->pdata[i]);
    table_write(gate->tests, TABLE_JSON, g_string_append(out, "],\n\"tests\": "));
    table_write(gate->rows, TABLE_JSON, g_string_append(out, ",\n\"rows\": "));
    g_string_append(out, "}\n");
}

/* XML 1.0 has no way to write most control characters. */
static char *xml_text(const char *text) {
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_autofree char *raw = *line, *plain = text_one_line(raw),
                        *valid = g_utf8_make_valid(plain, -1);
        g_autoptr(GString) fit = g_string_new(valid);
        g_string_replace(fit, "\ufffe", "\ufffd", 0);
        g_string_replace(fit, "\uffff", "\ufffd", 0);
        *line = g_markup_escape_text(fit->str, -1);
    }
    return g_strjoinv("&#10;", lines);
}

/* CI systems tell tests apart by their names alone, so a name that comes again gets a number. */
static void write_junit(GString *out, const struct gate *gate) {
    static const char *const tags[RESULTS] = {"system-out", "failure", "error", "skipped"};
    size_t counts[RESULTS] = {0};
    count_results(gate, counts);
    g_string_append_printf(
        out,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n<testsuite name=\"shoal %s\" "
        "tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\">\n",
        gate->command, table_rows(gate->tests), counts[RESULT_FAILED], counts[RESULT_UNDECIDED],
        counts[RESULT_SKIPPED]);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t test = 0; test < table_rows(gate->tests); test++) {
        g_autofree char *experiment = xml_text(text_at(gate, test, TEST_EXPERIMENT)),
                        *point = xml_text(text_at(gate, test, TEST_POINT)),
                        *message = xml_text(text_at(gate, test, TEST_MESSAGE));
        char *names = g_strdup_printf("classname=\"%s\" name=\"%s",
                                      *experiment ? experiment : gate->command, point);
        const guint before = GPOINTER_TO_UINT(g_hash_table_lookup(seen, names));
        g_string_append_printf(out, before ? "<testcase %s (%u)\">" : "<testcase %s\">", names,
                               before + 1);
        g_hash_table_insert(seen, names, GUINT_TO_POINTER(before + 1));
        const enum result result = result_of(gate, test);
        if (result != RESULT_PASSED)
            g_string_append_printf(out, "<%s message=\"%s\">%s</%s>", tags[result], message,
                                   message, tags[result]);
        else if (*message)
            g_string_append_printf(out, "<%s>%s</%s>", tags[result], message, tags[result]);
        g_string_append(out, "</testcase>\n");
    }
    g_string_append(out, "</testsuite>\n</testsuites>\n");
}

/* The tests that have something to say, the worst first. Returns how many are left out. */
static size_t add_notable(struct table *shown, const struct gate *gate) {
    static const enum result worst_first[] = {RESULT_FAILED, RESULT_UNDECIDED, RESULT_SKIPPED,
                                              RESULT_PASSED};
    enum { MOST_ROWS = 15, LONGEST = 300 };
    size_t notable = 0;
    for (size_t r = 0; r < RESULTS; r++)
        for (size_t test = 0; test < table_rows(gate->tests); test++) {
            if (result_of(gate, test) != worst_first[r] || !*text_at(gate, test, TEST_MESSAGE) ||
                notable++ >= MOST_ROWS)
                continue;
            for (enum test_column column = 0; column <= TEST_MESSAGE; column++) {
                g_autoptr(GString) line = g_string_new(text_at(gate, test, column));
                g_string_replace(line, "\n", "; ", 0);
                g_autofree char *text = text_shortened(line->str, LONGEST);
                table_add_text(shown, text);
            }
        }
    return notable - table_rows(shown);
}

static void write_markdown(GString *out, const struct gate *gate, enum exit_code code) {
    enum { MOST_NOTES = 12, LONGEST = 400 };
    size_t counts[RESULTS] = {0};
    count_results(gate, counts);
    g_string_append_printf(out, "**shoal %s %s:**", gate->command,
                           code == EXIT_FINE         ? "passed"
                           : code == EXIT_UNFINISHED ? "is undecided"
                                                     : "failed");
    for (enum result result = 0; result < RESULTS; result++)
        if (counts[result] || result == RESULT_PASSED)
            g_string_append_printf(out, "%s %zu %s", result ? "," : "", counts[result],
                                   result_names[result]);
    g_string_append(out, ".\n\n");
    g_autoptr(Table) shown = tests_create();
    const size_t more = add_notable(shown, gate);
    table_write(shown, TABLE_MARKDOWN, out);
    if (more)
        g_string_append_printf(out, "\n%zu more are left out.\n", more);
    /* The verdict comes last among the notes. */
    for (guint i = gate->notes->len - MIN(gate->notes->len, MOST_NOTES); i < gate->notes->len;
         i++) {
        g_autofree char *note = text_shortened(gate->notes->pdata[i], LONGEST);
        markdown_append(g_string_append(out, "\n- "), note, true);
    }
    g_string_append(out, gate->notes->len ? "\n" : "");
}

enum exit_code gate_print(const struct gate *gate, enum gate_format format, enum exit_code code) {
    g_autoptr(GString) out = g_string_new(NULL);
    if (format == GATE_JSON)
        write_json(out, gate, code);
    else if (format == GATE_JUNIT)
        write_junit(out, gate);
    else if (format == GATE_MARKDOWN)
        write_markdown(out, gate, code);
    else
        table_write(gate->rows, format == GATE_CSV ? TABLE_CSV : TABLE_TEXT, out);
    fputs(out->str, stdout);
    fflush(stdout);
    text_print_notes(gate->notes);
    return code;
}
