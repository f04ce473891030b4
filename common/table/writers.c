/* The formats in which a table can be written: a function for each, and a row in `writers`. */
#include "common/table/writers.h"

#include "common/csv.h"
#include "common/number.h"
#include "common/wrap.h"

static void add_csv_cell(GString *out, const struct cell *cell) {
    if (cell->kind >= CELL_REAL)
        csv_add_real(out, cell->value.median);
    else if (cell->kind == CELL_COUNT)
        csv_add_count(out, cell->count);
    else if (cell->kind == CELL_FLAG)
        csv_add(out, cell->count ? "yes" : "no");
    else
        csv_add_guarded(out, cell->text);
}

static void add_csv_header(GString *out, const struct table *table) {
    for (guint c = 0; c < table->columns->len; c++) {
        const struct table_column *column = table_column(table, c);
        if (column->name)
            csv_add_guarded(out, column->name);
        if (column->low_name) {
            csv_add_guarded(out, column->low_name);
            csv_add_guarded(out, column->high_name);
        }
    }
    csv_end_row(out);
}

static void write_csv(GString *out, const struct table *table) {
    if (!table->is_continued)
        add_csv_header(out, table);
    for (size_t row = 0; row < table_rows(table); row++) {
        for (guint c = 0; c < table->columns->len; c++) {
            const struct cell *cell = table_cell(table, row, c);
            if (table_column(table, c)->name)
                add_csv_cell(out, cell);
            if (table_column(table, c)->low_name) {
                csv_add_real(out, cell->kind >= CELL_REAL ? cell->value.low : NAN);
                csv_add_real(out, cell->kind >= CELL_REAL ? cell->value.high : NAN);
            }
        }
        csv_end_row(out);
    }
}

void json_append(GString *out, const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_string_append_c(out, '"');
    for (const char *c = valid; *c; c++)
        if ((unsigned char)*c < ' ')
            g_string_append_printf(out, "\\u%04x", *c);
        else
            g_string_append_printf(out, strchr("\"\\", *c) ? "\\%c" : "%c", *c);
    g_string_append_c(out, '"');
}

static void add_json_field(GString *out, const char *name, struct cell cell) {
    json_append(g_string_append(out, out->str[out->len - 1] == '{' ? "" : ", "), name);
    g_string_append(out, ": ");
    if (cell.kind == CELL_TEXT)
        json_append(out, cell.text);
    else
        g_string_append(out, cell.kind == CELL_FLAG    ? (cell.count ? "true" : "false")
                             : cell.kind == CELL_COUNT ? number_count(cell.count).text
                             : cell.kind >= CELL_REAL && isfinite(cell.value.median)
                                 ? number_real(cell.value.median).text
                                 : "null");
}

static void write_json(GString *out, const struct table *table) {
    g_string_append_c(out, '[');
    for (size_t row = 0; row < table_rows(table); row++) {
        g_string_append(out, row ? ",\n{" : "\n{");
        for (guint c = 0; c < table->columns->len; c++) {
            const struct table_column *column = table_column(table, c);
            const struct cell *cell = table_cell(table, row, c);
            if (column->name)
                add_json_field(out, column->name, *cell);
            if (column->low_name) {
                add_json_field(out, column->low_name,
                               cell_real(cell->kind >= CELL_REAL ? cell->value.low : NAN));
                add_json_field(out, column->high_name,
                               cell_real(cell->kind >= CELL_REAL ? cell->value.high : NAN));
            }
        }
        g_string_append_c(out, '}');
    }
    g_string_append_c(out, ']');
}

/* What people see of a table: a text in each place, and the headings as row 0. */
struct text_grid {
    const struct table *table;
    GArray *columns; /* struct grid_column */
    size_t rows, keys;
};

struct grid_column {
    size_t source; /* among the table's columns */
    GStrv texts;
    bool is_numeric;
};

static const struct grid_column *grid_column(const struct text_grid *grid, size_t column) {
    return &g_array_index(grid->columns, struct grid_column, column);
}

static const char *grid_text(const struct text_grid *grid, size_t row, size_t column) {
    return grid_column(grid, column)->texts[row];
}

