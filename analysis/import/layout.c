/* Finds the header of a table: CSV with any separator, Markdown, or columns that spaces part. */
#include "analysis/import/formats.h"
#include "common/number.h"

enum { MOST_TITLE_LINES = 200, LONGEST_LINE = 1 << 20, MOST_HEADINGS = 2001 };

/* ---- Lines and their cells ---- */

/* A spreadsheet's errors, such as #DIV/0! and #N/A, are cells. */
bool line_is_comment(const char *text) {
    text += strspn(text, " ");
    const size_t length = *text == '#' ? strspn(text + 1, G_CSET_A_2_Z "/0") : 0;
    return *text == '#' && !g_str_has_prefix(text, "#N/A") &&
           !(length > 2 && text[length + 1] && strchr("!?", text[length + 1]));
}

bool line_is_rule(const char *text) {
    const size_t length = strspn(text, "-=+|: \t");
    return g_str_has_prefix(text, "```") ||
           (strchr("\r\n", text[length]) &&
            (memmem(text, length, "--", 2) || memmem(text, length, "==", 2)));
}

size_t filled_width(const char *const *cells, size_t count) {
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

void split_words(char *line, int gap, GPtrArray *cells) {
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

GPtrArray *split_line(const char *text, char separator, int gap, bool is_row) {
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
enum header_fit { FIT_NONE, FIT_COLUMN, FIT_ROW, FIT_SHAPE, FIT_NAME, FIT_MEASURE, FIT_TOOL };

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
    if (tool_find(&(struct csv_row){(const char *const *)cells->pdata, cells->len, 0}))
        fit = FIT_TOOL;
    else if (is_exact ? names_measure || names_values : is_even && names_measure)
        fit = FIT_MEASURE;
    else if (is_exact || (is_even && !is_spaced && !has_values && claim > CLAIM_NONE))
        fit = FIT_NAME;
    else if (is_even && names_values)
        fit = FIT_SHAPE;
    candidate->score[CLAIM] = claim;
    const bool is_column = cells->len == 1 && (is_row || names_measure ||
                                               (names_values && candidate->score[IS_NO_COMMENT]));
    candidate->score[FIT] = candidate->score[WIDTH] > 1 ? fit : is_column ? FIT_COLUMN : FIT_NONE;
    /* Of lines that fit nothing, the widest serves for a message. */
    if (candidate->score[FIT] == FIT_NONE) {
        candidate->score[NEARNESS] = candidate->score[WIDTH];
        candidate->score[LATENESS] *= -1;
    }
    candidate->layout.has_header = fit != FIT_ROW || candidate->score[FIT] == FIT_NONE;
    if (!candidate->layout.has_header)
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
    const struct filled_line *all = &g_array_index(lines, struct filled_line, 0),
                             *line = &all[index];
    guint next = index + 1;
    while (next < lines->len && line_is_comment(all[next].text))
        next++;
    const char *below = next < lines->len ? all[next].text : "";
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
        layout->headings = split_line(line->text, layout->separator, layout->header_gap, false);
        layout->first = split_line(below, layout->separator, layout->row_gap, true);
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
        const bool is_settled = best.score[FIT] >= FIT_MEASURE && best.score[IS_DELIMITED] &&
                                (best.score[CLAIM] == CLAIM_SECONDS || i > best.layout.titles + 20);
        if (is_settled && i >= -best.score[NEARNESS])
            break;
        try_line(lines, i, options, &best);
    }
    *layout = best.layout;
    if (layout->headings && !layout->has_header) {
        g_ptr_array_unref(layout->first);
        layout->first = layout->headings;
        layout->headings = g_ptr_array_new_with_free_func(g_free);
        for (guint i = 1; i <= width_of(layout->first); i++)
            g_ptr_array_add(
                layout->headings,
                g_strdup(best.score[FIT] == FIT_COLUMN ? "time" : number_count(i).text));
    }
    return layout->headings;
}

void layout_clear(struct table_layout *layout) {
    g_clear_pointer(&layout->headings, g_ptr_array_unref);
    g_clear_pointer(&layout->first, g_ptr_array_unref);
}
