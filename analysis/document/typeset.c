/* Tables set to a width: for the terminal, and for LaTeX. */
#include "analysis/document/lines.h"
#include "analysis/document/table.h"
#include "common/wrap.h"

#include <math.h>

/* In digits. An article's line holds 77 in \footnotesize, at 10, 11 or 12 pt. */
enum { GAP = 2, NARROWEST_TEXT = 18, ARTICLE_WIDTH = 77 };

/* A tabular cannot go on to the next page. */
enum { ARTICLE_LINES = 38 };

struct slot {
    size_t column;
    double least, body, whole; /* what it needs at least; with no break in its cells; nor header */
    double width;
};

/* The columns that are set together. */
struct part {
    const struct table *table;
    character_width *measure;
    GArray *slots;
};

static struct slot slot_of(const struct table *table, size_t column, character_width *measure) {
    const char *header = table_cell(table, 0, column);
    double body = 0;
    for (size_t row = 1; row < table_rows(table); row++)
        body = fmax(body, width_of(table_cell(table, row, column), measure));
    /* The names in a tree of grades would lose their indentation. */
    const bool is_unbroken = table->numeric[column] || table->has_grades;
    const double least = fmax(fmin(widest_word(header, measure), NARROWEST_TEXT),
                              is_unbroken ? body : fmin(body, NARROWEST_TEXT));
    return (struct slot){column, least, fmax(least, body), fmax(body, width_of(header, measure)),
                         least};
}

static double room_left(const GArray *slots, double width) {
    for (guint i = 0; i < slots->len; i++)
        width -= g_array_index(slots, struct slot, i).width + (i ? GAP : 0);
    return width;
}

/* What is left goes to the cells first, a little to each in turn, and then to the headers. */
static void widen(GArray *slots, double width) {
    double room = room_left(slots, width);
    for (int is_for_headers = 0; is_for_headers <= 1; is_for_headers++)
        for (double before = -1; before != room;) {
            before = room;
            for (guint i = 0; i < slots->len && room >= 1; i++) {
                struct slot *slot = &g_array_index(slots, struct slot, i);
                const double more =
                    fmin(1, (is_for_headers ? slot->whole : slot->body) - slot->width);
                slot->width += fmax(0, more);
                room -= fmax(0, more);
            }
        }
}

static void set_parts(const struct table *table, double width, character_width *measure,
                      void (*set)(GString *out, const struct part *part), GString *out) {
    g_autoptr(GArray) keys = g_array_new(false, false, sizeof(struct slot));
    size_t next = 0;
    for (; next < table->keys && room_left(keys, width) > 0.6 * width; next++) {
        const struct slot key = slot_of(table, next, measure);
        g_array_append_val(keys, key);
    }
    do {
        g_autoptr(GArray) slots = g_array_copy(keys);
        for (; next < table->columns; next++) {
            const struct slot slot = slot_of(table, next, measure);
            if (slots->len > keys->len && room_left(slots, width) < GAP + slot.least)
                break;
            g_array_append_val(slots, slot);
        }
        widen(slots, width);
        set(out, &(struct part){table, measure, slots});
        g_string_append(out, next < table->columns ? "\n" : "");
    } while (next < table->columns);
}

/* Appends a row's lines, with `set` for each cell of each. Returns how many they are. */
static guint set_row(GString *out, const struct part *part, size_t row,
                     void (*set)(GString *out, const struct part *part, guint i,
                                 const char *text)) {
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    guint height = 1;
    for (guint i = 0; i < part->slots->len; i++) {
        const struct slot *slot = &g_array_index(part->slots, struct slot, i);
        g_ptr_array_add(cells, lines_of(table_cell(part->table, row, slot->column), slot->width,
                                        part->measure));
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

static bool is_numeric(const struct part *part, guint i) {
    return part->table->numeric[g_array_index(part->slots, struct slot, i).column];
}

static void set_text_cell(GString *out, const struct part *part, guint i, const char *text) {
    const int gap =
        (int)(g_array_index(part->slots, struct slot, i).width - width_of(text, screen_width));
    const int left = is_numeric(part, i) ? gap : 0;
    g_string_append_printf(out, "%*s%s%*s", left, "", text, gap - left + GAP, "");
    if (i + 1 < part->slots->len)
        return;
    while (out->len && out->str[out->len - 1] == ' ')
        g_string_truncate(out, out->len - 1);
    g_string_append_c(out, '\n');
}

static void set_text(GString *out, const struct part *part) {
    for (size_t row = 0; row < table_rows(part->table); row++)
        set_row(out, part, row, set_text_cell);
}

char *table_to_text(const struct table *table) {
    GString *out = g_string_new(NULL);
    set_parts(table, (double)MIN(wrap_width_of(stdout), G_MAXINT), screen_width, set_text, out);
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

static void append_latex(GString *out, const char *text) {
    for (; *text; text = g_utf8_next_char(text)) {
        const char *latex = latex_for(g_utf8_get_char(text));
        if (latex)
            g_string_append(out, latex);
        else
            g_string_append_unichar(out, g_utf8_get_char(text));
    }
}

static void set_latex_cell(GString *out, const struct part *part, guint i, const char *text) {
    append_latex(out, text);
    g_string_append(out, i + 1 < part->slots->len ? " & " : " \\\\\n");
}

static void set_latex(GString *out, const struct part *part) {
    for (size_t row = 1; row < table_rows(part->table);) {
        g_string_append(out, "\\noindent\\begin{tabular}{@{}");
        for (guint i = 0; i < part->slots->len; i++)
            g_string_append_c(out, is_numeric(part, i) ? 'r' : 'l');
        guint lines = set_row(g_string_append(out, "@{}}\n\\hline\n"), part, 0, set_latex_cell);
        g_string_append(out, "\\hline\n");
        while (row < table_rows(part->table) && lines < ARTICLE_LINES)
            lines += set_row(out, part, row++, set_latex_cell);
        g_string_append(out, "\\hline\n\\end{tabular}\\par\\medskip%\n");
    }
}

/* Within a box, as in \resizebox, several parts would stand side by side but for the \vbox. */
char *table_to_latex(const struct table *table) {
    g_autoptr(GString) parts = g_string_new(NULL);
    set_parts(table, ARTICLE_WIDTH, type_width, set_latex, parts);
    const bool is_whole = strstr(parts->str, "\\noindent") == g_strrstr(parts->str, "\\noindent");
    GString *out = g_string_new("% ");
    append_latex(out, table->caption);
    g_string_append_printf(out,
                           "\n%s{\\footnotesize\\setlength{\\tabcolsep}{0.45em}"
                           "\\renewcommand{\\arraystretch}{1.1}%%\n%s}%%\n",
                           is_whole ? "" : "\\ifinner\\vbox\\fi", parts->str);
    return g_string_free(out, false);
}
