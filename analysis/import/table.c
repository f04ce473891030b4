/* Tables that Shoal did not write. Besides a row for each sample they may have a column for each
 * series, rows that sum up others, or gnuplot's blocks. */
#include "analysis/import/delimited.h"
#include "analysis/import/formats.h"
#include "analysis/import/labels.h"
#include "analysis/import/measure.h"
#include "common/error.h"
#include "common/number.h"
#include "common/text.h"

/* One of several columns that hold the measure. Each of its cells gives a row of the sheet. */
struct wide_column {
    size_t place;
    const char *label, *unit;
};

struct table_reading {
    GArray *wide;                 /* struct wide_column */
    struct field *series, *units; /* take their labels and units */
    size_t blanks;                /* their cells that have no number */

    size_t counter; /* the place of a column that numbers the samples; SIZE_MAX if there is none */
    const char *name; /* the first cell of the last row that was a sample */
    size_t aggregates;

    /* gnuplot parts its blocks by blank lines, and people put a comment above each. */
    struct field *block; /* NULL if the table cannot have any */
    const char *label;
    size_t blocks;
};

/* ---- Headers ---- */

static void add_wide_fields(struct sheet *sheet, struct table_reading *reading,
                            const struct heading *first) {
    const bool is_rate = first->is_rate && first->claim != CLAIM_SECONDS;
    const char *variant = timings_column_name(TIMINGS_VARIANT);
    const struct import_options none = {0};
    sheet->is_wide = true;
    reading->series = sheet_add_field(
        sheet, heading_read(sheet_field(sheet, variant) ? "column" : variant, sheet->options));
    sheet->measure = sheet_add_field(sheet, heading_read(is_rate ? "rate" : METRIC_TIME, &none));
    if (!is_rate)
        reading->units = sheet_add_field(sheet, heading_read("time_unit", &none));
}

static bool add_column(struct delimited *table, struct heading *heading, bool is_measure,
                       size_t line, GError **error) {
    struct sheet *sheet = table->sheet;
    const GPtrArray *first = table->layout.first;
    const guint place = table->fields->len;
    struct field *field = delimited_add_field(table, heading, line, error);
    if (!field)
        return false;
    if (field->heading.meaning == MEANS_COUNTER && field_is_free(sheet, field) &&
        (place >= first->len || g_ascii_isdigit(*(const char *)first->pdata[place])))
        ((struct table_reading *)table->data)->counter = place;
    if (is_measure && !sheet->measure) {
        sheet->measure = field;
        field->is_by_row = true;
    }
    return true;
}

static bool read_header(struct delimited *table, const struct csv_row *row, GError **error) {
    struct sheet *sheet = table->sheet;
    struct table_reading *reading = table->data;
    g_autoptr(GArray) headings = g_array_new(false, false, sizeof(struct heading));
    g_array_set_clear_func(headings, (GDestroyNotify)heading_clear);
    for (size_t i = 0; i < row->count; i++) {
        const struct heading heading = heading_read(row->fields[i], sheet->options);
        g_array_append_val(headings, heading);
    }
    g_autoptr(GArray) places = measure_choose(headings, table->layout.first);
    const bool is_first = !table->header_line, is_wide = places->len > 1;
    if (!is_first && is_wide != sheet->is_wide)
        return bad_input(error, "%s:%zu: this header has other times than the one in line %zu",
                         sheet->path, row->line, table->header_line);
    table->measure_place = places->len ? g_array_index(places, guint, 0) : 0;
    reading->counter = SIZE_MAX;
    g_array_set_size(reading->wide, 0);
    for (guint i = 0, met = 0; i < headings->len; i++) {
        struct heading *heading = &g_array_index(headings, struct heading, i);
        const bool is_measure = met < places->len && g_array_index(places, guint, met) == i;
        met += is_measure;
        if (is_wide && is_measure) {
            const struct wide_column column = {i,
                                               g_string_chunk_insert(sheet->chunk, heading->label),
                                               g_string_chunk_insert(sheet->chunk, heading->unit)};
            g_array_append_val(reading->wide, column);
        }
        if (!*heading->text || (is_wide && is_measure))
            g_ptr_array_add(table->fields, NULL);
        else if (!add_column(table, heading, is_measure, row->line, error))
            return false;
    }
    if (is_first && is_wide)
        add_wide_fields(sheet, reading,
                        &g_array_index(headings, struct heading, table->measure_place));
    else if (is_first && strchr(" \t", sheet->separator) && !sheet_field(sheet, "block"))
        reading->block = sheet_add_field(sheet, heading_read("block", sheet->options));
    if (sheet->measure)
        table->measure_label = is_wide ? g_array_index(reading->wide, struct wide_column, 0).label
                                       : sheet->measure->heading.label;
    return true;
}

