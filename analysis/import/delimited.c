/* Text that is a table: a header, rows, and between them titles, comments and rules. */
#include "analysis/import/delimited.h"

#include "analysis/import/numerals.h"
#include "common/error.h"
#include "common/number.h"
#include "common/text.h"

#include <math.h>

enum { MOST_TITLE_LINES = 200, LONGEST_LINE = 1 << 20, MOST_HEADINGS = 2001 };

/* ---- Lines and their cells ---- */

/* These look at the line that the text starts with. A spreadsheet's errors, such as #DIV/0! and
 * #N/A, are cells. */
static bool line_is_comment(const char *text) {
    text += strspn(text, " ");
    if (*text != '#')
        return false;
    const size_t length = strspn(text + 1, G_CSET_A_2_Z "/0");
    return !g_str_has_prefix(text, "#N/A") &&
           !(length > 2 && text[length + 1] && strchr("!?", text[length + 1]));
}

/* Such as |---|---|. */
static bool line_is_rule(const char *text) {
    if (*text == '`' && g_str_has_prefix(text, "```"))
        return true;
    const size_t length = strspn(text, "-=+|: \t");
    return strchr("\r\n", text[length]) &&
           (memmem(text, length, "--", 2) || memmem(text, length, "==", 2));
}

/* How many cells there are up to the last that holds anything. */
static size_t filled_width(const char *const *cells, size_t count) {
    while (count > 0 && is_blank(cells[count - 1]))
        count--;
    return count;
}

/* Whether the word is the unit of the cell before it. */
static bool goes_with(const char *cell, const char *word) {
    if (*word == '(' || *word == '[')
        return true;
    if (!g_ascii_isdigit(*cell) || g_ascii_isdigit(*word))
        return false;
    g_autofree char *unit = g_strndup(word, strcspn(word, " \t"));
    return g_str_has_suffix(unit, "s") && number_unit_seconds(unit) > 0;
}

/* Cuts a line where it lies, and appends its cells. "250 ms" and "time (s)" stay whole. */
static void split_words(char *line, int gap, GPtrArray *cells) {
    char *at = line + strspn(line, " \t");
    const bool is_row = g_ascii_isdigit(*at); /* which may end with a comment, as in gnuplot */
    while (*at && !(is_row && g_str_has_prefix(at, "# "))) {
        char *cell = at, *end = *at == '"' ? strchr(at + 1, '"') : NULL;
        if (end) {
            cell++;
            at = end + 1 + strspn(end + 1, " \t");
        }
        while (!end) {
            char *blank = at + strcspn(at, " \t");
            at = blank + strspn(blank, " \t");
            if (!*at || *blank == '\t' || (at - blank >= gap && !goes_with(cell, at)))
                end = blank;
        }
        *end = '\0';
        g_ptr_array_add(cells, cell);
    }
}

/* Copies of the cells of the line that the text starts with. */
static GPtrArray *split(const char *text, char separator, int gap, bool is_row) {
    GPtrArray *cells = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *line = g_strndup(text, MIN(strcspn(text, "\r\n"), LONGEST_LINE));
    if (separator == ' ') {
        g_autoptr(GPtrArray) words = g_ptr_array_new();
        split_words(line + strspn(line, "# "), gap, words);
        for (guint i = 0; i < MIN(words->len, MOST_HEADINGS); i++)
            g_ptr_array_add(cells, g_utf8_make_valid(words->pdata[i], -1));
        return cells;
    }
    /* A quoted cell of a row may go on in the next line. */
    const size_t length = is_row && strchr(line, '"') ? strnlen(text, LONGEST_LINE) : strlen(line);
    g_autoptr(CsvReader) reader = csv_reader_create("", text, length, separator);
    struct csv_row row;
    for (size_t i = 0, count = csv_read(reader, &row, NULL) ? row.count : 0;
         i < MIN(count, MOST_HEADINGS); i++) {
        g_autofree char *valid = g_utf8_make_valid(row.fields[i], -1); /* it may have been cut */
        g_ptr_array_add(cells, trimmed(valid));
    }
    return cells;
}

static size_t width_of(const GPtrArray *cells) {
    return filled_width((const char *const *)cells->pdata, cells->len);
}

/* ---- Finding the header: the line that best names the row below it ---- */

/* "3 GB/s" is one too. */
static bool is_value(const char *cell) {
    return !isnan(numeral_value(cell)) || numeral_evidence(cell) != EVIDENCE_NONE ||
           (g_ascii_isdigit(*cell) && strchr(cell, '/'));
}

