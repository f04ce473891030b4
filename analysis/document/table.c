/* A table of plain texts, and its forms for the terminal and for LaTeX. */
#include "analysis/document/table.h"

#include "analysis/document/format.h"

enum { LONGEST_CELL = 400 };

struct table *table_create(const char *name, const char *caption) {
    struct table *table = g_new(struct table, 1);
    *table = (struct table){.name = g_strdup(name),
                            .caption = text_shortened(caption, 1000),
                            .cells = g_ptr_array_new_with_free_func(g_free)};
    return table;
}

void table_destroy(struct table *table) {
    if (!table)
        return;
    g_ptr_array_unref(table->cells);
    g_free(table->numeric);
    g_free(table->caption);
    g_free(table->name);
    g_free(table);
}

void table_add(struct table *table, const char *text) {
    g_ptr_array_add(table->cells, text_shortened(text ? text : "", LONGEST_CELL));
}

void table_add_header(struct table *table, const char *text) {
    table_add(table, text);
    table->columns++;
}

void table_add_headers(struct table *table, const char *const *texts) {
    while (*texts)
        table_add_header(table, *texts++);
}

void table_add_printf(struct table *table, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    table_add(table, text);
}

void table_finish(struct table *table) {
    size_t rows = table_rows(table), kept = 0;
    g_autofree size_t *sources = g_new(size_t, table->columns);
    table->numeric = g_new(bool, table->columns);
    for (size_t column = 0; column < table->columns; column++) {
        size_t filled = 0, numbers = 0;
        for (size_t row = 1; row < rows; row++) {
            const char *cell = table_cell(table, row, column);
            filled += *cell != '\0';
            numbers += g_ascii_isdigit(cell[*cell == '-']) && strlen(cell) < 28;
        }
        table->numeric[kept] = numbers == filled;
        if (filled)
            sources[kept++] = column;
    }
    GPtrArray *cells = g_ptr_array_new_with_free_func(g_free);
    for (size_t row = 0; row < rows; row++)
        for (size_t column = 0; column < kept; column++)
            g_ptr_array_add(cells, g_strdup(table_cell(table, row, sources[column])));
    g_ptr_array_unref(table->cells);
    table->cells = cells;
    table->columns = kept;
}

static int screen_width(const char *text) {
    int width = 0;
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar c = g_utf8_get_char(text);
        width += g_unichar_iszerowidth(c) ? 0 : g_unichar_iswide(c) ? 2 : 1;
    }
    return width;
}

char *table_to_text(const struct table *table) {
    g_autofree int *widths = g_new0(int, table->columns);
    for (size_t row = 0; row < table_rows(table); row++)
        for (size_t column = 0; column < table->columns; column++)
            widths[column] = MAX(widths[column], screen_width(table_cell(table, row, column)));

    GString *out = g_string_new(NULL);
    for (size_t row = 0; row < table_rows(table); row++) {
        for (size_t column = 0; column < table->columns; column++) {
            const char *cell = table_cell(table, row, column);
            int gap = widths[column] - screen_width(cell), left = table->numeric[column] ? gap : 0;
            g_string_append_printf(out, "%*s%s%*s", left, "", cell, gap - left + 2, "");
        }
        while (out->len && out->str[out->len - 1] == ' ')
            g_string_truncate(out, out->len - 1);
        g_string_append_c(out, '\n');
    }
    return g_string_free(out, false);
}

static const char *latex_for(gunichar c) {
    static const struct {
        gunichar character;
        const char *latex;
    } specials[] = {
        {'\\', "\\textbackslash{}"},
        {'~', "\\textasciitilde{}"},
        {'^', "\\textasciicircum{}"},
        {'<', "\\textless{}"},
        {'>', "\\textgreater{}"},
        {'|', "\\textbar{}"},
        {'&', "\\&"},
        {'%', "\\%"},
        {'$', "\\$"},
        {'#', "\\#"},
        {'_', "\\_"},
        {'{', "\\{"},
        {'}', "\\}"},
        {'[', "{[}"},
        {'*', "{*}"},
        {'-', "{-}"},
        {'`', "{`}"},
        {'"', "\\texttt{\\char34}"},
        {u'\u00a0', "~"},
        {u'–', "--"},
        {u'µ', "$\\mu$"},
        {u'×', "$\\times$"},
        {u'²', "$^2$"},
        {u'³', "$^3$"},
        {u'…', "\\ldots{}"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(specials); i++)
        if (specials[i].character == c)
            return specials[i].latex;
    return NULL;
}

static void append_latex(GString *out, const char *text) {
    for (; *text; text = g_utf8_next_char(text)) {
        const char *latex = latex_for(g_utf8_get_char(text));
        if (latex)
            g_string_append(out, latex);
        else
            g_string_append_unichar(out, g_utf8_get_char(text));
    }
}

char *table_to_latex(const struct table *table) {
    GString *out = g_string_new("% ");
    append_latex(out, table->caption);
    g_string_append(out, "\n\\begin{tabular}{");
    for (size_t column = 0; column < table->columns; column++)
        g_string_append_c(out, table->numeric[column] ? 'r' : 'l');
    g_string_append(out, "}\n\\hline\n");
    for (size_t row = 0; row < table_rows(table); row++) {
        for (size_t column = 0; column < table->columns; column++) {
            g_string_append(out, column ? " & " : "");
            append_latex(out, table_cell(table, row, column));
        }
        g_string_append(out, row ? " \\\\\n" : " \\\\\n\\hline\n");
    }
    g_string_append(out, "\\hline\n\\end{tabular}\n");
    return g_string_free(out, false);
}