/* The values of users' keys are texts. They are aligned as numbers if they all look like one. */
static void grid_add(struct text_grid *grid, size_t source, const char *heading,
                     char *(*to_text)(const struct cell *)) {
    enum { LONGEST_NUMBER = 27 };
    struct grid_column column = {source, g_new0(char *, grid->rows + 1), true};
    const struct cell head = cell_text(heading);
    bool is_filled = false;
    column.texts[0] = cell_to_text(&head);
    for (size_t row = 1; row < grid->rows; row++) {
        const char *text = column.texts[row] = to_text(table_cell(grid->table, row - 1, source));
        is_filled |= *text != '\0';
        column.is_numeric &=
            !*text || (g_ascii_isdigit(text[*text == '-']) && strlen(text) <= LONGEST_NUMBER);
    }
    if (!is_filled) {
        g_strfreev(column.texts);
        return;
    }
    g_array_append_val(grid->columns, column);
    grid->keys += source < grid->table->keys;
}

static struct text_grid grid_of(const struct table *table) {
    struct text_grid grid = {table, g_array_new(false, false, sizeof(struct grid_column)),
                             .rows = table_rows(table) + 1};
    for (guint c = 0; c < table->columns->len; c++) {
        const struct table_column *column = table_column(table, c);
        if (column->heading)
            grid_add(&grid, c, column->heading, cell_to_text);
        if (column->interval_heading)
            grid_add(&grid, c, column->interval_heading, cell_interval_to_text);
    }
    return grid;
}

static void grid_clear(struct text_grid *grid) {
    for (guint c = 0; c < grid->columns->len; c++)
        g_strfreev(grid_column(grid, c)->texts);
    g_array_unref(grid->columns);
}

/* Whether punctuation at `c` could be read as markup. Within a word an underscore is not. */
static bool is_markup(const char *text, const char *c, bool starts_line) {
    if (*c == '_')
        return c == text || !g_ascii_isalnum(c[-1]) || !g_ascii_isalnum(c[1]);
    if (strchr("\\`*[]|~$#@", *c) || g_str_has_prefix(c, "://"))
        return true;
    if (!starts_line)
        return false;
    if (c == text)
        return strchr("-+=", *c) != NULL;
    return (*c == '.' || *c == ')') && strspn(text, "0123456789") == (size_t)(c - text);
}

void markdown_append(GString *out, const char *text, bool starts_line) {
    text += strspn(text, " ");
    for (const char *c = text; *c; c++) {
        if (*c == '<' || *c == '>' || *c == '&') {
            g_string_append(out, *c == '<' ? "&lt;" : *c == '>' ? "&gt;" : "&amp;");
            continue;
        }
        if (is_markup(text, c, starts_line))
            g_string_append_c(out, '\\');
        g_string_append_c(out, *c);
    }
}

static void write_markdown(GString *out, const struct text_grid *grid) {
    for (size_t row = 0; row < grid->rows; row++) {
        for (guint c = 0; c < grid->columns->len; c++)
            markdown_append(g_string_append(out, c ? " | " : "| "), grid_text(grid, row, c), false);
        g_string_append(out, " |\n");
        if (row > 0)
            continue;
        for (guint c = 0; c < grid->columns->len; c++)
            g_string_append(out, grid_column(grid, c)->is_numeric ? "|--:" : "|---");
        g_string_append(out, "|\n");
    }
}

/* The POP centre holds an efficiency of 80% to be acceptable. */
static const char *html_class(const struct text_grid *grid, size_t row, size_t column) {
    if (!grid_column(grid, column)->is_numeric)
        return strlen(grid_text(grid, row, column)) > 40 ? " class=\"long\"" : "";
    const struct cell *cell =
        row ? table_cell(grid->table, row - 1, grid_column(grid, column)->source) : NULL;
    if (!grid->table->has_grades || !cell || cell->kind != CELL_SHARE)
        return " class=\"number\"";
    const double percent = round(100 * cell->value.median);
    return percent >= 80   ? " class=\"number good\""
           : percent >= 60 ? " class=\"number fair\""
                           : " class=\"number poor\"";
}

static void write_html(GString *out, const struct text_grid *grid) {
    g_string_append(out, "<table>\n<thead>");
    for (size_t row = 0; row < grid->rows; row++) {
        const char *tag = row ? "td" : "th";
        g_string_append(out, "<tr>");
        for (guint c = 0; c < grid->columns->len; c++) {
            g_autofree char *text = g_markup_escape_text(grid_text(grid, row, c), -1);
            g_string_append_printf(out, "<%s%s>%s</%s>", tag, html_class(grid, row, c), text, tag);
        }
        g_string_append(out, row ? "</tr>\n" : "</tr></thead>\n<tbody>\n");
    }
    g_string_append(out, "</tbody></table>");
}

/* In digits. An article's line holds 77 in \footnotesize, at 10, 11 or 12 pt. */
enum { GAP = 2, NARROWEST_TEXT = 18, ARTICLE_WIDTH = 77 };

/* A tabular cannot go on to the next page. */
enum { ARTICLE_LINES = 38 };