/* How well a line would do as the header. */
enum header_fit { FIT_NONE, FIT_ROW, FIT_SHAPE, FIT_NAME, FIT_MEASURE };

/* The earlier criteria come first. */
enum { FIT, IS_DELIMITED, CLAIM, NEARNESS, IS_NO_COMMENT, LATENESS, WIDTH, CRITERIA };

struct header_candidate {
    struct table_layout layout;
    long score[CRITERIA];
};

/* A header has words above numbers, and a row has numbers. A title has neither. */
static void score_header(struct header_candidate *candidate, const struct import_options *options) {
    const GPtrArray *cells = candidate->layout.headings, *below = candidate->layout.first;
    const bool is_spaced = candidate->layout.separator == ' ';
    bool is_even = is_spaced ? cells->len == below->len
                             : width_of(below) <= width_of(cells) && width_of(cells) <= below->len;
    bool names_values = false, names_measure = false, has_values = false;
    enum claim claim = CLAIM_NONE;
    for (guint i = 0; i < cells->len; i++) {
        const char *cell = cells->pdata[i], *under = i < below->len ? below->pdata[i] : "?";
        candidate->score[WIDTH] += cell[strspn(cell, "-[]()")] != '\0'; /* not a lack of units */
        has_values |= is_value(cell);
        if (!*cell || is_value(cell))
            continue;
        g_auto(Heading) heading = heading_read(cell, options);
        claim = MAX(claim, heading.claim);
        names_values |= is_value(under);
        names_measure |= heading.claim > CLAIM_NONE && (!*under || is_value(under));
    }
    /* "# Grid 100" is the title of a block. */
    is_even &= !has_values || candidate->score[IS_NO_COMMENT] || claim > CLAIM_NONE;
    const bool is_row = has_values && candidate->score[IS_NO_COMMENT];
    const bool is_exact = claim == CLAIM_SECONDS && !is_spaced;
    enum header_fit fit = is_row ? FIT_ROW : FIT_NONE;
    if (is_exact ? names_measure || names_values : is_even && names_measure)
        fit = FIT_MEASURE;
    else if (is_exact || (is_even && !is_spaced && !has_values && claim > CLAIM_NONE))
        fit = FIT_NAME;
    else if (is_even && names_values)
        fit = FIT_SHAPE;
    candidate->score[CLAIM] = claim;
    candidate->score[FIT] = candidate->score[WIDTH] < 2 ? FIT_NONE : fit;
    /* Of lines that fit nothing, the widest serves for a message. */
    if (candidate->score[FIT] == FIT_NONE) {
        candidate->score[NEARNESS] = candidate->score[WIDTH];
        candidate->score[LATENESS] *= -1;
    }
    if (candidate->score[FIT] == FIT_ROW)
        candidate->score[CLAIM] = CLAIM_NONE;
}

static bool is_better(const struct header_candidate *one, const struct header_candidate *other) {
    for (size_t i = 0; other->layout.headings && i < CRITERIA; i++)
        if (one->score[i] != other->score[i])
            return one->score[i] > other->score[i];
    return !other->layout.headings;
}

struct filled_line {
    const char *text;
    size_t number;
};

/* The first lines that hold anything but separators and rules. */
static GArray *filled_lines(const char *text) {
    GArray *lines = g_array_new(false, false, sizeof(struct filled_line));
    for (size_t number = 1; *text && lines->len < MOST_TITLE_LINES; number++) {
        const size_t length = strcspn(text, "\r\n");
        if (strspn(text, ",;|\" \t") < length && !line_is_rule(text))
            g_array_append_vals(lines, &(struct filled_line){text, number}, 1);
        text += length;
        text += g_str_has_prefix(text, "\r\n") ? 2 : *text != '\0';
    }
    return lines;
}

