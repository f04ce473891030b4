/* A report as a list of blocks of plain text. Only its renderers know of markup, so users' text
 * stays text. */
#pragma once

#include "common/table/table.h"

enum block_kind {
    BLOCK_TITLE,
    BLOCK_HEADING,
    BLOCK_PARAGRAPH,
    BLOCK_ITEM, /* neighbours make one list */
    BLOCK_CODE,
    BLOCK_TABLE,
    BLOCK_FIGURE,
};

struct document_block {
    enum block_kind kind;
    char *text; /* one line, but for code; a figure's caption */
    struct table *table;
    char *chart; /* a figure's name in charts/ */
    bool raster; /* its PNG serves better than its SVG */
    int width;   /* in pixels */
};

struct document {
    GPtrArray *blocks;
};

struct document *document_create(void);
void document_destroy(struct document *document);

typedef struct document Document;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Document, document_destroy)

struct document_block *document_add(struct document *document, enum block_kind kind,
                                    const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Takes the table. One that is NULL or has no rows is left out. */
void document_add_table(struct document *document, struct table *table);

/* A regular expression for the start of such a page, from one for its title. */
#define DOCUMENT_HTML_START(title)                                                                 \
    "(?s)<!DOCTYPE html>\\n.*?</style>\\n<title>" title "</title>\\n.*?</h1>\\n<nav>\\n"

/* One file, with the pictures from `folder`/charts inside it. */
GString *document_to_html(const struct document *document, const char *folder);
GString *document_to_markdown(const struct document *document);

/* Its tables and sentences on standard output, to the terminal's width. */
void document_print(const struct document *document);
