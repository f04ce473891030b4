/* What a sheet's columns are. */
#include "analysis/import/schema.h"

#include "common/text.h"

static bool read_status(const char *text, enum status *status) {
    g_autofree char *word = g_ascii_strdown(text, -1);
    *status = has_match("^(fail|failure|error|crashed)$", word) ? STATUS_FAILED : STATUS_OK;
    return status_from_name(word, status) || *status == STATUS_FAILED ||
           has_match("^(success|pass|passed|done|completed|)$", word);
}

static bool read_statuses(struct schema *schema, GError **error) {
    const struct field *field = schema->own[TIMINGS_STATUS];
    g_autofree enum status *by_code = g_new0(enum status, field ? field->texts->len : 1);
    for (guint code = 0; field && code < field->texts->len; code++)
        if (!read_status(field->texts->pdata[code], &by_code[code]))
            return sheet_refuse(schema->sheet, field, code,
                                "which is none of ok, failed, timeout, skipped, pending and "
                                "mismatch; write one of those, or pass --ignore status",
                                error);
    for (guint row = 0; row < schema->sheet->rows; row++)
        schema->statuses[row] = (guint8)by_code[field_code(field, row)];
    return true;
}

bool schema_start(struct schema *schema, const struct sheet *sheet, GError **error) {
    *schema = (struct schema){.sheet = sheet,
                              .columns = g_new(struct schema_column, sheet->fields->len),
                              .count = sheet->fields->len,
                              .statuses = g_new(guint8, sheet->rows),
                              .points = {g_new0(guint, sheet->rows), 1},
                              .experiments = results_create(sheet->path),
                              .is_weak = sheet->options->is_weak,
                              .is_strong = sheet->options->is_strong};
    for (guint i = 0; i < schema->count; i++) {
        const struct field *field = sheet->fields->pdata[i];
        const char *name = field->heading.name;
        if (field == sheet->measure && measure_is_time(sheet))
            name = METRIC_TIME;
        else if (g_str_has_prefix(name, TIMINGS_METRIC))
            name += strlen(TIMINGS_METRIC);
        schema->columns[i] = (struct schema_column){field, .name = name};
        schema->own[field->heading.own] = field;
    }
    schema->own[TIMINGS_OTHER] = NULL;
    return read_statuses(schema, error);
}

void schema_clear(struct schema *schema) {
    g_free(schema->columns);
    g_free(schema->statuses);
    g_free(schema->baseline);
    g_free(schema->points.of_row);
    results_destroy(schema->experiments);
}

/* As groups_create would, but for millions of rows. Neighbours mostly belong together. */
struct row_classes schema_divide(const struct schema *schema, struct row_classes classes,
                                 const struct field *field) {
    const guint rows = schema->sheet->rows;
    struct row_classes finer = {g_new0(guint, rows), 0};
    g_autofree gint64 *pairs = g_new(gint64, rows);
    g_autoptr(GHashTable) known = g_hash_table_new(g_int64_hash, g_int64_equal);
    gint64 codes = field->texts->len, previous = -1;
    for (guint row = 0; row < rows; row++) {
        gint64 pair = classes.of_row[row] * codes + field_code(field, row);
        guint number = row > 0 && pair == previous
                           ? finer.of_row[row - 1] + 1
                           : GPOINTER_TO_UINT(g_hash_table_lookup(known, &pair));
        if (!number) {
            pairs[finer.count] = pair;
            g_hash_table_insert(known, &pairs[finer.count], GUINT_TO_POINTER(finer.count + 1));
            number = ++finer.count;
        }
        finer.of_row[row] = number - 1;
        previous = pair;
    }
    return finer;
}

void schema_add_key(struct schema *schema, struct schema_column *column, enum role role) {
    column->use = USE_KEY;
    column->role = role;
    if (!field_varies(column->field))
        return;
    const struct row_classes coarser = schema->points;
    schema->points = schema_divide(schema, coarser, column->field);
    g_free(coarser.of_row);
}

void schema_add_metric(struct schema_column *column, bool charted) {
    column->use = USE_METRIC;
    column->charted = charted;
}

bool schema_add_named(struct schema *schema, struct schema_column *column) {
    const struct sheet *sheet = schema->sheet;
    const struct heading *heading = &column->field->heading;
    enum role role = ROLE_METRIC;
    const bool is_shoals = name_role(column->name, &role);
    if (g_str_equal(heading->name, "timer_resolution")) {
        column->use = USE_NOTE;
    } else if (column->field == sheet->measure || (heading->is_metric && !heading->is_given) ||
               heading_is_among(heading, sheet->options->metrics)) {
        schema_add_metric(column,
                          !heading->is_metric || heading->claim > CLAIM_METRIC || sheet->has_gaps);
    } else if (is_shoals && role == ROLE_METRIC) {
        schema_add_metric(column, g_str_has_prefix(column->name, COUNTER_PREFIX));
    } else if (is_shoals || heading->own == TIMINGS_EXPERIMENT || heading->own == TIMINGS_POINT) {
        schema_add_key(schema, column, is_shoals ? role : ROLE_METHOD);
    } else if (heading->own != TIMINGS_OTHER) {
        column->use = USE_NONE;
    } else if (column->field->is_key || heading_is_among(heading, sheet->options->keys) ||
               family_member(FAMILY_PARAM, column->name)) {
        schema_add_key(schema, column, ROLE_PROBLEM);
        column->may_be_method = true;
    }
    return column->use != USE_UNKNOWN;
}

static void add_clause(GString *sentence, const char *start, const GPtrArray *names) {
    g_autofree char *list = text_list(names, 20);
    if (names->len)
        g_string_append_printf(sentence, "%s%s", start, list);
}

char *schema_explain(const struct schema *schema, const GPtrArray *columns) {
    const struct sheet *sheet = schema->sheet;
    g_autoptr(GPtrArray) keys = g_ptr_array_new(), metrics = g_ptr_array_new();
    g_autoptr(GPtrArray) remarks = g_ptr_array_new(), constants = g_ptr_array_new();
    for (guint i = 0; i < columns->len; i++) {
        const struct schema_column *column = columns->pdata[i];
        const struct field *field = column->field;
        if (field == sheet->measure || (!field_varies(field) && !*field_text(field, 0)))
            continue;
        if (column->use == USE_KEY)
            g_ptr_array_add(field_varies(field) ? keys : constants, (char *)column->name);
        else if (column->use != USE_NONE || field->heading.own == TIMINGS_OTHER)
            g_ptr_array_add(column->use == USE_NONE ? remarks : metrics, (char *)column->name);
        const bool has_cells = sheet->separator && field != schema->own[TIMINGS_EXPERIMENT];
        const guint gap = column->use == USE_KEY && has_cells ? field_first_gap(sheet, field) : 0;
        if (gap)
            sheet_note(sheet, "%s is empty in line %u, which counts as a value of its own.",
                       column->name, gap);
    }
    GString *sentence = g_string_new(keys->len ? "" : "nothing");
    add_clause(sentence, "", keys);
    add_clause(sentence, "; the same throughout: ", constants);
    add_clause(sentence, "; taken as measured: ", metrics);
    add_clause(sentence, "; passed over: ", remarks);
    return g_string_free(sentence, false);
}