struct column_width {
    size_t column;
    double least, body, whole; /* what it needs at least; with no break in its cells; nor header */
    double width;
};

/* The columns that are set together. */
struct table_part {
    const struct text_grid *grid;
    character_width *measure;
    GArray *slots;
};

static struct column_width slot_of(const struct text_grid *grid, size_t column,
                                   character_width *measure) {
    const char *header = grid_text(grid, 0, column);
    double body = 0;
    for (size_t row = 1; row < grid->rows; row++)
        body = fmax(body, width_of(grid_text(grid, row, column), measure));
    /* The names in a tree of grades would lose their indentation. */
    const bool is_unbroken = grid_column(grid, column)->is_numeric || grid->table->has_grades;
    const double least = fmax(fmin(widest_word(header, measure), NARROWEST_TEXT),
                              is_unbroken ? body : fmin(body, NARROWEST_TEXT));
    return (struct column_width){column, least, fmax(least, body),
                                 fmax(body, width_of(header, measure)), least};
}

static double room_left(const GArray *slots, double width) {
    for (guint i = 0; i < slots->len; i++)
        width -= g_array_index(slots, struct column_width, i).width + (i ? GAP : 0);
    return width;
}

/* What is left goes to the cells first, a little to each in turn, and then to the headers. */
static void widen(GArray *slots, double width) {
    double room = room_left(slots, width);
    for (int is_for_headers = 0; is_for_headers <= 1; is_for_headers++)
        for (double before = -1; before != room;) {
            before = room;
            for (guint i = 0; i < slots->len && room >= 1; i++) {
                struct column_width *slot = &g_array_index(slots, struct column_width, i);
                const double more =
                    fmin(1, (is_for_headers ? slot->whole : slot->body) - slot->width);
                slot->width += fmax(0, more);
                room -= fmax(0, more);
            }
        }
}

static void set_parts(const struct text_grid *grid, double width, character_width *measure,
                      void (*set)(GString *out, const struct table_part *part), GString *out) {
    g_autoptr(GArray) keys = g_array_new(false, false, sizeof(struct column_width));
    size_t next = 0;
    for (; next < grid->keys && room_left(keys, width) > 0.6 * width; next++) {
        const struct column_width key = slot_of(grid, next, measure);
        g_array_append_val(keys, key);
    }
    do {
        g_autoptr(GArray) slots = g_array_copy(keys);
        for (; next < grid->columns->len; next++) {
            const struct column_width slot = slot_of(grid, next, measure);
            if (slots->len > keys->len && room_left(slots, width) < GAP + slot.least)
                break;
            g_array_append_val(slots, slot);
        }
        widen(slots, width);
        set(out, &(struct table_part){grid, measure, slots});
        g_string_append(out, next < grid->columns->len ? "\n" : "");
    } while (next < grid->columns->len);
}

/* Appends a row's lines, with `set` for each cell of each. Returns how many they are. */
static guint set_row(GString *out, const struct table_part *part, size_t row,
                     void (*set)(GString *out, const struct table_part *part, guint i,
                                 const char *text)) {
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    guint height = 1;
    for (guint i = 0; i < part->slots->len; i++) {
        const struct column_width *slot = &g_array_index(part->slots, struct column_width, i);
        g_ptr_array_add(
            cells, lines_of(grid_text(part->grid, row, slot->column), slot->width, part->measure));
        height = MAX(height, g_strv_length(cells->pdata[i]));
    }
    for (guint line = 0; line < height; line++)
        for (guint i = 0; i < cells->len; i++) {
            const GStrv lines = cells->pdata[i];
            const guint count = g_strv_length(lines), first = row ? 0 : height - count;
            set(out, part, i, line >= first && line < first + count ? lines[line - first] : "");
        }
    return height;
}

static bool is_numeric(const struct table_part *part, guint i) {
    return grid_column(part->grid, g_array_index(part->slots, struct column_width, i).column)
        ->is_numeric;
}

static void set_text_cell(GString *out, const struct table_part *part, guint i, const char *text) {
    const int gap = (int)(g_array_index(part->slots, struct column_width, i).width -
                          width_of(text, screen_width));
    const int left = is_numeric(part, i) ? gap : 0;
    g_string_append_printf(out, "%*s%s%*s", left, "", text, gap - left + GAP, "");
    if (i + 1 < part->slots->len)
        return;
    while (out->len && out->str[out->len - 1] == ' ')
        g_string_truncate(out, out->len - 1);
    g_string_append_c(out, '\n');
}

