/* A report as a list of blocks of plain text. */
#include "analysis/document/document.h"

#include "common/text.h"
#include "common/wrap.h"

static void block_destroy(void *data) {
    struct block *block = data;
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

struct block *document_add(struct document *document, enum block_kind kind, const char *format,
                           ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *valid = g_utf8_make_valid(text, -1);

    struct block *block = g_new0(struct block, 1);
    block->kind = kind;
    block->text = kind == BLOCK_CODE ? g_strchomp(g_steal_pointer(&valid)) : text_one_line(valid);
    g_ptr_array_add(document->blocks, block);
    return block;
}

void document_add_table(struct document *document, struct table *table) {
    if (!table || table_rows(table) < 2) {
        table_destroy(table);
        return;
    }
    table_finish(table);
    document_add(document, BLOCK_TABLE, "%s", table->caption)->table = table;
}

void document_print(const struct document *document) {
    for (guint i = 0; i < document->blocks->len; i++) {
        const struct block *block = document->blocks->pdata[i];
        const char *head = block->kind == BLOCK_ITEM ? "- " : "";
        g_autofree char *table = block->table ? table_to_text(block->table) : NULL;
        if (i > 0 && (table || block->kind == BLOCK_HEADING))
            putchar('\n');
        wrap_print(stdout, head, block->text, strlen(head), wrap_width_of(stdout));
        fputs(table ? table : "", stdout);
    }
    fflush(stdout);
}
