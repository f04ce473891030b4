/* Reads a table line by line. Between its rows may be titles, comments, rules and further headers.
 * Besides a row for each sample, it may have a column for each series, rows that sum up others, or
 * gnuplot's blocks. */
#include "analysis/import/formats.h"
#include "common/error.h"
#include "common/number.h"
#include "common/text.h"

/* One of several columns that hold the measure. Each of its cells gives a row of the sheet. */
struct wide_column {
    size_t place;
    const char *label, *unit;
};

struct table_reading {
    struct sheet *sheet;
    struct table_layout layout;
    bool is_shoals;
    const struct tool *tool; /* whose table it is, or NULL */

    /* The header in force. A row is a further one if it has the measure's label in a cell, and no
     * number in the measure's place. */
    GPtrArray *fields; /* for each cell, a field or NULL */
    size_t header_line, measure_place;
    const char *measure_label;
    size_t counter; /* the place of a column that numbers the samples; SIZE_MAX if there is none */

    GArray *wide;                 /* struct wide_column */
    struct field *series, *units; /* take their labels and units */

    /* gnuplot parts its blocks by blank lines, and others by a header. People give each a title. */
    struct field *block; /* NULL if the table cannot have any */
    const char *label, *title;
    size_t blocks, blank_lines; /* the latter since the last row, as are the next two */
    GPtrArray *titles;
    bool follows_header;

    /* What was passed over. */
    const char *name; /* the first cell of the last row that was no aggregate */
    size_t aggregates, left_out, blanks, comments, first_comment;
    size_t unnamed; /* a column without a heading that held anything, from 1 */
};

/* ---- Headers ---- */

static void add_wide_fields(struct table_reading *table, const struct heading *first) {
    struct sheet *sheet = table->sheet;
    const bool is_rate = first->is_rate && first->claim != CLAIM_SECONDS;
    const char *series = sheet_field(sheet, "variant") ? "column" : "variant";
    const struct import_options none = {0};
    sheet->is_wide = true;
    table->series = sheet_add_field(sheet, heading_read(series, sheet->options));
    sheet->measure = sheet_add_field(sheet, heading_read(is_rate ? "rate" : METRIC_TIME, &none));
    if (!is_rate)
        table->units = sheet_add_field(sheet, heading_read("time_unit", &none));
}

/* A new field takes the heading and leaves it empty. A tool may give one thing in two columns. */
static bool add_column(struct table_reading *table, struct heading *heading, bool is_measure,
                       GError **error) {
    struct sheet *sheet = table->sheet;
    const GPtrArray *first = table->layout.first;
    const guint place = table->fields->len;
    struct field *field = sheet_field(sheet, heading->name);
    const bool is_again = field && g_ptr_array_find(table->fields, field, NULL);
    if (is_again && !table->tool)
        return bad_input(error, "%s:%zu: two columns are called \"%s\"; rename one", sheet->path,
                         table->header_line, heading->name);
    if (field && g_ascii_strcasecmp(heading->unit, field->heading.unit) != 0)
        return bad_input(error, "%s:%zu: \"%s\" has another unit than in the header above",
                         sheet->path, table->header_line, heading->name);
    if (!field) {
        field = sheet_add_field(sheet, *heading);
        *heading = (struct heading){0};
    }
    g_ptr_array_add(table->fields, is_again ? NULL : field);
    if (field->heading.meaning == MEANS_COUNTER && field_is_free(sheet, field) &&
        (place >= first->len || g_ascii_isdigit(*(const char *)first->pdata[place])))
        table->counter = place;
    if (is_measure && !sheet->measure)
        (sheet->measure = field)->is_by_row = true;
    return true;
}

static struct heading heading_at(const struct table_reading *table, const struct csv_row *row,
                                 size_t place) {
    const struct import_options *options = table->sheet->options;
    if (table->is_shoals)
        return timings_heading(row, place, options);
    g_auto(Heading) written = heading_read(row->fields[place], options);
    const bool is_tools = table->tool && !written.is_flagged;
    g_autofree char *name =
        is_tools ? tool_heading(table->tool, row, place, table->layout.first) : NULL;
    return heading_read(name ? name : row->fields[place], options);
}

