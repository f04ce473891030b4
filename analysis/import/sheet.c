/* Reads a CSV file's rows into columns. */
#include "analysis/import/sheet.h"

#include "analysis/import/headings.h"
#include "analysis/import/numerals.h"
#include "common/error.h"
#include "common/results/timings.h"

enum { MOST_COLUMNS = 1000, FIXED_COLUMNS = 16 };

static void field_destroy(void *data) {
    struct field *field = data;
    g_free(field->heading);
    g_free(field->name);
    g_free(field->unit);
    g_ptr_array_unref(field->texts);
    g_array_unref(field->lines);
    g_clear_pointer(&field->codes, g_array_unref);
    g_clear_pointer(&field->numbers, g_array_unref);
    g_clear_pointer(&field->index, g_hash_table_unref);
    g_free(field);
}

void sheet_destroy(struct sheet *sheet) {
    if (!sheet)
        return;
    g_ptr_array_unref(sheet->fields);
    g_array_unref(sheet->lines);
    g_array_unref(sheet->seconds);
    g_string_chunk_free(sheet->chunk);
    csv_reader_destroy(sheet->reader);
    g_free(sheet);
}

struct field *sheet_field(const struct sheet *sheet, const char *name) {
    for (guint i = 0; i < sheet->fields->len; i++) {
        struct field *field = sheet->fields->pdata[i];
        if (g_str_equal(field->name, name))
            return field;
    }
    return NULL;
}

/* Shoal's files start with the fixed columns, and have all keys before all facts. */
static bool is_native(const struct sheet *sheet) {
    guint fixed = 0;
    for (guint f = 0; f < sheet->fields->len; f++) {
        const struct field *field = sheet->fields->pdata[f];
        enum role role = ROLE_METRIC;
        fixed += fixed == f && timings_is_fixed_column(field->name);
        if (field->after_fact && heading_role(field->name, &role) && role != ROLE_METRIC)
            return false;
    }
    return fixed >= FIXED_COLUMNS && sheet_field(sheet, "scaling");
}

static guint intern(struct field *field, const char *text, guint line) {
    void *code = NULL;
    if (g_hash_table_lookup_extended(field->index, text, NULL, &code))
        return GPOINTER_TO_UINT(code);
    g_hash_table_insert(field->index, (char *)text, GUINT_TO_POINTER(field->texts->len));
    g_ptr_array_add(field->texts, (char *)text);
    g_array_append_val(field->lines, line);
    return field->texts->len - 1;
}

static void append_cell(struct field *field, guint row, const char *text, guint line) {
    bool repeats = row > 0 && strcmp(text, field_text(field, row - 1)) == 0;
    guint code = repeats ? field_code(field, row - 1) : intern(field, text, line);
    if (code > 0 && !field->codes)
        field->codes = g_array_set_size(g_array_new(false, true, sizeof code), row);
    if (field->codes)
        g_array_append_val(field->codes, code);
}

static struct field *add_field(struct sheet *sheet, const char *heading, const char *name,
                               const char *unit) {
    struct field *field = g_new(struct field, 1);
    *field = (struct field){.heading = trimmed(heading),
                            .name = g_strdup(name),
                            .unit = g_strdup(unit),
                            .texts = g_ptr_array_new(),
                            .lines = g_array_new(false, false, sizeof(guint)),
                            .index = g_hash_table_new(g_str_hash, g_str_equal)};
    if (sheet->rows)
        intern(field, "", g_array_index(sheet->lines, guint, 0));
    g_ptr_array_add(sheet->fields, field);
    return field;
}

/* The header in force. Files that were joined may have several, with different columns. */
struct header {
    size_t line, width; /* the width ends with the last column that has a heading */
    size_t timing;
    GArray *places; /* for each field of the sheet: 1 + its place in a row, or 0 */
    bool *unnamed;  /* for each place */
};

static bool read_header(struct sheet *sheet, const struct csv_row *row,
                        const struct import_options *options, struct header *header,
                        GError **error) {
    if (row->count + sheet->fields->len > 2 * (size_t)MOST_COLUMNS)
        return bad_input(error, "%s:%zu: more than the limit of %d columns", sheet->path, row->line,
                         MOST_COLUMNS);
    bool after_fact = false;
    header->line = row->line;
    header->unnamed = g_renew(bool, header->unnamed, row->count);
    g_array_set_size(g_array_set_size(header->places, 0), sheet->fields->len);
    for (size_t i = 0; i < row->count; i++) {
        if ((header->unnamed[i] = is_blank(row->fields[i])))
            continue;
        g_autofree char *unit = NULL, *name = heading_name(row->fields[i], options, &unit);
        struct field *field = sheet_field(sheet, name);
        field = field ? field : add_field(sheet, row->fields[i], name, unit);
        enum role role = ROLE_PROBLEM;
        after_fact |= heading_role(name, &role) && role == ROLE_METRIC;
        field->after_fact |= after_fact;
        guint index = 0;
        g_ptr_array_find(sheet->fields, field, &index);
        g_array_set_size(header->places, sheet->fields->len);
        if (g_array_index(header->places, size_t, index))
            return bad_input(error, "%s:%zu: two columns are called \"%s\"; rename one",
                             sheet->path, row->line, name);
        if (!g_str_equal(unit, field->unit))
            return bad_input(error, "%s:%zu: \"%s\" has another unit than in the header above",
                             sheet->path, row->line, name);
        g_array_index(header->places, size_t, index) = header->width = i + 1;
        if (g_str_equal(name, "seconds")) {
            sheet->timing = field;
            header->timing = i;
        }
    }
    return true;
}

