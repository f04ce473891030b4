/* Reads what common/results/timings.c writes, also after a spreadsheet has saved it. Names and
 * cells are taken as they stand, and a column's use follows from the file's form:
 *
 *   - A folder's file declares its columns in `shoal.declares`.
 *   - Drivers' output and the files of format 1 do not. But all forms have the fixed columns first,
 *     then the other keys, and from `placement` on what was measured. */
#include "analysis/import/formats.h"
#include "common/results/declarations.h"

static bool is_measured(const struct heading *heading) {
    enum role role = ROLE_PROBLEM;
    return heading->is_metric || (name_role(heading->name, &role) && role == ROLE_METRIC);
}

/* The flags do not change what kind of file it is, but may name a time that has been renamed. */
static bool is_named_the_time(const char *cell, const struct import_options *options) {
    g_auto(Heading) heading = heading_read(cell, options);
    return heading.is_given && heading.claim >= CLAIM_GIVEN;
}

bool timings_is(const char *text, const struct import_options *options) {
    g_auto(TableLayout) layout = {0};
    if (!layout_find(text, options, &layout))
        return false;
    bool has[TIMINGS_COLUMNS] = {false}, is_in_order = true, is_past_keys = false;
    for (guint i = 0, place = 0; i < layout.headings->len; i++) {
        const char *cell = layout.headings->pdata[i];
        const bool is_renamed = place + 1 == TIMINGS_SECONDS && is_named_the_time(cell, options);
        g_auto(Heading) heading =
            heading_read(is_renamed ? METRIC_TIME : cell, &(struct import_options){0});
        enum role role = ROLE_METRIC;
        has[heading.own] = true;
        is_past_keys |= is_measured(&heading);
        if (*heading.text && ++place <= TIMINGS_STATUS)
            is_in_order &= timings_is_fixed_column(heading.name);
        else if (name_role(heading.name, &role) && role != ROLE_METRIC)
            is_in_order &= !is_past_keys;
    }
    return has[TIMINGS_POINT] || (has[TIMINGS_SECONDS] && has[TIMINGS_SCALING] && is_in_order);
}

/* ---- The sheet ---- */

/* A name keeps its capitals and spaces, unless a flag or the spreadsheet has changed it. */
struct heading timings_heading(const struct csv_row *header, size_t place,
                               const struct import_options *options) {
    bool is_as_written = false;
    for (size_t i = 0; i < header->count; i++)
        is_as_written |= g_str_equal(header->fields[i], METRIC_TIME) ||
                         g_str_equal(header->fields[i], timings_column_name(TIMINGS_POINT));
    struct heading heading = heading_read(header->fields[place], options);
    if (!heading.is_given && heading.own != TIMINGS_SECONDS)
        heading.claim = CLAIM_NONE;
    if (is_as_written && !heading.is_given && !g_str_has_prefix(heading.name, "file.")) {
        g_free(heading.name);
        heading.name = g_strconcat(heading.is_metric ? TIMINGS_METRIC : "", heading.text, NULL);
        heading.own = timings_column_of(heading.name);
    }
    return heading;
}

void timings_describe(struct sheet *sheet, const GPtrArray *header, guint known) {
    bool is_past_keys = false;
    for (guint i = 0, place = 0; i < header->len; i++) {
        struct field *field = header->pdata[i];
        if (!g_ptr_array_find(sheet->fields, field, &place))
            continue;
        const enum timings_column own = field->heading.own;
        is_past_keys |= is_measured(&field->heading);
        /* By its text, since --column may have given the name `seconds` to another. */
        if (place >= known)
            field->is_key = !is_past_keys && !heading_is(field->heading.text, METRIC_TIME);
        if (own == TIMINGS_OTHER || own == TIMINGS_CHECKSUM)
            field->type = CELLS_EXACT;
        else if (own == TIMINGS_SIZE || own == TIMINGS_STEPS) /* a user's driver may have words */
            field->type = CELLS_ANY;
        /* Only a folder's file has rows for profiles and coordinates. */
        sheet->has_gaps |= own >= TIMINGS_POINT;
    }
}