static bool read_header(struct table_reading *table, struct csv_row row, GError **error) {
    struct sheet *sheet = table->sheet;
    const guint known = sheet->fields->len;
    row.count = filled_width(row.fields, row.count);
    if (!known && !table->is_shoals)
        table->tool = tool_find(&row);
    g_autoptr(GArray) headings = g_array_new(false, false, sizeof(struct heading));
    g_array_set_clear_func(headings, (GDestroyNotify)heading_clear);
    for (size_t i = 0; i < row.count; i++)
        g_array_append_vals(headings, (struct heading[]){heading_at(table, &row, i)}, 1);
    g_autoptr(GArray) places =
        measure_choose(headings, table->is_shoals || table->tool ? NULL : table->layout.first);
    const bool is_wide = places->len > 1;
    if (known && is_wide != sheet->is_wide)
        return bad_input(error, "%s:%zu: this header has other times than the one in line %zu",
                         sheet->path, row.line, table->header_line);
    table->header_line = row.line;
    table->follows_header = true;
    table->measure_place = places->len ? g_array_index(places, guint, 0) : 0;
    table->counter = SIZE_MAX;
    g_ptr_array_set_size(table->fields, 0);
    g_array_set_size(table->wide, 0);
    for (guint i = 0, met = 0; i < headings->len; i++) {
        struct heading *heading = &g_array_index(headings, struct heading, i);
        const bool is_measure = met < places->len && g_array_index(places, guint, met) == i;
        met += is_measure;
        if (is_wide && is_measure)
            g_array_append_val(table->wide,
                               ((struct wide_column){i, sheet_keep(sheet, heading->label),
                                                     sheet_keep(sheet, heading->unit)}));
        if (!*heading->text || (is_wide && is_measure))
            g_ptr_array_add(table->fields, NULL);
        else if (!add_column(table, heading, is_measure, error))
            return false;
    }
    if (!known && is_wide)
        add_wide_fields(table, &g_array_index(headings, struct heading, table->measure_place));
    if (!sheet->measure)
        return measure_ask(sheet, row.line, error);
    if (table->is_shoals)
        timings_describe(sheet, table->fields, known);
    else if (!sheet_field(sheet, "block"))
        table->block = sheet_add_field(sheet, heading_read("block", sheet->options));
    g_auto(Heading) written = heading_read(row.fields[table->measure_place], sheet->options);
    table->measure_label = sheet_keep(sheet, written.label);
    return true;
}

static bool is_header(const struct table_reading *table, const struct csv_row *row) {
    const char *cell = table->measure_place < row->count ? row->fields[table->measure_place] : "?";
    for (size_t i = 0; *cell && !g_ascii_isdigit(*cell) && i < row->count; i++)
        if (heading_is(row->fields[i], table->measure_label))
            return !g_ascii_isdigit(*table->measure_label);
    return false;
}

/* ---- Rows ---- */

/* A spreadsheet may have blank rows that mean nothing, so there a block needs both signs. Its label
 * is the last line of its title, unless only the lines above that are new. */
static void find_block(struct table_reading *table) {
    const GPtrArray *titles = table->titles;
    const bool has_tabs = table->layout.separator == '\t';
    const bool is_plain = table->layout.separator == ' ' || (has_tabs && !table->layout.has_header);
    const bool is_far = table->blank_lines > 1, is_titled = table->blank_lines && titles->len;
    if (!table->blocks || (table->follows_header && titles->len) ||
        (is_plain ? is_far || is_titled : is_far && is_titled && has_tabs)) {
        g_autofree char *all = text_list(titles, titles->len);
        const struct number_text number = number_count(++table->blocks);
        const char *last = titles->len ? titles->pdata[titles->len - 1] : number.text;
        if (!*all || !g_str_has_suffix(table->title, all))
            table->label =
                sheet_keep(table->sheet, *all && g_str_has_suffix(table->title, last) ? all : last);
        table->title = sheet_keep(table->sheet, all);
    }
    g_ptr_array_set_size(table->titles, 0);
    table->blank_lines = 0;
    table->follows_header = false;
}

/* "avg" in place of a run's number, or Google Benchmark's sort_mean. The latter may be a benchmark
 * itself, so it must follow a `sort`, or show otherwise where it is from. */