/* ---- Rows ---- */

/* A spreadsheet's tabs may have blank rows that mean nothing, so there a block needs both signs. */
static const char *block_label(struct delimited *table, struct table_reading *reading) {
    const bool is_plain = table->layout.separator == ' ' || !table->layout.has_header;
    const bool is_far = table->blank_lines > 1, is_titled = table->blank_lines && table->title;
    if (!reading->blocks || (is_plain ? is_far || is_titled : is_far && is_titled)) {
        const struct number_text number = number_count(++reading->blocks);
        reading->label =
            table->title ? table->title : g_string_chunk_insert(table->sheet->chunk, number.text);
    }
    table->title = NULL;
    table->blank_lines = 0;
    return reading->label;
}

/* "avg" in place of a run's number, or Google Benchmark's sort_mean. The latter may be a benchmark
 * itself, so it must follow a `sort`, or show otherwise where it is from. */
static bool is_aggregate(const struct sheet *sheet, const struct table_reading *reading,
                         const struct csv_row *row) {
    const char *name = row->fields[0];
    const char *run = reading->counter < row->count ? row->fields[reading->counter] : "";
    if (g_ascii_isalpha(run[strspn(run, " ")]) && name_meaning(run) == MEANS_STATISTIC)
        return true;
    if (!measure_is_aggregate(name))
        return false;
    g_autofree char *stem = g_strndup(name, (size_t)(strrchr(name, '_') - name));
    return g_str_equal(stem, reading->name) || strchr(name, '/') || sheet_field(sheet, "real_time");
}

static bool read_row(struct delimited *table, const struct csv_row *row, GError **error) {
    struct sheet *sheet = table->sheet;
    struct table_reading *reading = table->data;
    if (is_aggregate(sheet, reading, row)) {
        reading->aggregates++;
        return true;
    }
    reading->name = row->fields[0];
    if (reading->block)
        reading->block->next = block_label(table, reading);
    if (!sheet->is_wide)
        return delimited_put_cells(table, row, error) && sheet_add_row(sheet, row->line, error);
    for (guint i = 0; i < reading->wide->len; i++) {
        const struct wide_column *column = &g_array_index(reading->wide, struct wide_column, i);
        if (!delimited_put_cells(table, row, error))
            return false;
        sheet->measure->next = row->fields[column->place];
        reading->series->next = column->label;
        if (reading->units)
            reading->units->next = column->unit;
        if (!strpbrk(sheet->measure->next, G_CSET_DIGITS))
            reading->blanks++;
        else if (!sheet_add_row(sheet, row->line, error))
            return false;
    }
    return true;
}

/* ---- The whole table ---- */

static void finish_wide(struct sheet *sheet, const struct table_reading *reading) {
    g_autofree char *labels = text_list(reading->series->texts, 12);
    sheet_note(sheet, "read the columns %s as %s to compare.", labels,
               reading->units ? "times" : "rates");
    uint64_t count = 0;
    if (!reading->series->heading.is_given &&
        number_parse_count(field_text(reading->series, 0), &count))
        sheet_note(sheet, "if those count processors, you get speed-ups with%s",
                   sheet_flag(sheet, timings_column_name(TIMINGS_CORES), reading->series));
    sheet_note_skipped(sheet, reading->blanks, "cell", "without a number");
    labels_read(sheet, reading->series, false);
}

bool table_read(struct sheet *sheet, char *text, GError **error) {
    g_autoptr(GArray) wide = g_array_new(false, false, sizeof(struct wide_column));
    struct table_reading reading = {wide, .name = ""};
    g_auto(Delimited) table = {sheet, read_header, read_row, .data = &reading};
    if (!delimited_read(&table, text, error))
        return false;
    const bool has_blocks = reading.blocks > 1 && sheet->measure;
    if (has_blocks)
        table.comments = 0; /* they name the blocks */
    else
        g_ptr_array_remove(sheet->fields, reading.block);
    if (!measure_tell_aggregates(sheet, reading.aggregates, error) ||
        !delimited_finish(&table, error))
        return false;
    if (!sheet->measure)
        return measure_ask(sheet, table.layout.line, error);
    if (sheet->fields->len < 2)
        return bad_input(error, "%s:%zu: %s needs a column beside it that says what was timed",
                         sheet->path, table.header_line, sheet->measure->heading.text);
    if (has_blocks)
        labels_read(sheet, reading.block, true);
    if (sheet->is_wide)
        finish_wide(sheet, &reading);
    labels_read_commands(sheet);
    return true;
}