static bool is_header(const struct csv_row *row, const struct header *header,
                      const struct import_options *options) {
    if (header->timing < row->count && header->line &&
        (g_ascii_isdigit(*row->fields[header->timing]) || !*row->fields[header->timing]))
        return false;
    for (size_t i = 0; i < row->count; i++) {
        g_autofree char *name =
            is_blank(row->fields[i]) ? NULL : heading_name(row->fields[i], options, NULL);
        if (g_strcmp0(name, "seconds") == 0)
            return true;
    }
    return false;
}

/* How many cells there are up to the last that holds anything. */
static size_t filled_width(const struct csv_row *row) {
    size_t width = row->count;
    while (width > 0 && is_blank(row->fields[width - 1]))
        width--;
    return width;
}

static bool add_row(struct sheet *sheet, const struct csv_row *row, size_t width,
                    const struct header *header, GError **error) {
    if (row->count < header->width || width > header->width)
        return bad_input(error,
                         "%s:%zu: this row has %zu cell%s, but the header in line %zu has %zu%s",
                         sheet->path, row->line, MAX(width, MIN(row->count, header->width)),
                         text_plural(row->count), header->line, header->width,
                         width > header->width && sheet->separator == ','
                             ? "; put quotes around a cell that holds a comma"
                             : "");
    if (sheet->rows == IMPORT_MOST_ROWS)
        return bad_input(error, "%s:%zu: more than the limit of 10 million rows", sheet->path,
                         row->line);
    guint line = (guint)row->line;
    for (guint f = 0; f < sheet->fields->len; f++) {
        struct field *field = sheet->fields->pdata[f];
        size_t place = g_array_index(header->places, size_t, f);
        const char *text = place ? row->fields[place - 1] : "";
        if (field == sheet->timing)
            g_ptr_array_add(field->texts, (char *)text);
        else
            append_cell(field, sheet->rows, text, line);
    }
    g_array_append_val(sheet->lines, line);
    sheet->rows++;
    return true;
}

struct passed_over {
    size_t comments, first_comment, unnamed_place;
};

static bool read_rows(struct sheet *sheet, const struct import_options *options,
                      struct header *header, struct passed_over *passed, GError **error) {
    g_autoptr(GError) damage = NULL;
    for (struct csv_row row; csv_read(sheet->reader, &row, &damage);) {
        size_t width = filled_width(&row);
        if (width == 0 || (width == 1 && g_str_equal(row.fields[0], "\x1A")))
            continue;
        if (is_header(&row, header, options)) {
            if (!read_header(sheet, &row, options, header, error))
                return false;
        } else if (!header->line) {
            break;
        } else if (row.fields[0][0] == '#' && width < header->width) {
            passed->first_comment = passed->comments++ ? passed->first_comment : row.line;
        } else {
            if (!add_row(sheet, &row, width, header, error))
                return false;
            for (size_t i = 0; i < header->width; i++)
                if (header->unnamed[i] && !is_blank(row.fields[i]))
                    passed->unnamed_place = i + 1;
        }
    }
    if (damage)
        g_propagate_error(error, g_steal_pointer(&damage));
    else if (!sheet->rows)
        bad_input(error, "%s:%zu: there are no rows below the header", sheet->path, header->line);
    else
        return true;
    return false;
}

struct sheet *sheet_read(const char *path, char *text, const struct import_options *options,
                         GPtrArray *notes, GError **error) {
    g_autoptr(Sheet) sheet = g_new(struct sheet, 1);
    *sheet = (struct sheet){.path = path,
                            .lines = g_array_new(false, false, sizeof(guint)),
                            .fields = g_ptr_array_new_with_free_func(field_destroy),
                            .seconds = g_array_new(false, false, sizeof(double)),
                            .chunk = g_string_chunk_new(1 << 16)};
    size_t titles = 0;
    if (header_find(path, text, options, &sheet->separator, &titles, error))
        sheet->reader = csv_reader_create(path, text, strlen(text), sheet->separator);
    g_free(text);
    if (!sheet->reader)
        return NULL;

    g_autoptr(GArray) places = g_array_new(false, true, sizeof(size_t));
    struct header header = {.places = places};
    struct passed_over passed = {0};
    bool read = read_rows(sheet, options, &header, &passed, error);
    g_free(header.unnamed);
    sheet->native = is_native(sheet);
    if (titles)
        text_note(notes, "%s: passed over %zu line%s above the header.", path, titles,
                  text_plural(titles));
    if (passed.comments)
        text_note(notes, "%s: passed over %zu comment%s, the first in line %zu.", path,
                  passed.comments, text_plural(passed.comments), passed.first_comment);
    if (passed.unnamed_place)
        text_note(notes, "%s: passed over column %zu, which has no heading.", path,
                  passed.unnamed_place);
    return read ? g_steal_pointer(&sheet) : NULL;
}