static void set_text(GString *out, const struct table_part *part) {
    for (size_t row = 0; row < part->grid->rows; row++)
        set_row(out, part, row, set_text_cell);
}

static void write_text(GString *out, const struct text_grid *grid) {
    set_parts(grid, (double)MIN(wrap_width_of(stdout), G_MAXINT), screen_width, set_text, out);
}

/* A character's width in LaTeX's standard font, and rather too much than too little. Eighths add
 * up without rounding. */
static double type_width(gunichar c) {
    return c >= 128 || strchr("MW", (int)c)             ? (c == u'–'        ? 1
                                                           : c == u'\u00a0' ? 0.75
                                                                            : 2.125)
           : strchr(" .,:;il-fj", (int)c)               ? 0.75
           : strchr("rstce()", (int)c)                  ? 0.875
           : g_ascii_isdigit(c)                         ? 1
           : g_ascii_islower(c) && c != 'm' && c != 'w' ? 1.125
                                                        : 1.75;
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
        {u'√', "$\\surd$"},
        {u'≈', "$\\approx$"},
        {u'±', "$\\pm$"},
        {u'−', "$-$"},
        {u'μ', "$\\mu$"},
        {u'…', "\\ldots{}"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(specials); i++)
        if (specials[i].character == c)
            return specials[i].latex;
    return NULL;
}

void latex_append(GString *out, const char *text) {
    for (; *text; text = g_utf8_next_char(text)) {
        const char *latex = latex_for(g_utf8_get_char(text));
        if (latex)
            g_string_append(out, latex);
        else
            g_string_append_unichar(out, g_utf8_get_char(text));
    }
}

static void set_latex_cell(GString *out, const struct table_part *part, guint i, const char *text) {
    latex_append(out, text);
    g_string_append(out, i + 1 < part->slots->len ? " & " : " \\\\\n");
}

static void set_latex(GString *out, const struct table_part *part) {
    for (size_t row = 1; row < part->grid->rows;) {
        g_string_append(out, "\\noindent\\begin{tabular}{@{}");
        for (guint i = 0; i < part->slots->len; i++)
            g_string_append_c(out, is_numeric(part, i) ? 'r' : 'l');
        guint lines = set_row(g_string_append(out, "@{}}\n\\hline\n"), part, 0, set_latex_cell);
        g_string_append(out, "\\hline\n");
        while (row < part->grid->rows && lines < ARTICLE_LINES)
            lines += set_row(out, part, row++, set_latex_cell);
        g_string_append(out, "\\hline\n\\end{tabular}\\par\\medskip%\n");
    }
}

/* Within a box, as in \resizebox, several parts would stand side by side but for the \vbox. */
static void write_latex(GString *out, const struct text_grid *grid) {
    g_autoptr(GString) parts = g_string_new(NULL);
    set_parts(grid, ARTICLE_WIDTH, type_width, set_latex, parts);
    const bool is_whole = strstr(parts->str, "\\noindent") == g_strrstr(parts->str, "\\noindent");
    latex_append(g_string_append(out, "% "), grid->table->caption);
    g_string_append_printf(out,
                           "\n%s{\\footnotesize\\setlength{\\tabcolsep}{0.45em}"
                           "\\renewcommand{\\arraystretch}{1.1}%%\n%s}%%\n",
                           is_whole ? "" : "\\ifinner\\vbox\\fi", parts->str);
}

/* A format for machines reads the typed cells, and one for people their texts. */
static const struct {
    void (*write_cells)(GString *out, const struct table *table);
    void (*write_texts)(GString *out, const struct text_grid *grid);
} writers[] = {
    [TABLE_CSV] = {.write_cells = write_csv},
    [TABLE_JSON] = {.write_cells = write_json},
    [TABLE_TEXT] = {.write_texts = write_text},
    [TABLE_MARKDOWN] = {.write_texts = write_markdown},
    [TABLE_LATEX] = {.write_texts = write_latex},
    [TABLE_HTML] = {.write_texts = write_html},
};

void table_write(const struct table *table, enum table_format format, GString *out) {
    if (writers[format].write_cells) {
        writers[format].write_cells(out, table);
        return;
    }
    struct text_grid grid = grid_of(table);
    if (grid.columns->len)
        writers[format].write_texts(out, &grid);
    grid_clear(&grid);
}

void table_print(const struct table *table, enum table_format format) {
    g_autoptr(GString) out = g_string_new(NULL);
    table_write(table, format, out);
    fputs(out->str, stdout);
    fflush(stdout);
}

void table_flush_csv(struct table *table, GString *out) {
    write_csv(out, table);
    table_forget_rows(table);
}