/* ---- The schema ---- */

/* A key's role may differ between experiments, each of which keeps its own. */
static bool add_declared(struct schema *schema, struct schema_column *column,
                         const struct record *notes) {
    const struct heading *heading = &column->field->heading;
    const GPtrArray *experiments = schema->experiments->experiments;
    if (schema->sheet->has_gaps && g_str_has_prefix(heading->name, TIMINGS_COORDINATE)) {
        column->use = USE_COORDINATE;
        column->name += strlen(TIMINGS_COORDINATE);
        return true;
    }
    bool is_metric = false;
    for (guint i = 0; i < experiments->len && column->use == USE_UNKNOWN; i++) {
        const struct column *key = experiment_column(experiments->pdata[i], heading->name);
        if (key && role_identifies(key->role))
            schema_add_key(schema, column, key->role);
        is_metric |= experiment_metric(experiments->pdata[i], column->name) != NULL;
    }
    if (column->use == USE_UNKNOWN && !timings_is_fixed_column(heading->name))
        column->use = record_get(notes, heading->name) ? USE_NOTE
                      : is_metric                      ? USE_METRIC
                                                       : USE_UNKNOWN;
    column->is_described = column->use != USE_UNKNOWN || timings_is_fixed_column(heading->name);
    return column->use != USE_UNKNOWN;
}

/* In format 1 a command that was not bound has no placement, so its metrics may follow the keys
 * directly. But a command has no keys beyond Shoal's. */
static bool is_of_unbound_command(const struct schema *schema, const struct schema_column *column) {
    const struct field *field = column->field;
    if (!field->is_key || field->heading.own != TIMINGS_OTHER ||
        heading_is_among(&field->heading, schema->sheet->options->keys) ||
        options_find_key(
            (const struct option_spec *[]){launch_keys, sweep_keys, command_keys, NULL},
            column->name))
        return false;
    for (guint row = 0; field->numeric && row < schema->sheet->rows; row++)
        if (*field_text(field, row) && !*field_text(schema->own[TIMINGS_PLACEMENT], row) &&
            g_str_equal(field_text(schema->own[TIMINGS_WORKLOAD], row), "command"))
            return true;
    return false;
}

/* Behind the keys, a user may have added one more to tell joined files apart, such as `machine`.
 * Unlike Shoal's own notes, it has a word in every row and parts the rows of a point. */
static bool is_added_key(const struct schema *schema, const struct field *field) {
    if (field->numeric || !field_varies(field) || field_first_gap(schema->sheet, field) ||
        field->heading.meaning == MEANS_REMARK)
        return false;
    const struct row_classes finer = schema_divide(schema, schema->points, field);
    g_free(finer.of_row);
    return finer.count > schema->points.count;
}

void timings_fill_schema(struct schema *schema) {
    const struct field *declares = schema->own[TIMINGS_DECLARES];
    g_autoptr(Record) notes = record_create();
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    schema->ends_with_state = true;
    if (declares)
        declarations_read_experiments(declares->texts, schema->experiments, notes);
    for (guint i = 0; i < schema->count; i++) {
        struct schema_column *column = &schema->columns[i];
        if (add_declared(schema, column, notes))
            continue;
        if (is_of_unbound_command(schema, column) || !schema_add_named(schema, column))
            g_ptr_array_add(others, column);
    }
    for (guint i = 0; i < others->len; i++) {
        struct schema_column *column = others->pdata[i];
        column->may_be_method = is_added_key(schema, column->field);
        if (column->may_be_method)
            schema_add_key(schema, column, ROLE_PROBLEM);
        else
            schema_add_metric(column, false);
    }
    g_autofree char *uses = declares && others->len ? schema_explain(schema, others) : NULL;
    if (uses)
        sheet_note(schema->sheet, "of the columns that it does not declare, points differ in %s.",
                   uses);
}
