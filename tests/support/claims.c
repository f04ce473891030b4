/* Checks a report from outside: its findings must take their figures from the tables they cite. */
#include "tests/support/claims.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

#define NUMBER "-?\\d+(?:\\.\\d+)?(?:e[-+]\\d+)?"
#define UNIT "%|×|[MGTP]\\b| (?:[pnµmkMGT]?[sBJW]|\\w+/\\w+)\\b"

/* A number that is no part of a name or formula, then its unit and its interval if it has them. */
#define FIGURE                                                                                     \
    "(?<![^ (])((" NUMBER ")(" UNIT ")?)(?=[ ,;:)]|\\.(?!\\d)|$)"                                  \
    "(?:(?: [\\w-]+)? \\((" NUMBER ")%? to (" NUMBER ")%?\\))?"

/* No table holds these: what only a chart shows, and what is worked out from a table's figures. */
static const char *const untabled =
    "^.*(Over \\d+ seeds|In one run|In every setting|of the \\d+ settings|is not level).*$|"
    "^.*(is not complete|kept only one core busy).*$|" NUMBER " times|"
    "work grows faster \\(exponent \\S+";

struct shown_table {
    char *context;   /* its caption, and the paragraph that opens its section */
    GPtrArray *rows; /* of cells; the first has the headings */
};

static void table_destroy(void *data) {
    struct shown_table *table = data;
    g_free(table->context);
    g_ptr_array_unref(table->rows);
    g_free(table);
}

static char *replaced(const char *text, const char *pattern, const char *by) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    return g_regex_replace(regex, text, -1, 0, by, 0, NULL);
}

static char **cells_of(const char *line) {
    char **cells = g_strsplit(line + strlen("| "), " |", 0);
    for (char **cell = cells; *cell; cell++)
        g_strstrip(*cell);
    return cells;
}

/* Findings are the items before the parts that end every report. */
static void read_report(const char *markdown, GPtrArray *findings, GPtrArray *tables) {
    g_auto(GStrv) lines = g_strsplit(markdown, "\n", 0);
    const char *opening = "";
    struct shown_table *table = NULL;
    for (char **line = lines; *line && !g_str_equal(*line, "## What was verified"); line++) {
        if (g_str_has_prefix(*line, "## ") && line[1] && line[2]) {
            opening = line[2];
        } else if (g_str_has_prefix(*line, "- ")) {
            g_ptr_array_add(findings, replaced(*line + strlen("- "), "\\\\(.)", "\\1"));
        } else if (g_str_has_prefix(*line, "**Table ")) {
            table = g_new(struct shown_table, 1);
            table->context = g_strjoin(" ", strchr(*line, '.'), opening, NULL);
            table->rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
            g_ptr_array_add(tables, table);
        } else if (table && g_str_has_prefix(*line, "| ")) {
            g_ptr_array_add(table->rows, cells_of(*line));
        }
    }
}

static bool is_about(const char *opening, char **headings, char **row) {
    for (size_t c = 0; headings[c] && row[c]; c++) {
        g_autofree char *key = g_strdup_printf(" %s=", headings[c]);
        g_autofree char *choice = g_strdup_printf("%s%s,", key, row[c]);
        if (*row[c] && strstr(opening, key) && !strstr(opening, choice))
            return false;
    }
    return true;
}

/* "1.20 ms" is 0.0012. */
static double quantity_of(const char *cell) {
    static const char *const prefixes[] = {"p", "n", "µ", "m", NULL, "k", "M", "G", "T"};
    char *unit = NULL;
    const double number = g_ascii_strtod(cell, &unit);
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (prefixes[i] && g_str_has_prefix(unit + (*unit == ' '), prefixes[i]))
            return number * pow(1000, (double)i - 4);
    return number;
}

/* What a finding may take from the tables that it cites. */
struct source {
    GString *text;
    GArray *medians;
};

/* A finding that opens with "At size=64, " or "For mpi, size=64, " is about such rows only. */
static void add_table(struct source *source, const struct shown_table *table, const char *finding) {
    g_autofree char *opening =
        replaced(finding, "^(?:[^.]*: )?(?:At|For) ((?:\\S+, )*).*|^.*", " \\1");
    char **headings = table->rows->pdata[0];
    g_string_append_printf(source->text, " %s ", table->context);
    for (guint r = 0; r < table->rows->len; r++) {
        char **row = table->rows->pdata[r];
        if (r > 0 && !is_about(opening, headings, row))
            continue;
        for (size_t c = 0; headings[c] && row[c]; c++) {
            const double median = quantity_of(row[c]);
            g_string_append_printf(source->text, "| %s ", row[c]);
            if (g_str_equal(headings[c], "median"))
                g_array_append_val(source->medians, median);
        }
    }
}

/* Each of the three numbers is rounded to three digits. */
static bool is_ratio_of(const GArray *medians, double ratio) {
    for (guint i = 0; i < medians->len * medians->len; i++)
        if (fabs(log(g_array_index(medians, double, i / medians->len) /
                     g_array_index(medians, double, i % medians->len) / ratio)) < 0.015)
            return true;
    return false;
}

/* NULL if it is right. A whole number without a unit is a count, and is not looked for. */
static const char *fault_of(char **groups, const struct source *source) {
    const guint count = g_strv_length(groups);
    const char *unit = count > 3 ? groups[3] : "";
    const double value = g_ascii_strtod(groups[2], NULL);
    if (count > 5 &&
        (g_ascii_strtod(groups[4], NULL) > value || g_ascii_strtod(groups[5], NULL) < value))
        return "lies outside its interval";
    if (g_str_equal(unit, "×") && is_ratio_of(source->medians, value))
        return NULL;
    g_autofree char *escaped = g_regex_escape_string(groups[g_str_equal(unit, "×") ? 2 : 1], -1);
    g_autofree char *pattern = g_strconcat("(?<![\\d.])", escaped, "(?![\\d%]|\\.\\d)", NULL);
    const bool is_figure = *unit || (source->text->len && strchr(groups[2], '.'));
    return !is_figure || g_regex_match_simple(pattern, source->text->str, 0, 0)
               ? NULL
               : "is in no table cited, and no ratio of two medians there";
}

static char *check_finding(const char *finding, const GPtrArray *tables) {
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GArray) medians = g_array_new(false, false, sizeof(double));
    struct source source = {text, medians};
    const char *pointer = g_strrstr(finding, " See ");
    for (const char *c = pointer; c && (c = strstr(c + 1, "Table "));) {
        const guint64 number = g_ascii_strtoull(c + strlen("Table "), NULL, 10);
        if (number < 1 || number > tables->len)
            return g_strconcat("a table that is not there is cited in: ", finding, NULL);
        add_table(&source, tables->pdata[number - 1], finding);
    }
    g_autofree char *claims = replaced(finding, untabled, "");
    g_autoptr(GRegex) figure = g_regex_new(FIGURE, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(figure, claims, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_auto(GStrv) groups = g_match_info_fetch_all(match);
        const char *fault = fault_of(groups, &source);
        if (fault)
            return g_strdup_printf("%s %s: %s", groups[1], fault, finding);
    }
    return NULL;
}

char *claims_check(const char *markdown) {
    g_autoptr(GPtrArray) findings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) tables = g_ptr_array_new_with_free_func(table_destroy);
    char *fault = NULL;
    /* A table that is cut short may lack the row that a finding is about. */
    if (!strstr(markdown, " rows; metrics.csv has them all"))
        read_report(markdown, findings, tables);
    for (guint i = 0; i < findings->len && !fault; i++)
        fault = check_finding(findings->pdata[i], tables);
    return fault;
}
