/* A document as an article for pdflatex. */
#include "analysis/document/latex.h"

#include "common/table/writers.h"

/* The standard fonts have Latin letters with most accents, but not with the ogonek. */
static bool is_in_fonts(gunichar c) {
    gunichar letter = 0, accent = 0;
    return c < 128 || g_utf8_strchr("ßøØæÆœŒłŁ°", -1, c) ||
           (c < 0x180 && g_unichar_decompose(c, &letter, &accent) && letter < 128 &&
            accent != 0x328);
}

/* Any other character would stop pdflatex, so it is shown by its number. */
static void declare_characters(GString *out, const char *body) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (; *body; body = g_utf8_next_char(body)) {
        const gunichar c = g_utf8_get_char(body);
        if (!is_in_fonts(c) && g_hash_table_add(seen, GUINT_TO_POINTER(c)))
            g_string_append_printf(out, "\\DeclareUnicodeCharacter{%04X}{{[U+%04X]}}\n", c, c);
    }
}

static void append_between(GString *out, const char *start, const char *text, const char *end) {
    latex_append(g_string_append(out, start), text);
    g_string_append(out, end);
}

/* Nothing floats, as a table may be longer than a page. */
static void append_blocks(GString *out, const GPtrArray *blocks) {
    static const char *const starts[] = {[BLOCK_TITLE] = "\\section*{",
                                         [BLOCK_HEADING] = "\\subsection*{",
                                         [BLOCK_PARAGRAPH] = "{",
                                         [BLOCK_ITEM] = "\\item[--]{",
                                         [BLOCK_CODE] = "\\texttt{"};
    unsigned figures = 0, tables = 0;
    bool in_list = false;
    for (guint i = 0; i < blocks->len; i++) {
        const struct document_block *block = blocks->pdata[i];
        if (in_list != (block->kind == BLOCK_ITEM))
            g_string_append(out, in_list ? "\\end{itemize}\n\n" : "\\begin{itemize}\n");
        in_list = block->kind == BLOCK_ITEM;
        if (block->kind == BLOCK_TABLE) {
            g_string_append_printf(out, "\\medskip\\textbf{Table %u.}", ++tables);
            append_between(out, " ", block->text, "\\par\\nopagebreak\\smallskip\n");
            table_write(block->table, TABLE_LATEX, out);
        } else if (block->kind == BLOCK_FIGURE) {
            g_string_append_printf(out,
                                   "\\begin{minipage}{\\linewidth}\n"
                                   "\\includegraphics[width=\\linewidth,height=0.4\\textheight,"
                                   "keepaspectratio]{charts/%s.pdf}\\par\n\\textbf{Figure %u.}",
                                   block->chart, ++figures);
            append_between(out, " ", block->text, "\n\\end{minipage}\n");
        } else {
            append_between(out, starts[block->kind], block->text, "}\n");
        }
        g_string_append(out, in_list ? "" : "\n");
    }
    g_string_append(out, in_list ? "\\end{itemize}\n" : "");
}

GString *document_to_latex(const struct document *document) {
    g_autoptr(GString) body = g_string_new(NULL);
    append_blocks(body, document->blocks);
    GString *out = g_string_new("\\documentclass{article}\n\\usepackage{graphicx}\n"
                                "\\setlength{\\parindent}{0pt}\\setlength{\\parskip}{1ex}\n");
    declare_characters(out, body->str);
    g_string_append_printf(out, "\\begin{document}\n\n%s\\end{document}\n", body->str);
    return out;
}
