/* Reads a table of text line by line: rows, further headers, comments, rules and blocks. */
#include "analysis/import/formats.h"
#include "analysis/import/header.h"
#include "analysis/import/labels.h"
#include "analysis/import/layout.h"
#include "analysis/import/measure.h"
#include "analysis/import/numerals.h"
#include "common/error.h"
#include "common/number.h"
#include "common/results/timings.h"
#include "common/text.h"

enum { FIXED_COLUMNS = 16, ROWS_TO_ASK_BY = 1000 };

struct reading {
    struct sheet *sheet;
    const struct layout *layout;
    struct header *header;
    GPtrArray *words;
    const char *name; /* the first cell of the last row that was a sample */
    size_t aggregates, comments, first_comment;

    /* gnuplot parts its blocks by blank lines, and people put a comment above each. */
    struct field *block; /* NULL if the table cannot have any */
    const char *title, *label;
    size_t blocks, blank_lines;
};

static void take_title(struct reading *reading, const char *line) {
    g_autofree char *title = trimmed(line + strspn(line, "#-=* \t\""));
    for (size_t end = strlen(title); end > 0 && strchr("#-=*: \"", title[end - 1]); end--)
        title[end - 1] = '\0';
    if (*title && reading->block)
        reading->title = g_string_chunk_insert(reading->sheet->chunk, title);
}

/* A spreadsheet's tabs may have blank rows that mean nothing, so there a block needs both signs. */
static void find_block(struct reading *reading) {
    const bool is_plain = reading->layout->separator == ' ' || !reading->layout->has_header;
    const bool is_far = reading->blank_lines > 1,
               is_titled = reading->blank_lines && reading->title;
    if (!reading->blocks || (is_plain ? is_far || is_titled : is_far && is_titled)) {
        reading->blocks++;
        reading->label = reading->title ? reading->title
                                        : g_string_chunk_insert(reading->sheet->chunk,
                                                                number_count(reading->blocks).text);
    }
    reading->title = NULL;
    reading->blank_lines = 0;
}

/* Joined files may each have their header as a comment. */
static bool read_comment(struct reading *reading, GError **error) {
    struct sheet *sheet = reading->sheet;
    struct csv_row row;
    const char *line = csv_read_line(sheet->reader, &row.line);
    g_autoptr(GPtrArray) cells = layout_split(line, sheet->separator, reading->layout->header_gap);
    row.fields = (const char *const *)cells->pdata;
    row.count = cells->len;
    if (filled_width(row.fields, row.count) == reading->header->width &&
        header_comes_again(reading->header, sheet, &row))
        return header_read(reading->header, sheet, &row, reading->layout->first, error);
    reading->first_comment = reading->comments++ ? reading->first_comment : row.line;
    take_title(reading, line);
    return true;
}

static bool next_row(const struct reading *reading, struct csv_row *row, GError **error) {
    if (reading->layout->separator != ' ')
        return csv_read(reading->sheet->reader, row, error);
    g_ptr_array_set_size(reading->words, 0);
    layout_split_words(csv_read_line(reading->sheet->reader, &row->line), reading->layout->row_gap,
                       reading->words);
    row->fields = (const char *const *)reading->words->pdata;
    row->count = reading->words->len;
    return true;
}

/* "avg" in place of a run's number, or Google Benchmark's sort_mean. The latter may be a benchmark
 * itself, so it must follow a `sort`, or show otherwise where it is from. */
static bool is_aggregate(const struct reading *reading, const struct csv_row *row) {
    const size_t counter = reading->header->counter;
    const char *name = row->fields[0], *run = counter < row->count ? row->fields[counter] : "";
    if (g_ascii_isalpha(run[strspn(run, " ")]) && name_meaning(run) == MEANS_STATISTIC)
        return true;
    if (reading->sheet->is_declared || !measure_is_aggregate(name))
        return false;
    g_autofree char *stem = g_strndup(name, (size_t)(strrchr(name, '_') - name));
    return g_str_equal(stem, reading->name) || strchr(name, '/') ||
           sheet_field(reading->sheet, "real_time");
}

static bool read_row(struct reading *reading, GError **error) {
    struct sheet *sheet = reading->sheet;
    struct csv_row row;
    if (!next_row(reading, &row, error))
        return false;
    const size_t width = filled_width(row.fields, row.count);
    if (width == 0 || (width == 1 && g_str_equal(row.fields[0], "\x1A"))) {
        reading->blank_lines++;
        return true;
    }
    if (header_comes_again(reading->header, sheet, &row))
        return header_read(reading->header, sheet, &row, reading->layout->first, error);
    if (is_aggregate(reading, &row)) {
        reading->aggregates++;
        return true;
    }
    reading->name = row.fields[0];
    if (reading->block) {
        find_block(reading);
        reading->block->next = reading->label;
    }
    return header_add_row(reading->header, sheet, &row, error);
}