static bool is_aggregate(const struct table_reading *table, const struct csv_row *row) {
    const char *name = row->fields[0];
    const char *run = table->counter < row->count ? row->fields[table->counter] : "";
    if (g_ascii_isalpha(run[strspn(run, " ")]) && name_meaning(run) == MEANS_STATISTIC)
        return true;
    if (!measure_is_aggregate(name))
        return false;
    g_autofree char *stem = g_strndup(name, (size_t)(strrchr(name, '_') - name));
    return g_str_equal(stem, table->name) || strchr(name, '/') ||
           sheet_field(table->sheet, "real_time");
}

static bool put_cells(struct table_reading *table, const struct csv_row *row, GError **error) {
    const size_t width = filled_width(row->fields, row->count), wanted = table->fields->len;
    const bool has_commas = width > wanted && table->layout.separator == ',';
    if (row->count < wanted || width > wanted)
        return bad_input(error,
                         "%s:%zu: this row has %zu cell%s, but the header in line %zu has %zu%s",
                         table->sheet->path, row->line, MAX(width, MIN(row->count, wanted)),
                         text_plural(row->count), table->header_line, wanted,
                         has_commas ? "; put quotes around a cell that holds a comma" : "");
    for (size_t i = 0; i < wanted; i++) {
        struct field *field = table->fields->pdata[i];
        if (field)
            field->next = row->fields[i];
        else if (!table->sheet->is_wide && !table->tool && !is_blank(row->fields[i]))
            table->unnamed = i + 1;
    }
    if (table->block)
        table->block->next = table->label;
    return true;
}

static bool add_rows(struct table_reading *table, const struct csv_row *row, GError **error) {
    struct sheet *sheet = table->sheet;
    table->name = row->fields[0];
    find_block(table);
    for (guint i = 0; i < MAX(table->wide->len, 1); i++) {
        if (!put_cells(table, row, error))
            return false;
        if (table->series) {
            const struct wide_column *column = &g_array_index(table->wide, struct wide_column, i);
            sheet->measure->next = row->fields[column->place];
            table->series->next = column->label;
            if (table->units)
                table->units->next = column->unit;
        }
        if (sheet->is_wide && !strpbrk(sheet->measure->next, G_CSET_DIGITS))
            table->blanks++;
        else if (table->tool && table->tool->take_row && !table->tool->take_row(sheet))
            table->left_out++;
        else if (!sheet_add_row(sheet, row->line, error))
            return false;
    }
    return true;
}

/* `words` is room for the cells of a line that spaces part. */
static bool read_row(struct table_reading *table, GPtrArray *words, GError **error) {
    struct csv_row row;
    if (table->layout.separator == ' ') {
        g_ptr_array_set_size(words, 0);
        split_words(csv_read_line(table->sheet->reader, &row.line), table->layout.row_gap, words);
        row = (struct csv_row){(const char *const *)words->pdata, words->len, row.line};
    } else if (!csv_read(table->sheet->reader, &row, error)) {
        return false;
    }
    const size_t width = filled_width(row.fields, row.count);
    if (width == 0 || (width == 1 && g_str_equal(row.fields[0], "\x1A")))
        table->blank_lines++;
    else if (is_header(table, &row))
        return read_header(table, row, error);
    else if (!table->is_shoals && is_aggregate(table, &row))
        table->aggregates++;
    else
        return add_rows(table, &row, error);
    return true;
}

/* ---- The whole table ---- */

static void take_title(struct table_reading *table, const char *line) {
    g_autofree char *title = trimmed(line + strspn(line, "#-=* \t\""));
    for (size_t end = strlen(title); end > 0 && strchr("#-=*: \"", title[end - 1]); end--)
        title[end - 1] = '\0';
    if (*title)
        g_ptr_array_add(table->titles, g_steal_pointer(&title));
}

/* Joined files may each have their header as a comment. */
static bool read_comment(struct table_reading *table, GError **error) {
    size_t number = 0;
    const char *line = csv_read_line(table->sheet->reader, &number);
    g_autoptr(GPtrArray) cells =
        split_line(line, table->layout.separator, table->layout.header_gap, false);
    const struct csv_row row = {(const char *const *)cells->pdata, cells->len, number};
    if (filled_width(row.fields, row.count) == table->fields->len && is_header(table, &row))
        return read_header(table, row, error);
    table->first_comment = table->comments++ ? table->first_comment : number;
    take_title(table, line);
    return true;
}

