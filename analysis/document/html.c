/* A document as one HTML file that needs no other. */
#include "analysis/document/document.h"
#include "common/embedded.h"

G_GNUC_PRINTF(2, 3)
static void append_escaped(GString *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_string_append(out, text);
}

/* The POP centre holds 80% to be acceptable. */
static const char *number_class(const struct table *table, const char *cell) {
    const double percent = g_ascii_strtod(cell, NULL);
    return !table->has_grades || !g_str_has_suffix(cell, "%") ? " class=\"number\""
           : percent >= 80                                    ? " class=\"number good\""
           : percent >= 60                                    ? " class=\"number fair\""
                                                              : " class=\"number poor\"";
}

static void append_table(GString *out, const struct table *table, unsigned number) {
    enum { MOST_UNFOLDED = 16 };
    append_escaped(out, "<figure>\n<figcaption><b>Table %u.</b> %s</figcaption>\n", number,
                   table->caption);
    /* Unlike a closed <details>, this fold is open on paper. */
    if (table_rows(table) - 1 > MOST_UNFOLDED)
        append_escaped(out,
                       "<input type=\"checkbox\" id=\"table-%u\">"
                       "<label for=\"table-%u\">Show all %zu rows</label>\n",
                       number, number, table_rows(table) - 1);
    g_string_append(out, "<div class=\"scroll\" tabindex=\"0\"><table>\n<thead>");
    for (size_t row = 0; row < table_rows(table); row++) {
        const char *tag = row ? "td" : "th";
        g_string_append(out, "<tr>");
        for (size_t column = 0; column < table->columns; column++) {
            const char *cell = table_cell(table, row, column);
            g_string_append_printf(out, "<%s%s>", tag,
                                   table->numeric[column] ? number_class(table, cell)
                                   : strlen(cell) > 40    ? " class=\"long\""
                                                          : "");
            append_escaped(out, "%s</%s>", cell, tag);
        }
        g_string_append(out, row ? "</tr>\n" : "</tr></thead>\n<tbody>\n");
    }
    g_string_append(out, "</tbody></table></div>\n</figure>\n");
}

/* As an image, an SVG keeps its ids to itself and can run no script. The style sheet shows one of
 * a chart's two forms: with a <picture>, Chromium may print the wrong one. */
static void append_image(GString *out, const struct block *block, const char *folder,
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

static void append_figure(GString *out, const struct block *block, const char *folder,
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
        const struct block *block = document->blocks->pdata[i];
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
        const struct block *block = document->blocks->pdata[i];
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
        case BLOCK_SUBHEADING:
            append_escaped(out, "<h3>%s</h3>\n", block->text);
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