static void try_line(const GArray *lines, guint index, const struct import_options *options,
                     struct header_candidate *best) {
    static const struct {
        char separator;
        int header_gap, row_gap;
    } ways[] = {{',', 0, 0}, {';', 0, 0}, {'\t', 0, 0}, {'|', 0, 0},
                {' ', 1, 1}, {' ', 2, 1}, {' ', 2, 2}};
    const struct filled_line *line = &g_array_index(lines, struct filled_line, index);
    guint next = index + 1;
    while (next < lines->len &&
           line_is_comment(g_array_index(lines, struct filled_line, next).text))
        next++;
    const char *below =
        next < lines->len ? g_array_index(lines, struct filled_line, next).text : "";
    for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
        if (i && !memchr(line->text, ways[i].separator, strcspn(line->text, "\r\n")))
            continue;
        struct header_candidate candidate = {{.separator = ways[i].separator,
                                              .header_gap = ways[i].header_gap,
                                              .row_gap = ways[i].row_gap},
                                             {[IS_DELIMITED] = ways[i].separator != ' ',
                                              [NEARNESS] = -(long)next,
                                              [IS_NO_COMMENT] = !line_is_comment(line->text),
                                              [LATENESS] = index}};
        struct table_layout *layout = &candidate.layout;
        layout->line = line->number;
        layout->titles = index;
        layout->headings = split(line->text, layout->separator, layout->header_gap, false);
        layout->first = split(below, layout->separator, layout->row_gap, true);
        score_header(&candidate, options);
        const bool wins = is_better(&candidate, best);
        layout_clear(wins ? &best->layout : layout);
        if (wins)
            *best = candidate;
    }
}

bool layout_find(const char *text, const struct import_options *options,
                 struct table_layout *layout) {
    g_autoptr(GArray) lines = filled_lines(text);
    struct header_candidate best = {0};
    for (guint i = 0; i < lines->len; i++) {
        const bool is_settled = best.score[FIT] == FIT_MEASURE && best.score[IS_DELIMITED] &&
                                (best.score[CLAIM] == CLAIM_SECONDS || i > best.layout.titles + 20);
        if (is_settled && i >= -best.score[NEARNESS])
            break;
        try_line(lines, i, options, &best);
    }
    *layout = best.layout;
    layout->has_header = best.score[FIT] != FIT_ROW;
    if (!layout->has_header) {
        g_ptr_array_unref(layout->first);
        layout->first = layout->headings;
        layout->headings = g_ptr_array_new_with_free_func(g_free);
        for (guint i = 1; i <= width_of(layout->first); i++)
            g_ptr_array_add(layout->headings, g_strdup(number_count(i).text));
    }
    return layout->headings;
}

void layout_clear(struct table_layout *layout) {
    g_clear_pointer(&layout->headings, g_ptr_array_unref);
    g_clear_pointer(&layout->first, g_ptr_array_unref);
}

/* ---- Reading line by line ---- */

void delimited_clear(struct delimited *table) {
    layout_clear(&table->layout);
    g_clear_pointer(&table->fields, g_ptr_array_unref);
}

static void take_title(struct delimited *table, const char *line) {
    g_autofree char *title = trimmed(line + strspn(line, "#-=* \t\""));
    for (size_t end = strlen(title); end > 0 && strchr("#-=*: \"", title[end - 1]); end--)
        title[end - 1] = '\0';
    if (*title)
        table->title = g_string_chunk_insert(table->sheet->chunk, title);
}

static bool is_header(const struct delimited *table, const struct csv_row *row) {
    const char *cell = table->measure_place < row->count ? row->fields[table->measure_place] : "?";
    if (!table->measure_label || g_ascii_isdigit(*cell) || !*cell)
        return false;
    for (size_t i = 0; i < row->count; i++)
        if (heading_is(row->fields[i], table->measure_label))
            return !g_ascii_isdigit(*table->measure_label);
    return false;
}

static bool take_header(struct delimited *table, struct csv_row row, GError **error) {
    row.count = filled_width(row.fields, row.count);
    g_ptr_array_set_size(table->fields, 0);
    const bool is_read = table->read_header(table, &row, error);
    table->header_line = row.line;
    return is_read;
}

/* Joined files may each have their header as a comment. */
static bool read_comment(struct delimited *table, GError **error) {
    size_t number = 0;
    const char *line = csv_read_line(table->sheet->reader, &number);
    g_autoptr(GPtrArray) cells =
        split(line, table->layout.separator, table->layout.header_gap, false);
    const struct csv_row row = {(const char *const *)cells->pdata, cells->len, number};
    if (width_of(cells) == table->fields->len && is_header(table, &row))
        return take_header(table, row, error);
    table->first_comment = table->comments++ ? table->first_comment : number;
    take_title(table, line);
    return true;
}

