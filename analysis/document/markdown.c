/* A document as GitHub-flavoured Markdown that links to its charts. */
#include "analysis/document/document.h"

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

static void append_text(GString *out, const char *text, bool starts_line) {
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

static void append_line(GString *out, const char *start, const char *text) {
    g_string_append(out, start);
    append_text(out, text, true);
    g_string_append_c(out, '\n');
}

/* The fence is longer than any run of backticks inside. */
static void append_code(GString *out, const char *text) {
    size_t length = 3;
    for (const char *c = text; (c = strchr(c, '`')); c += strspn(c, "`"))
        length = MAX(length, strspn(c, "`") + 1);
    g_autofree char *fence = g_strnfill(length, '`');
    g_string_append_printf(out, "%s\n%s\n%s\n", fence, text, fence);
}

static void append_table(GString *out, const struct table *table) {
    for (size_t row = 0; row < table_rows(table); row++) {
        for (size_t column = 0; column < table->columns; column++) {
            g_string_append(out, column ? " | " : "| ");
            append_text(out, table_cell(table, row, column), false);
        }
        g_string_append(out, " |\n");
        if (row > 0)
            continue;
        for (size_t column = 0; column < table->columns; column++)
            g_string_append(out, table->numeric[column] ? "|--:" : "|---");
        g_string_append(out, "|\n");
    }
}

GString *document_to_markdown(const struct document *document) {
    static const char *const starts[] = {[BLOCK_TITLE] = "# ",
                                         [BLOCK_HEADING] = "## ",
                                         [BLOCK_SUBHEADING] = "### ",
                                         [BLOCK_PARAGRAPH] = "",
                                         [BLOCK_ITEM] = "- "};
    GString *out = g_string_new(NULL);
    unsigned figures = 0, tables = 0;
    bool in_list = false;
    for (guint i = 0; i < document->blocks->len; i++) {
        const struct block *block = document->blocks->pdata[i];
        if (i > 0 && !(in_list && block->kind == BLOCK_ITEM))
            g_string_append_c(out, '\n');
        in_list = block->kind == BLOCK_ITEM;
        if (block->kind == BLOCK_CODE) {
            append_code(out, block->text);
        } else if (block->kind == BLOCK_TABLE) {
            g_string_append_printf(out, "**Table %u.**", ++tables);
            append_line(out, " ", block->text);
            append_table(g_string_append_c(out, '\n'), block->table);
        } else if (block->kind == BLOCK_FIGURE) {
            figures++;
            g_string_append_printf(out, "![Figure %u](charts/%s.%s)\n\n**Figure %u.**", figures,
                                   block->chart, block->raster ? "png" : "svg", figures);
            append_line(out, " ", block->text);
        } else {
            append_line(out, starts[block->kind], block->text);
        }
    }
    return out;
}
