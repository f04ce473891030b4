/* A file of any format as columns. */
#include "analysis/import/sheet.h"

#include "common/error.h"
#include "common/machine.h"
#include "common/number.h"
#include "common/text.h"

enum { MOST_ROWS = 10000000, MOST_COLUMNS = 2000 };

/* What a cell and a value that is new to its column come to cost, samples included. */
enum { CELL_BYTES = 8, VALUE_BYTES = 64 };

static void field_destroy(void *data) {
    struct field *field = data;
    heading_clear(&field->heading);
    g_ptr_array_unref(field->texts);
    g_clear_pointer(&field->codes, g_array_unref);
    g_clear_pointer(&field->numbers, g_array_unref);
    g_clear_pointer(&field->index, g_hash_table_unref);
    g_free(field);
}

/* Decoding a text takes a second copy of it, and its columns about as much. */
double sheet_most_bytes(void) {
    return fmin(0x1p34, machine_memory() / 3);
}

struct sheet *sheet_create(const char *path, const struct import_options *options,
                           GPtrArray *notes) {
    struct sheet *sheet = g_new(struct sheet, 1);
    *sheet = (struct sheet){.path = path,
                            .options = options,
                            .notes = notes,
                            .room = sheet_most_bytes(),
                            .lines = g_array_new(false, false, sizeof(guint)),
                            .fields = g_ptr_array_new_with_free_func(field_destroy),
                            .by_heading = g_hash_table_new(g_str_hash, g_str_equal),
                            .chunk = g_string_chunk_new(1 << 16)};
    return sheet;
}

void sheet_destroy(struct sheet *sheet) {
    if (!sheet)
        return;
    g_ptr_array_unref(sheet->fields);
    g_array_unref(sheet->lines);
    g_hash_table_unref(sheet->by_heading);
    g_string_chunk_free(sheet->chunk);
    csv_reader_destroy(sheet->reader);
    g_free(sheet);
}

static guint intern(struct field *field, const char *text) {
    void *code = NULL;
    if (g_hash_table_lookup_extended(field->index, text, NULL, &code))
        return GPOINTER_TO_UINT(code);
    g_hash_table_insert(field->index, (char *)text, GUINT_TO_POINTER(field->texts->len));
    g_ptr_array_add(field->texts, (char *)text);
    return field->texts->len - 1;
}

static enum cell_type type_of(const struct heading *heading) {
    static const enum cell_type types[TIMINGS_COLUMNS] = {
        [TIMINGS_EXPERIMENT] = CELLS_NAMES, [TIMINGS_WORKLOAD] = CELLS_NAMES,
        [TIMINGS_VARIANT] = CELLS_NAMES,    [TIMINGS_LABEL] = CELLS_NAMES,
        [TIMINGS_STATUS] = CELLS_NAMES,     [TIMINGS_PLACEMENT] = CELLS_NAMES,
        [TIMINGS_POINT] = CELLS_NAMES,      [TIMINGS_RUN] = CELLS_NAMES,
        [TIMINGS_DECLARES] = CELLS_NAMES,   [TIMINGS_SIZE] = CELLS_AMOUNTS,
        [TIMINGS_STEPS] = CELLS_AMOUNTS,    [TIMINGS_WORK] = CELLS_AMOUNTS,
        [TIMINGS_NODES] = CELLS_COUNTS,     [TIMINGS_CORES] = CELLS_COUNTS,
        [TIMINGS_RANKS] = CELLS_COUNTS,     [TIMINGS_THREADS] = CELLS_COUNTS};
    /* "1,2" among the modules is a list. */
    const struct option_spec *key = options_find(sweep_keys, heading->name);
    const bool is_list = key && key->shape == SHAPE_LIST && key->role == ROLE_METHOD;
    return is_list ? CELLS_NAMES : types[heading->own];
}

struct field *sheet_add_field(struct sheet *sheet, struct heading heading) {
    struct field *field = g_new(struct field, 1);
    *field =
        (struct field){heading, .next = "", .type = type_of(&heading), .texts = g_ptr_array_new(),
                       .index = g_hash_table_new(g_str_hash, g_str_equal)};
    if (sheet->rows)
        intern(field, "");
    g_ptr_array_add(sheet->fields, field);
    return field;
}

bool sheet_rename(const struct sheet *sheet, struct field *field, const char *text) {
    g_auto(Heading) heading = heading_read(text, sheet->options);
    if (!*text || sheet_field(sheet, heading.name) || heading.own == TIMINGS_SECONDS)
        return false;
    heading_clear(&field->heading);
    field->heading = heading_read(text, sheet->options);
    field->type = type_of(&heading);
    return true;
}

struct field *sheet_field(const struct sheet *sheet, const char *name) {
    for (guint i = 0; i < sheet->fields->len; i++)
        if (g_str_equal(sheet_field_at(sheet, i)->heading.name, name))
            return sheet_field_at(sheet, i);
    return NULL;
}

