/* A table's header as fields of a sheet, and its rows as the sheet's. */
#include "analysis/import/header.h"

#include "analysis/import/layout.h"
#include "analysis/import/measure.h"
#include "analysis/import/numerals.h"
#include "common/error.h"
#include "common/number.h"
#include "common/results/timings.h"
#include "common/text.h"

struct wide_column {
    size_t place;
    const char *label, *unit;
};

void header_clear(struct header *header) {
    g_clear_pointer(&header->fields, g_ptr_array_unref);
    g_clear_pointer(&header->wide, g_array_unref);
}

static struct heading steal(struct heading *heading) {
    const struct heading taken = *heading;
    *heading = (struct heading){0};
    return taken;
}

/* The names in a file that declares its columns are exact, and say nothing but the name. */
static GArray *read_headings(struct sheet *sheet, const struct csv_row *row) {
    GArray *headings = g_array_new(false, false, sizeof(struct heading));
    g_array_set_clear_func(headings, (GDestroyNotify)heading_clear);
    bool is_exact = false;
    for (size_t i = 0; i < row->count; i++) {
        is_exact |= g_str_equal(row->fields[i], TIMINGS_POINT);
        sheet->is_declared |= heading_is(row->fields[i], TIMINGS_POINT);
    }
    for (size_t i = 0; i < filled_width(row->fields, row->count); i++) {
        struct heading heading = heading_read(row->fields[i], sheet->options);
        if (is_exact && !heading.is_given && !g_str_has_prefix(heading.name, "file.")) {
            g_free(heading.name);
            heading.name = g_strdup(csv_unguard(row->fields[i]));
            heading.claim = g_str_equal(heading.name, METRIC_TIME) ? CLAIM_SECONDS : CLAIM_NONE;
        }
        g_array_append_val(headings, heading);
    }
    return headings;
}

static void take_wide(struct header *header, struct sheet *sheet, GArray *headings,
                      const GArray *places) {
    for (guint i = 0; i < places->len; i++) {
        const guint place = g_array_index(places, guint, i);
        const struct heading *heading = &g_array_index(headings, struct heading, place);
        const struct wide_column column = {place,
                                           g_string_chunk_insert(sheet->chunk, heading->label),
                                           g_string_chunk_insert(sheet->chunk, heading->unit)};
        g_array_append_val(header->wide, column);
    }
    if (sheet->measure)
        return;
    sheet->is_wide = true;
    const struct heading *first = &g_array_index(headings, struct heading, header->measure);
    const bool is_rate = first->is_rate && first->claim != CLAIM_SECONDS;
    const struct import_options none = {0};
    header->series = sheet_add_field(
        sheet, heading_read(sheet_field(sheet, "variant") ? "column" : "variant", sheet->options));
    sheet->measure = sheet_add_field(sheet, heading_read(is_rate ? "rate" : METRIC_TIME, &none));
    if (!is_rate)
        header->units = sheet_add_field(sheet, heading_read("time_unit", &none));
}

static bool is_among(const GArray *places, guint place) {
    for (guint i = 0; i < places->len; i++)
        if (g_array_index(places, guint, i) == place)
            return true;
    return false;
}

bool header_read(struct header *header, struct sheet *sheet, const struct csv_row *row,
                 const GPtrArray *first, GError **error) {
    g_autoptr(GArray) headings = read_headings(sheet, row);
    g_autoptr(GArray) places = measure_choose(headings, first);
    const bool is_wide = places->len > 1;
    if (header->fields && is_wide != (header->series != NULL))
        return bad_input(error, "%s:%zu: this header has other times than the one in line %zu",
                         sheet->path, row->line, header->line);
    header_clear(header);
    header->line = row->line;
    header->width = headings->len;
    header->measure = places->len ? g_array_index(places, guint, 0) : 0;
    header->counter = SIZE_MAX;
    header->fields = g_ptr_array_new();
    header->wide = g_array_new(false, false, sizeof(struct wide_column));
    bool after_measured = false;
    for (guint i = 0; i < headings->len; i++) {
        struct heading *heading = &g_array_index(headings, struct heading, i);
        const bool is_measure = is_among(places, i);
        if (!*heading->text || (is_wide && is_measure)) {
            g_ptr_array_add(header->fields, NULL);
            continue;
        }
        struct field *field = sheet_field(sheet, heading->name);
        if (field && g_ptr_array_find(header->fields, field, NULL))
            return bad_input(error, "%s:%zu: two columns are called \"%s\"; rename one",
                             sheet->path, row->line, field->name);
        if (field && g_ascii_strcasecmp(heading->unit, field->heading.unit) != 0)
            return bad_input(error, "%s:%zu: \"%s\" has another unit than in the header above",
                             sheet->path, row->line, field->name);
        field = field ? field : sheet_add_field(sheet, steal(heading));
        enum role role = ROLE_PROBLEM;
        after_measured |= name_role(field->name, &role) && role == ROLE_METRIC;
        field->after_measured |= after_measured;
        g_ptr_array_add(header->fields, field);
        if (!sheet->is_declared && name_meaning(field->name) == MEANS_COUNTER &&
            field_is_free(sheet, field) &&
            g_ascii_isdigit(first && i < first->len ? *(const char *)first->pdata[i] : '0'))
            header->counter = i;
        if (is_measure && !sheet->measure) {
            sheet->measure = field;
            field->is_by_row = true;
        }
    }
    if (is_wide)
        take_wide(header, sheet, headings, places);
    return true;
}

bool header_comes_again(const struct header *header, const struct sheet *sheet,
                        const struct csv_row *row) {
    const char *cell = header->measure < row->count ? row->fields[header->measure] : "?";
    if (!sheet->measure || g_ascii_isdigit(*cell) || !*cell)
        return false;
    const char *measure = header->series ? g_array_index(header->wide, struct wide_column, 0).label
                                         : sheet->measure->heading.label;
    for (size_t i = 0; i < row->count; i++)
        if (heading_is(row->fields[i], measure))
            return !g_ascii_isdigit(*measure);
    return false;
}

static void put_cells(struct header *header, const struct csv_row *row) {
    for (size_t i = 0; i < header->width; i++) {
        struct field *field = header->fields->pdata[i];
        if (field)
            field->next = row->fields[i];
        else if (!header->series && !is_blank(row->fields[i]))
            header->unnamed = i + 1;
    }
}

bool header_add_row(struct header *header, struct sheet *sheet, const struct csv_row *row,
                    GError **error) {
    const size_t width = filled_width(row->fields, row->count);
    if (row->count < header->width || width > header->width)
        return bad_input(error,
                         "%s:%zu: this row has %zu cell%s, but the header in line %zu has %zu%s",
                         sheet->path, row->line, MAX(width, MIN(row->count, header->width)),
                         text_plural(row->count), header->line, header->width,
                         width > header->width && sheet->separator == ','
                             ? "; put quotes around a cell that holds a comma"
                             : "");
    if (!header->series) {
        put_cells(header, row);
        return sheet_add_row(sheet, row->line, error);
    }
    for (guint i = 0; i < header->wide->len; i++) {
        const struct wide_column *column = &g_array_index(header->wide, struct wide_column, i);
        if (!strpbrk(row->fields[column->place], "0123456789")) {
            header->blanks++;
            continue;
        }
        put_cells(header, row);
        sheet->measure->next = row->fields[column->place];
        header->series->next = column->label;
        if (header->units)
            header->units->next = column->unit;
        if (!sheet_add_row(sheet, row->line, error))
            return false;
    }
    return true;
}
