/* A table of typed values. */
#include "common/table/table.h"

#include "common/format.h"
#include "common/text.h"

enum { LONGEST_CAPTION = 1000, LONGEST_CELL = 400, CHUNK_BYTES = 4096 };

struct table *table_create(const char *name, const char *caption) {
    struct table *table = g_new(struct table, 1);
    *table = (struct table){.name = g_strdup(name),
                            .caption = text_shortened(caption ? caption : "", LONGEST_CAPTION),
                            .keys = 1,
                            .columns = g_array_new(false, false, sizeof(struct table_column)),
                            .cells = g_array_new(false, false, sizeof(struct cell)),
                            .column_texts = g_string_chunk_new(CHUNK_BYTES),
                            .cell_texts = g_string_chunk_new(CHUNK_BYTES)};
    return table;
}

void table_destroy(struct table *table) {
    if (!table)
        return;
    g_array_unref(table->columns);
    g_array_unref(table->cells);
    g_string_chunk_free(table->column_texts);
    g_string_chunk_free(table->cell_texts);
    g_free(table->caption);
    g_free(table->name);
    g_free(table);
}

static const char *keep(GStringChunk *texts, const char *text) {
    return text ? g_string_chunk_insert(texts, text) : NULL;
}

void table_add_columns(struct table *table, const struct table_column *columns) {
    GStringChunk *texts = table->column_texts;
    for (const struct table_column *each = columns; each->name || each->heading; each++) {
        const struct table_column copy = {keep(texts, each->name), keep(texts, each->heading),
                                          keep(texts, each->low_name), keep(texts, each->high_name),
                                          keep(texts, each->interval_heading)};
        g_array_append_val(table->columns, copy);
    }
}

void table_add_column(struct table *table, const char *name, const char *heading) {
    table_add_columns(table, (struct table_column[]){{.name = name, .heading = heading}, {0}});
}

void table_add_headings(struct table *table, ...) {
    va_list headings;
    va_start(headings, table);
    for (const char *heading; (heading = va_arg(headings, const char *));)
        table_add_column(table, NULL, heading);
    va_end(headings);
}

void table_add(struct table *table, struct cell cell) {
    cell.text = cell.kind == CELL_EMPTY ? NULL : keep(table->cell_texts, cell.text);
    g_array_append_val(table->cells, cell);
}

void table_add_text(struct table *table, const char *text) {
    table_add(table, cell_text(text));
}

void table_add_printf(struct table *table, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    table_add_text(table, text);
}

void table_forget_rows(struct table *table) {
    g_array_set_size(table->cells, 0);
    g_string_chunk_clear(table->cell_texts);
    table->is_continued = true;
}

static char *number_to_text(enum cell_kind kind, double value, const char *unit) {
    switch (kind) {
    case CELL_WHOLE:
        return g_strdup(format_whole(value).text);
    case CELL_QUANTITY:
        return g_strdup(format_value(value, unit ? unit : "").text);
    case CELL_PREFIXED:
        return g_strdup(format_prefixed(value, "").text);
    case CELL_DURATION:
        return g_strdup(number_duration(value).text);
    case CELL_BYTES:
        return g_strdup(number_bytes(value).text);
    case CELL_SHARE:
        return g_strdup(format_percent(value).text);
    case CELL_RATIO:
        return g_strdup_printf("%.3f", value);
    case CELL_EXPONENT:
        return g_strdup_printf("%.2f", value);
    default:
        return g_strdup(format_number(value).text);
    }
}

char *cell_to_text(const struct cell *cell) {
    switch (cell->kind) {
    case CELL_EMPTY:
        return g_strdup("");
    case CELL_TEXT:
        return text_shortened(cell->text, LONGEST_CELL);
    case CELL_FLAG:
        return g_strdup(cell->count ? "yes" : "no");
    case CELL_COUNT:
        return g_strdup(number_count(cell->count).text);
    default:
        return number_to_text(cell->kind, cell->value.median, cell->text);
    }
}

char *cell_interval_to_text(const struct cell *cell) {
    if (cell->kind < CELL_REAL || isnan(cell->value.low))
        return g_strdup("");
    if (cell->kind == CELL_QUANTITY)
        return g_strdup(format_interval(cell->value, cell->text ? cell->text : "").text);
    g_autofree char *low = number_to_text(cell->kind, cell->value.low, NULL);
    g_autofree char *high = number_to_text(cell->kind, cell->value.high, NULL);
    if (g_str_equal(low, high))
        return g_steal_pointer(&low);
    /* Beside an exponent, a dash could be read as a minus. */
    return g_strconcat(low, cell->kind == CELL_EXPONENT ? " to " : "–", high, NULL);
}