/* `words` is room for the cells of a line that spaces part. */
static bool read_row(struct delimited *table, GPtrArray *words, GError **error) {
    struct csv_row row;
    if (table->layout.separator == ' ') {
        g_ptr_array_set_size(words, 0);
        split_words(csv_read_line(table->sheet->reader, &row.line), table->layout.row_gap, words);
        row.fields = (const char *const *)words->pdata;
        row.count = words->len;
    } else if (!csv_read(table->sheet->reader, &row, error)) {
        return false;
    }
    const size_t width = filled_width(row.fields, row.count);
    if (width == 0 || (width == 1 && g_str_equal(row.fields[0], "\x1A"))) {
        table->blank_lines++;
        return true;
    }
    return is_header(table, &row) ? take_header(table, row, error)
                                  : table->read_row(table, &row, error);
}

bool delimited_read(struct delimited *table, char *text, GError **error) {
    enum { ROWS_TO_ASK_BY = 1000 };
    struct sheet *sheet = table->sheet;
    const struct table_layout *layout = &table->layout;
    const bool has_lines = layout_find(text, sheet->options, &table->layout);
    sheet->separator = layout->separator;
    sheet->reader = csv_reader_take(sheet->path, text, strlen(text), layout->separator);
    if (!has_lines)
        return bad_input(error, "%s:1: the file is empty", sheet->path);
    size_t line = 0;
    while (line + (layout->has_header ? 0 : 1) < layout->line) {
        const char *above = csv_read_line(sheet->reader, &line);
        if (line < layout->line)
            take_title(table, above);
    }
    table->fields = g_ptr_array_new();
    const struct csv_row header = {(const char *const *)layout->headings->pdata,
                                   layout->headings->len, layout->line};
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    bool is_read = take_header(table, header, error);
    for (const char *rest; is_read && (rest = csv_peek(sheet->reader)) &&
                           (sheet->measure || sheet->rows < ROWS_TO_ASK_BY);) {
        if (line_is_rule(rest))
            csv_read_line(sheet->reader, &line);
        else
            is_read =
                line_is_comment(rest) ? read_comment(table, error) : read_row(table, words, error);
    }
    return is_read;
}

struct field *delimited_add_field(struct delimited *table, struct heading *heading, size_t line,
                                  GError **error) {
    struct sheet *sheet = table->sheet;
    struct field *field = sheet_field(sheet, heading->name);
    if (field && g_ptr_array_find(table->fields, field, NULL)) {
        bad_input(error, "%s:%zu: two columns are called \"%s\"; rename one", sheet->path, line,
                  heading->name);
        return NULL;
    }
    if (field && g_ascii_strcasecmp(heading->unit, field->heading.unit) != 0) {
        bad_input(error, "%s:%zu: \"%s\" has another unit than in the header above", sheet->path,
                  line, heading->name);
        return NULL;
    }
    if (!field) {
        field = sheet_add_field(sheet, *heading);
        *heading = (struct heading){0};
    }
    g_ptr_array_add(table->fields, field);
    return field;
}

bool delimited_put_cells(struct delimited *table, const struct csv_row *row, GError **error) {
    const size_t width = filled_width(row->fields, row->count), wanted = table->fields->len;
    if (row->count < wanted || width > wanted)
        return bad_input(error,
                         "%s:%zu: this row has %zu cell%s, but the header in line %zu has %zu%s",
                         table->sheet->path, row->line, MAX(width, MIN(row->count, wanted)),
                         text_plural(row->count), table->header_line, wanted,
                         width > wanted && table->layout.separator == ','
                             ? "; put quotes around a cell that holds a comma"
                             : "");
    for (size_t i = 0; i < wanted; i++) {
        struct field *field = table->fields->pdata[i];
        if (field)
            field->next = row->fields[i];
        else if (!table->sheet->is_wide && !is_blank(row->fields[i]))
            table->unnamed = i + 1;
    }
    return true;
}

bool delimited_finish(const struct delimited *table, GError **error) {
    const struct sheet *sheet = table->sheet;
    if (!sheet->rows)
        return bad_input(error, "%s:%zu: there are no rows below the header%s", sheet->path,
                         table->header_line,
                         table->comments ? "; a line that starts with # is a comment" : "");
    sheet_note_skipped(sheet, table->layout.has_header ? table->layout.titles : 0, "line",
                       "above the header");
    if (table->comments)
        sheet_note(sheet, "passed over %zu comment%s, the first in line %zu.", table->comments,
                   text_plural(table->comments), table->first_comment);
    if (table->unnamed)
        sheet_note(sheet, "passed over column %zu, which has no heading.", table->unnamed);
    return true;
}