static bool read_lines(struct table_reading *table, GError **error) {
    struct csv_reader *reader = table->sheet->reader;
    const struct table_layout *layout = &table->layout;
    size_t line = 0;
    while (line + (layout->has_header ? 0 : 1) < layout->line) {
        const char *above = csv_read_line(reader, &line);
        if (line < layout->line)
            take_title(table, above);
    }
    const struct csv_row header = {(const char *const *)layout->headings->pdata,
                                   layout->headings->len, layout->line};
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    bool is_read = read_header(table, header, error);
    for (const char *rest; is_read && (rest = csv_peek(reader));)
        is_read = line_is_rule(rest)      ? csv_read_line(reader, &line) != NULL
                  : line_is_comment(rest) ? read_comment(table, error)
                                          : read_row(table, words, error);
    return is_read;
}

static void finish_wide(struct sheet *sheet, const struct table_reading *table) {
    g_autofree char *labels = text_list(table->series->texts, 12);
    sheet_note(sheet, "read the columns %s as %s to compare.", labels,
               table->units ? "times" : "rates");
    uint64_t count = 0;
    if (!table->series->heading.is_given &&
        number_parse_count(field_text(table->series, 0), &count))
        sheet_note(sheet, "if those count processors, you get speed-ups with --column cores=%s",
                   table->series->heading.name);
    sheet_note_skipped(sheet, table->blanks, "cell", "without a number");
    labels_read(sheet, table->series, false);
}

static bool finish(const struct table_reading *table, GError **error) {
    struct sheet *sheet = table->sheet;
    if (!measure_tell_aggregates(sheet, table->aggregates, error))
        return false;
    if (table->tool && table->left_out && !sheet->rows)
        return bad_input(error, "%s: it holds only rows %s", sheet->path, table->tool->left_out);
    if (!sheet->rows)
        return bad_input(error, "%s:%zu: there are no rows below the header%s", sheet->path,
                         table->header_line,
                         table->comments ? "; a line that starts with # is a comment" : "");
    if (table->tool) {
        sheet_note(sheet, "read as the output of %s.", table->tool->name);
        sheet_note_skipped(sheet, table->left_out, "row", table->tool->left_out);
    }
    sheet_note_skipped(sheet, table->layout.has_header ? table->layout.titles : 0, "line",
                       "above the header");
    if (table->comments && !field_varies(table->block)) /* or else they name the blocks */
        sheet_note(sheet, "passed over %zu comment%s, the first in line %zu.", table->comments,
                   text_plural(table->comments), table->first_comment);
    if (table->unnamed)
        sheet_note(sheet, "passed over column %zu, which has no heading.", table->unnamed);
    if (field_varies(table->block))
        labels_read(sheet, table->block, true);
    else
        g_ptr_array_remove(sheet->fields, table->block);
    if (table->series)
        finish_wide(sheet, table);
    if (table->tool || (sheet_field(sheet, "command") &&
                        sheet->measure->heading.claim != CLAIM_SECONDS && !table->is_shoals))
        labels_read_parameters(sheet);
    return true;
}

static bool read_table(struct sheet *sheet, char *text, bool is_shoals, GError **error) {
    g_auto(TableLayout) layout = {0};
    const bool has_lines = layout_find(text, sheet->options, &layout);
    g_autoptr(GPtrArray) fields = g_ptr_array_new(),
                         titles = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) wide = g_array_new(false, false, sizeof(struct wide_column));
    struct table_reading table = {sheet,        layout,      is_shoals,        .fields = fields,
                                  .wide = wide, .title = "", .titles = titles, .name = ""};
    sheet->separator = layout.separator;
    sheet->reader = csv_reader_take(sheet->path, text, strlen(text), layout.separator);
    return has_lines ? read_lines(&table, error) && finish(&table, error)
                     : bad_input(error, "%s:1: the file is empty", sheet->path);
}

bool table_read(struct sheet *sheet, char *text, GError **error) {
    sacct_part_cells(text);
    return read_table(sheet, text, false, error);
}

bool timings_read(struct sheet *sheet, char *text, GError **error) {
    return read_table(sheet, text, true, error);
}
