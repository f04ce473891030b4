/* A table of plain texts. */
#include "analysis/document/table.h"

#include "analysis/document/format.h"

enum { LONGEST_CELL = 400 };

struct table *table_create(const char *name, const char *caption) {
    struct table *table = g_new(struct table, 1);
    *table = (struct table){.name = g_strdup(name),
                            .caption = text_shortened(caption, 1000),
                            .keys = 1,
                            .cells = g_ptr_array_new_with_free_func(g_free)};
    return table;
}

void table_destroy(struct table *table) {
    if (!table)
        return;
    g_ptr_array_unref(table->cells);
    g_free(table->numeric);
    g_free(table->caption);
    g_free(table->name);
    g_free(table);
}

void table_add(struct table *table, const char *text) {
    g_ptr_array_add(table->cells, text_shortened(text ? text : "", LONGEST_CELL));
}

void table_add_header(struct table *table, const char *text) {
    table_add(table, text);
    table->columns++;
}

void table_add_headers(struct table *table, const char *const *texts) {
    while (*texts)
        table_add_header(table, *texts++);
}

void table_add_printf(struct table *table, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    table_add(table, text);
}

void table_finish(struct table *table) {
    size_t rows = table_rows(table), kept = 0;
    g_autofree size_t *sources = g_new(size_t, table->columns);
    table->numeric = g_new(bool, table->columns);
    for (size_t column = 0; column < table->columns; column++) {
        size_t filled = 0, numbers = 0;
        for (size_t row = 1; row < rows; row++) {
            const char *cell = table_cell(table, row, column);
            filled += *cell != '\0';
            numbers += g_ascii_isdigit(cell[*cell == '-']) && strlen(cell) < 28;
        }
        table->numeric[kept] = numbers == filled;
        if (filled)
            sources[kept++] = column;
    }
    GPtrArray *cells = g_ptr_array_new_with_free_func(g_free);
    for (size_t row = 0; row < rows; row++)
        for (size_t column = 0; column < kept; column++)
            g_ptr_array_add(cells, g_strdup(table_cell(table, row, sources[column])));
    size_t keys = 0;
    while (keys < kept && sources[keys] < table->keys)
        keys++;
    g_ptr_array_unref(table->cells);
    table->keys = keys;
    table->cells = cells;
    table->columns = kept;
}