bool field_is_free(const struct sheet *sheet, const struct field *field) {
    return field != sheet->measure && !field->heading.is_metric && !field->heading.is_flagged;
}

struct field *sheet_put(struct sheet *sheet, const char *heading, const char *text) {
    struct field *field = g_hash_table_lookup(sheet->by_heading, heading);
    if (!field) {
        g_auto(Heading) read = heading_read(heading, sheet->options);
        field = sheet_field(sheet, read.name);
        field = field ? field : sheet_add_field(sheet, heading_read(heading, sheet->options));
        g_hash_table_insert(sheet->by_heading, g_string_chunk_insert(sheet->chunk, heading), field);
    }
    field->next = sheet_keep(sheet, text);
    return field;
}

static void append_cell(struct sheet *sheet, struct field *field, guint row, const char *text) {
    const guint known = field->texts->len;
    if (field->is_by_row) {
        g_ptr_array_add(field->texts, (char *)text);
        return;
    }
    const bool repeats = row > 0 && strcmp(text, field_text(field, row - 1)) == 0;
    const guint code = repeats ? field_code(field, row - 1) : intern(field, text);
    if (code > 0 && !field->codes) {
        field->codes = g_array_set_size(g_array_new(false, true, sizeof code), row);
        sheet->room -= (double)row * CELL_BYTES;
    }
    if (field->codes) {
        g_array_append_val(field->codes, code);
        sheet->room -= code < known ? CELL_BYTES : VALUE_BYTES;
    }
}

struct field *sheet_add_column(struct sheet *sheet, const char *heading, const char **cells) {
    struct field *field = sheet_add_field(sheet, heading_read(heading, sheet->options));
    g_ptr_array_set_size(field->texts, 0);
    g_hash_table_remove_all(field->index);
    for (guint row = 0; row < sheet->rows; row++)
        append_cell(sheet, field, row, cells[row] ? cells[row] : "");
    return field;
}

bool sheet_add_row(struct sheet *sheet, size_t line, GError **error) {
    if (sheet->rows == MOST_ROWS)
        return bad_input(error, "%s:%zu: more than the limit of 10 million rows", sheet->path,
                         line);
    if (sheet->fields->len > MOST_COLUMNS)
        return bad_input(error, "%s:%zu: more than the limit of %d columns", sheet->path, line,
                         MOST_COLUMNS);
    if (sheet->room < 0)
        return bad_input(error,
                         "%s:%zu: its cells pass the limit of a third of the free memory; leave "
                         "out some columns or rows",
                         sheet->path, line);
    const guint number = (guint)line;
    for (guint f = 0; f < sheet->fields->len; f++) {
        struct field *field = sheet->fields->pdata[f];
        append_cell(sheet, field, sheet->rows, field->next);
        field->next = "";
    }
    g_array_append_val(sheet->lines, number);
    sheet->rows++;
    return true;
}

void field_recode(struct field *field, const GPtrArray *texts) {
    g_autofree guint *new_codes = g_new0(guint, texts->len);
    g_ptr_array_set_size(field->texts, 0);
    g_hash_table_remove_all(field->index);
    for (guint code = 0; code < texts->len; code++) {
        new_codes[code] = intern(field, texts->pdata[code]);
        if (field->numbers && new_codes[code] + 1 == field->texts->len)
            g_array_index(field->numbers, double, new_codes[code]) =
                g_array_index(field->numbers, double, code);
    }
    for (guint row = 0; field->texts->len < texts->len && row < field->codes->len; row++)
        g_array_index(field->codes, guint, row) = new_codes[field_code(field, row)];
}

guint field_first_line(const struct sheet *sheet, const struct field *field, guint code) {
    guint row = 0;
    while (row + 1 < sheet->rows && field_code(field, row) != code)
        row++;
    return sheet_line(sheet, row);
}

guint field_first_gap(const struct sheet *sheet, const struct field *field) {
    guint code = 0;
    return g_ptr_array_find_with_equal_func(field->texts, "", g_str_equal, &code)
               ? field_first_line(sheet, field, code)
               : 0;
}

void sheet_note_skipped(const struct sheet *sheet, size_t count, const char *thing,
                        const char *which) {
    if (count)
        sheet_note(sheet, "passed over %zu %s%s %s.", count, thing, text_plural(count), which);
}

void sheet_note(const struct sheet *sheet, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *sentence = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    text_note(sheet->notes, "%s: %s", sheet->path, sentence);
}

bool sheet_refuse(const struct sheet *sheet, const struct field *field, guint code,
                  const char *cause, GError **error) {
    g_autofree char *shown = text_shortened(field->texts->pdata[code], 60);
    return bad_input(
        error, "%s:%u: %s is \"%s\", %s", sheet->path, field_first_line(sheet, field, code),
        field == sheet->measure ? field->heading.text : field->heading.name, shown, cause);
}
