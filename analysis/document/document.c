/* A report as a list of blocks of plain text, and its forms: terminal, Markdown and HTML. */
#include "analysis/document/document.h"

#include "common/embedded.h"
#include "common/table/writers.h"
#include "common/text.h"
#include "common/wrap.h"

static void block_destroy(void *data) {
    struct document_block *block = data;
    table_destroy(block->table);
    g_free(block->chart);
    g_free(block->text);
    g_free(block);
}

struct document *document_create(void) {
    struct document *document = g_new(struct document, 1);
    document->blocks = g_ptr_array_new_with_free_func(block_destroy);
    return document;
}

void document_destroy(struct document *document) {
    if (!document)
        return;
    g_ptr_array_unref(document->blocks);
    g_free(document);
}

struct document_block *document_add(struct document *document, enum block_kind kind,
                                    const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *valid = g_utf8_make_valid(text, -1);

    struct document_block *block = g_new0(struct document_block, 1);
    block->kind = kind;
    block->text = kind == BLOCK_CODE ? g_strchomp(g_steal_pointer(&valid)) : text_one_line(valid);
    g_ptr_array_add(document->blocks, block);
    return block;
}

void document_add_table(struct document *document, struct table *table) {
    if (!table || !table_rows(table)) {
        table_destroy(table);
        return;
    }
    document_add(document, BLOCK_TABLE, "%s", table->caption)->table = table;
}

void document_print(const struct document *document) {
    for (guint i = 0; i < document->blocks->len; i++) {
        const struct document_block *block = document->blocks->pdata[i];
        const char *head = block->kind == BLOCK_ITEM ? "- " : "";
        if (i > 0 && (block->table || block->kind == BLOCK_HEADING))
            putchar('\n');
        wrap_print(stdout, head, block->text, strlen(head), wrap_width_of(stdout));
        if (block->table)
            table_print(block->table, TABLE_TEXT);
    }
    fflush(stdout);
}

static void append_line(GString *out, const char *start, const char *text) {
    g_string_append(out, start);
    markdown_append(out, text, true);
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

GString *document_to_markdown(const struct document *document) {
    static const char *const starts[] = {
        [BLOCK_TITLE] = "# ", [BLOCK_HEADING] = "## ", [BLOCK_PARAGRAPH] = "", [BLOCK_ITEM] = "- "};
    GString *out = g_string_new(NULL);
    unsigned figures = 0, tables = 0;
    bool in_list = false;
    for (guint i = 0; i < document->blocks->len; i++) {
        const struct document_block *block = document->blocks->pdata[i];
        if (i > 0 && !(in_list && block->kind == BLOCK_ITEM))
            g_string_append_c(out, '\n');
        in_list = block->kind == BLOCK_ITEM;
        if (block->kind == BLOCK_CODE) {
            append_code(out, block->text);
        } else if (block->kind == BLOCK_TABLE) {
            g_string_append_printf(out, "**Table %u.**", ++tables);
            append_line(out, " ", block->text);
            table_write(block->table, TABLE_MARKDOWN, g_string_append_c(out, '\n'));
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

G_GNUC_PRINTF(2, 3)
static void append_escaped(GString *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_string_append(out, text);
}

static void append_table(GString *out, const struct table *table, unsigned number) {
    enum { MOST_UNFOLDED = 16 };
    append_escaped(out, "<figure>\n<figcaption><b>Table %u.</b> %s</figcaption>\n", number,
                   table->caption);
    /* Unlike a closed <details>, this fold is open on paper. */
    if (table_rows(table) > MOST_UNFOLDED)
        append_escaped(out,
                       "<input type=\"checkbox\" id=\"table-%u\">"
                       "<label for=\"table-%u\">Show all %zu rows</label>\n",
                       number, number, table_rows(table));
    g_string_append(out, "<div class=\"scroll\" tabindex=\"0\">");
    table_write(table, TABLE_HTML, out);
    g_string_append(out, "</div>\n</figure>\n");
}

/* As an image, an SVG keeps its ids to itself and can run no script. The style sheet shows one of
 * a chart's two forms: with a <picture>, Chromium may print the wrong one. */
static void append_image(GString *out, const struct document_block *block, const char *folder,
                         bool is_column) {
    g_autofree char *path =
        g_strconcat(folder, "/charts/", block->chart, is_column ? ".column" : "",
                    block->raster ? ".png" : ".svg", NULL);
    g_autofree char *bytes = NULL;
    size_t length = 0;
    if (!g_file_get_contents(path, &bytes, &length, NULL))
        return;
    g_autofree char *encoded = g_base64_encode((const guchar *)bytes, length);
    append_escaped(out, "<img class=\"%s\" alt=\"%s\" width=\"%d\" src=\"data:image/%s;base64,",
                   is_column ? "column" : "wide", block->text, block->width,
                   block->raster ? "png" : "svg+xml");
    g_string_append(g_string_append(out, encoded), "\">");
}

static void append_figure(GString *out, const struct document_block *block, const char *folder,
                          unsigned number) {
    g_string_append(out, "<figure>\n");
    append_image(out, block, folder, false);
    append_image(out, block, folder, true);
    append_escaped(out,
                   "\n<figcaption><b>Figure %u.</b> %s <code>charts/%s.gp</code></figcaption>\n"
                   "</figure>\n",
                   number, block->text, block->chart);
}

static void append_contents(GString *out, const struct document *document) {
    g_string_append(out, "<nav>\n");
    for (guint i = 0; i < document->blocks->len; i++) {
        const struct document_block *block = document->blocks->pdata[i];
        if (block->kind == BLOCK_HEADING)
            append_escaped(out, "<a href=\"#part-%u\">%s</a>\n", i, block->text);
    }
    g_string_append(out, "</nav>\n");
}

GString *document_to_html(const struct document *document, const char *folder) {
    GString *out = g_string_new("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n"
                                "<meta charset=\"utf-8\">\n<meta name=\"viewport\" "
                                "content=\"width=device-width, initial-scale=1\">\n");
    g_string_append_printf(out, "<style>\n%s</style>\n",
                           embedded_text("analysis/document/report.css"));
    unsigned figures = 0, tables = 0;
    bool in_list = false;
    for (guint i = 0; i < document->blocks->len; i++) {
        const struct document_block *block = document->blocks->pdata[i];
        if (in_list != (block->kind == BLOCK_ITEM))
            g_string_append(out, in_list ? "</ul>\n" : "<ul>\n");
        in_list = block->kind == BLOCK_ITEM;
        switch (block->kind) {
        case BLOCK_TITLE:
            append_escaped(out, "<title>%s</title>\n</head>\n<body>\n<h1>%s</h1>\n", block->text,
                           block->text);
            append_contents(out, document);
            break;
        case BLOCK_HEADING:
            append_escaped(out, "<h2 id=\"part-%u\">%s</h2>\n", i, block->text);
            break;
        case BLOCK_PARAGRAPH:
            append_escaped(out, "<p>%s</p>\n", block->text);
            break;
        case BLOCK_ITEM:
            append_escaped(out, "<li>%s</li>\n", block->text);
            break;
        case BLOCK_CODE:
            append_escaped(out, "<pre>%s</pre>\n", block->text);
            break;
        case BLOCK_TABLE:
            append_table(out, block->table, ++tables);
            break;
        case BLOCK_FIGURE:
            append_figure(out, block, folder, ++figures);
            break;
        }
    }
    return g_string_append(g_string_append(out, in_list ? "</ul>\n" : ""), "</body>\n</html>\n");
}