static bool read_lines(struct reading *reading, GError **error) {
    struct sheet *sheet = reading->sheet;
    size_t line = 0;
    for (const char *rest; (rest = csv_peek(sheet->reader));) {
        if (!sheet->measure && sheet->rows == ROWS_TO_ASK_BY)
            break;
        if (line_is_rule(rest))
            csv_read_line(sheet->reader, &line);
        else if (!(line_is_comment(rest) ? read_comment : read_row)(reading, error))
            return false;
    }
    return true;
}

/* Shoal's files start with the fixed columns, and have all keys before all that was measured. */
static bool is_native(const struct sheet *sheet) {
    guint fixed = 0;
    for (guint f = 0; f < sheet->fields->len; f++) {
        const struct field *field = sheet->fields->pdata[f];
        enum role role = ROLE_METRIC;
        fixed += fixed == f && timings_is_fixed_column(field->name);
        if (field->after_measured && name_role(field->name, &role) && role != ROLE_METRIC)
            return false;
    }
    return fixed >= FIXED_COLUMNS && sheet_field(sheet, "scaling");
}

static void tell_what_was_passed(const struct reading *reading) {
    const struct sheet *sheet = reading->sheet;
    const struct header *header = reading->header;
    const size_t titles = reading->layout->has_header ? reading->layout->titles : 0;
    if (titles)
        sheet_note(sheet, "passed over %zu line%s above the header.", titles, text_plural(titles));
    if (reading->comments && reading->blocks < 2)
        sheet_note(sheet, "passed over %zu comment%s, the first in line %zu.", reading->comments,
                   text_plural(reading->comments), reading->first_comment);
    if (header->unnamed)
        sheet_note(sheet, "passed over column %zu, which has no heading.", header->unnamed);
    if (header->series) {
        g_autofree char *labels = text_list(header->series->texts, 12);
        sheet_note(sheet, "read the columns %s as %s to compare.", labels,
                   header->units ? "times" : "rates");
        uint64_t count = 0;
        if (!header->series->heading.is_given &&
            number_parse_count(field_text(header->series, 0), &count))
            sheet_note(sheet, "if those count processors, you get speed-ups with%s",
                       sheet_flag(sheet, "cores", header->series));
    }
    if (header->blanks)
        sheet_note(sheet, "passed over %zu cell%s without a number.", header->blanks,
                   text_plural(header->blanks));
}

static bool finish(const struct reading *reading, GError **error) {
    struct sheet *sheet = reading->sheet;
    const struct header *header = reading->header;
    if (!measure_tell_aggregates(sheet, reading->aggregates, error))
        return false;
    if (!sheet->rows)
        return bad_input(error, "%s:%zu: there are no rows below the header%s", sheet->path,
                         header->line,
                         reading->comments ? "; a line that starts with # is a comment" : "");
    if (reading->block && (reading->blocks < 2 || !sheet->measure))
        g_ptr_array_remove(sheet->fields, reading->block);
    if (!sheet->measure)
        return measure_ask(sheet, reading->layout->line, error);
    if (sheet->fields->len < 2)
        return bad_input(error, "%s:%zu: %s needs a column beside it that says what was timed",
                         sheet->path, header->line, sheet->measure->heading.text);
    tell_what_was_passed(reading);
    if (reading->blocks > 1)
        labels_read(sheet, reading->block, true);
    if (header->series)
        labels_read(sheet, header->series, false);
    sheet->is_native = sheet->is_declared || is_native(sheet);
    sheet->has_gaps = sheet->is_declared;
    return true;
}

bool table_read(struct sheet *sheet, char *text, GError **error) {
    g_auto(Layout) layout = {0};
    const bool has_lines = layout_find(text, sheet->options, &layout);
    sheet->separator = layout.separator;
    sheet->reader = csv_reader_take(sheet->path, text, strlen(text), layout.separator);
    if (!has_lines)
        return bad_input(error, "%s:1: the file is empty", sheet->path);

    g_auto(Header) header = {0};
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    struct reading reading = {sheet, &layout, &header, .words = words, .name = ""};
    const struct csv_row headings = {(const char *const *)layout.headings->pdata,
                                     layout.headings->len, layout.line};
    if (!header_read(&header, sheet, &headings, layout.first, error))
        return false;
    if (strchr(" \t", layout.separator) && !header.series && !sheet_field(sheet, "block"))
        reading.block = sheet_add_field(sheet, heading_read("block", sheet->options));
    for (size_t line = 0; line + (layout.has_header ? 0 : 1) < layout.line;) {
        const char *above = csv_read_line(sheet->reader, &line);
        if (line < layout.line)
            take_title(&reading, above);
    }
    return read_lines(&reading, error) && finish(&reading, error);
}
