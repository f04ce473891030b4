/* Works out the schema of a file that Shoal did not write, from its headings and its values. */
#include "analysis/import/formats.h"
#include "common/text.h"

/* ---- Which columns count processors ---- */

static bool holds_counts(const struct field *field) {
    for (guint code = 0; field->numeric && code < field->texts->len; code++)
        if (!has_match("^\\d{0,12}$", field->texts->pdata[code]))
            return false;
    return field->numeric;
}

/* NULL if it has none, or nothing else. */
static const char *serial_value(const struct field *field) {
    for (guint code = 0; field_varies(field) && !field->numeric && code < field->texts->len; code++)
        if (has_match("^(serial|seq|sequential)$", field->texts->pdata[code]))
            return field->texts->pdata[code];
    return NULL;
}

/* The column keeps the file's name too, for scripts and conditions. */
static void give_name(struct schema *schema, const struct field *field, enum timings_column own) {
    guint place = 0;
    if (schema->own[own] || !g_ptr_array_find(schema->sheet->fields, field, &place))
        return;
    schema->own[field->heading.own] = NULL;
    schema->own[own] = field;
    schema->columns[place].name = timings_column_name(own);
    schema->columns[place].alias = field->heading.own == TIMINGS_OTHER ? field->heading.name : NULL;
    sheet_note(schema->sheet, "read \"%s\" as %s.", field->heading.text, timings_column_name(own));
}

static bool may_be_named(const struct schema *schema, const struct schema_column *column) {
    return !timings_is_fixed_column(column->name) && field_is_free(schema->sheet, column->field);
}

/* The first count with that meaning which has not got one of Shoal's names. One that never
 * changes may describe the machine and would hide one that does, unless it is a factor of a mix. */
static const struct field *find_count(const struct schema *schema, enum meaning meaning) {
    const bool is_factor =
        meaning == MEANS_THREADS ||
        ((meaning == MEANS_RANKS || meaning == MEANS_PROCESSES) && schema->own[TIMINGS_THREADS]);
    for (guint i = 0; i < schema->count; i++) {
        const struct field *field = schema->columns[i].field;
        if (may_be_named(schema, &schema->columns[i]) &&
            name_meaning(field->heading.label) == meaning && holds_counts(field) &&
            (is_factor || field_varies(field)))
            return field;
    }
    return NULL;
}

/* The first count that varies; else TIMINGS_OTHER, which is 0. */
static enum timings_column varying_count(const struct schema *schema) {
    for (enum timings_column count = TIMINGS_CORES; count <= TIMINGS_THREADS; count++)
        if (field_varies(schema->own[count]))
            return count;
    return field_varies(schema->own[TIMINGS_NODES]) ? TIMINGS_NODES : TIMINGS_OTHER;
}

static bool is_product(const struct sheet *sheet, const struct field *total,
                       const struct field *first, const struct field *second) {
    for (guint row = 0; total && first && second && row < sheet->rows; row++)
        if (field_number(total, row) != fields_product(first, second, row))
            return false;
    return total && first && second;
}

static void name_gpus(struct schema *schema) {
    guint place = 0;
    schema->gpus = find_count(schema, MEANS_GPUS);
    if (!g_ptr_array_find(schema->sheet->fields, schema->gpus, &place) ||
        sheet_field(schema->sheet, KEY_NAME(gpus)))
        return;
    schema->columns[place].name = KEY_NAME(gpus);
    schema->columns[place].alias = schema->gpus->heading.name;
    sheet_note(schema->sheet, "read \"%s\" as gpus.", schema->gpus->heading.text);
}

static void name_processors(struct schema *schema) {
    const struct sheet *sheet = schema->sheet;
    const struct field *const *own = schema->own;
    const struct schema_column *end = schema->columns + schema->count;
    const struct field *cores = own[TIMINGS_CORES], *total = find_count(schema, MEANS_CORES);
    const struct field *threads =
        own[TIMINGS_THREADS] ? own[TIMINGS_THREADS] : find_count(schema, MEANS_THREADS);
    /* If another column has the total, its "cores" are processes. */
    if (is_product(sheet, total, cores, threads) && field_is_free(sheet, cores))
        give_name(schema, cores, TIMINGS_RANKS);
    /* Beside cores alone, it is not known whether the threads are among them or in each. */
    if (!field_varies(own[TIMINGS_CORES]) || own[TIMINGS_RANKS] ||
        find_count(schema, MEANS_RANKS) || find_count(schema, MEANS_PROCESSES))
        give_name(schema, threads, TIMINGS_THREADS);
    give_name(schema, find_count(schema, MEANS_NODES), TIMINGS_NODES);
    /* Likewise, its "ranks" are then those of one node. */
    const struct field *ranks = find_count(schema, MEANS_RANKS);
    for (const struct schema_column *each = schema->columns; each < end; each++)
        if (field_varies(own[TIMINGS_NODES]) && may_be_named(schema, each) &&
            is_product(sheet, each->field, own[TIMINGS_NODES], ranks))
            ranks = each->field;
    give_name(schema, ranks, TIMINGS_RANKS);
    give_name(schema, find_count(schema, MEANS_PROCESSES),
              threads || cores || total ? TIMINGS_RANKS : TIMINGS_CORES);
    if (!field_varies(own[TIMINGS_RANKS]) && !field_varies(own[TIMINGS_THREADS]))
        give_name(schema, total, TIMINGS_CORES);
    /* A column that tells the serial program from the others names the variant. */
    enum role role = ROLE_PROBLEM;
    for (const struct schema_column *each = schema->columns; each < end; each++)
        if (may_be_named(schema, each) && !name_role(each->name, &role) &&
            serial_value(each->field))
            give_name(schema, each->field, TIMINGS_VARIANT);
    const char *serial = serial_value(own[TIMINGS_VARIANT]);
    if (serial && !own[TIMINGS_CORES] && !own[TIMINGS_RANKS] && !threads && !own[TIMINGS_NODES])
        schema->baseline = g_strconcat("variant = ", serial, NULL);
    const struct field *perhaps = find_count(schema, MEANS_PERHAPS_PROCESSORS);
    if (!perhaps || field_varies(own[TIMINGS_CORES]) || field_varies(own[TIMINGS_RANKS]))
        return;
    const char *text = perhaps->heading.text;
    sheet_note(sheet, "if %s counts processors, you get speed-ups with --column %s=%s", text,
               threads ? "ranks" : "cores", strchr(text, ' ') ? perhaps->heading.name : text);
}

/* ---- Which rows failed ---- */

/* A column such as exit_code that tells of a failure is no key, but a note. */
static void find_failures(struct schema *schema, struct schema_column *column) {
    const struct sheet *sheet = schema->sheet;
    const char *pattern = name_failure_pattern(column->name);
    if (!pattern || !field_is_free(sheet, column->field))
        return;
    guint count = 0;
    for (guint row = 0; row < sheet->rows; row++)
        if (has_match(pattern, field_text(column->field, row))) {
            schema->statuses[row] = STATUS_FAILED;
            count++;
        }
    if (!count)
        return;
    column->use = USE_NOTE;
    sheet_note(sheet, "took %u row%s as failed, because of \"%s\".", count, text_plural(count),
               column->field->heading.text);
}

/* ---- Keys and measurements, by their names ---- */

static bool add_by_usual_name(struct schema *schema, struct schema_column *column) {
    const struct field *field = column->field;
    const enum meaning meaning = field->heading.meaning;
    if (field->numeric && strlen(column->name) > 1 &&
        name_meaning(field->heading.label) == MEANS_SIZE) {
        schema_add_key(schema, column, ROLE_PROBLEM);
        column->may_be_method = true;
    } else if (g_str_equal(column->name, "bytes") &&
               sheet_field(schema->sheet, "ceiling_bandwidth")) {
        schema_add_metric(column, false); /* the traffic that a driver states */
    } else if ((field->numeric && meaning == MEANS_COUNTER) || meaning == MEANS_REMARK) {
        column->use = USE_NONE;
    }
    return column->use != USE_UNKNOWN;
}

/* ---- Keys and measurements, by their values ---- */

/* The most digits from the first to the last that is not 0, among its fractions. */
static size_t fraction_digits(const struct field *field) {
    size_t most = 0;
    for (guint code = 0; field->numeric && code < field->texts->len; code++) {
        const char *text = field->texts->pdata[code], *first = text + strspn(text, "-0.");
        if (strchr(text, '.'))
            most = MAX(most, strcspn(first, "e") - (strchr(first, '.') != NULL));
    }
    return most;
}

static bool counts_rows(const struct field *field, guint rows) {
    return field->numeric && field->texts->len == rows &&
           fabs(field_number(field, rows - 1) - field_number(field, 0)) == rows - 1;
}

/* A setting's values come again under other settings, or with several samples each. Those of a
 * measurement leave nearly every sample on its own. `finer` has the points that it would make. */
static bool looks_measured(const struct schema *schema, const struct field *field,
                           struct row_classes finer, bool is_late) {
    guint rows = schema->sheet->rows, samples = rows;
    if (schema->points.count == 1 || field->heading.meaning == MEANS_SIZE)
        return false;
    if (schema->own[TIMINGS_ROUND]) {
        const struct row_classes launches =
            schema_divide(schema, finer, schema->own[TIMINGS_ROUND]);
        samples = launches.count;
        g_free(launches.of_row);
    }
    const bool hardly_repeats = 3 * (size_t)finer.count > 2 * (size_t)samples &&
                                2 * (size_t)field->texts->len > finer.count;
    if (!field->numeric) /* times of day, job ids */
        return hardly_repeats && g_ascii_isdigit(*field_text(field, 0)) &&
               strpbrk(field_text(field, 0), ":/-");
    const size_t digits = fraction_digits(field);
    return (hardly_repeats && (is_late || digits > 2 || counts_rows(field, rows))) ||
           (is_late && digits > 4);
}

/* Some names show a measurement even where its values do not, as in a file of one row. */
static bool is_result(const struct sheet *sheet, const struct field *field, bool is_late) {
    const struct heading *heading = &field->heading;
    if (!g_ascii_isdigit(*field_text(field, 0)))
        return false;
    if (name_meaning(heading->label) == MEANS_STATISTIC)
        return is_late || name_meaning(sheet->measure->heading.label) == MEANS_STATISTIC;
    return !field_varies(field) && (heading->is_rate || heading->claim == CLAIM_PART_TIME);
}

/* `is_late` says that it stands after the measure, or that its heading names a time or a rate. */
static void add_by_values(struct schema *schema, struct schema_column *column, bool is_late) {
    const struct field *field = column->field;
    column->may_be_method = true;
    if (!field->is_setting && is_result(schema->sheet, field, is_late)) {
        schema_add_metric(column, field->numeric);
    } else if (!field_varies(field)) {
        schema_add_key(schema, column, field->numeric ? ROLE_PROBLEM : ROLE_METHOD);
    } else {
        const struct row_classes finer = schema_divide(schema, schema->points, field);
        const bool splits = finer.count > schema->points.count;
        if (!field->is_setting &&
            (splits ? looks_measured(schema, field, finer, is_late)
                    : field->numeric && (is_late || fraction_digits(field) > 2)))
            schema_add_metric(column, field->numeric && !counts_rows(field, schema->sheet->rows));
        else /* one that splits no point only describes the other keys */
            schema_add_key(schema, column, splits ? ROLE_PROBLEM : ROLE_METHOD);
        g_free(finer.of_row);
    }
}

/* The likeliest keys come first. */
static int by_plainness(const void *left, const void *right) {
    const struct field *a = (*(const struct schema_column *const *)left)->field;
    const struct field *b = (*(const struct schema_column *const *)right)->field;
    const int fractions = (fraction_digits(a) > 2) - (fraction_digits(b) > 2);
    return fractions ? fractions
                     : (a->texts->len > b->texts->len) - (a->texts->len < b->texts->len);
}

static void find_uses(struct schema *schema) {
    g_autoptr(GPtrArray) unknown = g_ptr_array_new();
    guint measure = 0;
    g_ptr_array_find(schema->sheet->fields, schema->sheet->measure, &measure);
    for (guint i = 0; i < schema->count; i++) {
        struct schema_column *column = &schema->columns[i];
        find_failures(schema, column);
        if (column->use == USE_UNKNOWN && !schema_add_named(schema, column) &&
            !add_by_usual_name(schema, column))
            g_ptr_array_add(unknown, column);
    }
    g_ptr_array_sort(unknown, by_plainness);
    for (guint i = 0; i < unknown->len; i++) {
        struct schema_column *column = unknown->pdata[i];
        const bool follows_measure = measure > 0 && column > &schema->columns[measure];
        add_by_values(schema, column, follows_measure || column->field->heading.claim > CLAIM_NONE);
    }
}

/* Case may matter, as in -O2 and -o2, so values that look alike stay apart, but not silently. */
static void note_lookalikes(const struct sheet *sheet, const struct schema_column *column) {
    const struct field *field = column->field;
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint code = 0; code < field->texts->len && !field->numeric; code++) {
        char *text = field->texts->pdata[code];
        g_autofree char *plain = g_utf8_normalize(text, -1, G_NORMALIZE_NFKC);
        g_autofree char *outline = g_strstrip(g_strdelimit(g_utf8_casefold(plain, -1), "._", ' '));
        const char *other = g_hash_table_lookup(seen, outline);
        if (other) {
            text_note(sheet->notes,
                      "%s:%u: %s \"%s\" looks like \"%s\", but counts as another value.",
                      sheet->path, field_first_line(sheet, field, code), column->name, text, other);
            return;
        }
        g_hash_table_insert(seen, g_steal_pointer(&outline), text);
    }
}

/* ---- Whether the problem grows with the processors ---- */

/* NaN if no column counts them. */
static double processors_at(const struct schema *schema, guint row) {
    const struct field *const *own = schema->own;
    if (schema->gpus)
        return field_number(schema->gpus, row);
    if (own[TIMINGS_RANKS] && own[TIMINGS_THREADS] && !field_varies(own[TIMINGS_CORES]))
        return fields_product(own[TIMINGS_RANKS], own[TIMINGS_THREADS], row);
    return varying_count(schema) ? field_number(own[varying_count(schema)], row) : NAN;
}

/* Whether all rows give a processor the same share of a line, square or cube, but for rounding. */
static bool grows_in_step(const struct schema *schema, const struct field *sizes) {
    for (int dimensions = 1; dimensions <= 3 && field_varies(sizes); dimensions++) {
        bool is_even = true, counts_vary = false;
        for (guint row = 1; is_even && row < schema->sheet->rows; row++) {
            const double more = processors_at(schema, row) / processors_at(schema, 0);
            const double larger =
                pow(field_number(sizes, row) / field_number(sizes, 0), dimensions);
            is_even = fabs((larger / more) - 1) < 0.05;
            counts_vary |= more != 1;
        }
        if (is_even && counts_vary)
            return true;
    }
    return false;
}

static struct schema_column *find_growing(const struct schema *schema, bool must_be_size) {
    for (guint i = 0; i < schema->count; i++) {
        struct schema_column *column = &schema->columns[i];
        const enum meaning meaning = column->field->heading.meaning;
        const bool may_be_size =
            !must_be_size && column->may_be_method && !means_processors(meaning);
        if (column->use == USE_KEY && (meaning == MEANS_SIZE || may_be_size) &&
            grows_in_step(schema, column->field))
            return column;
    }
    return NULL;
}

static void find_scaling(struct schema *schema) {
    const struct sheet *sheet = schema->sheet;
    if (schema->is_strong || (!schema->is_weak && schema->own[TIMINGS_SCALING]))
        return;
    struct schema_column *sizes = find_growing(schema, true);
    struct schema_column *growing = sizes ? sizes : find_growing(schema, false);
    const char *counts = schema->gpus ? KEY_NAME(gpus) : timings_column_name(varying_count(schema));
    if (sizes && !schema->is_weak)
        sheet_note(sheet, "%s grows in step with %s, so this is weak scaling. If not, add --strong",
                   sizes->name, counts);
    else if (growing && !schema->is_weak)
        sheet_note(sheet,
                   "%s grows in step with %s. If it is the problem's size, add --column size=%s",
                   growing->name, counts, growing->name);
    schema->is_weak |=
        sizes || (sheet->is_per_thread && field_varies(schema->own[TIMINGS_THREADS]));
    if (!schema->is_weak)
        schema->weakness = growing ? WEAKNESS_SUSPECTED : WEAKNESS_UNKNOWN;
    else if (growing)
        growing->grows = true;
}

/* ---- All of it ---- */

void guess_schema(struct schema *schema) {
    g_autoptr(GPtrArray) columns = g_ptr_array_new();
    schema->hides_growth = true;
    name_gpus(schema);
    name_processors(schema);
    find_uses(schema);
    for (guint i = 0; i < schema->count; i++) {
        struct schema_column *column = &schema->columns[i];
        g_ptr_array_add(columns, column);
        if (column->use == USE_KEY)
            note_lookalikes(schema->sheet, column);
        /* Without checksums to go by, a key's name may say that it is a method. */
        if (column->may_be_method && field_varies(column->field) &&
            column->field->heading.meaning == MEANS_METHOD && !schema->own[TIMINGS_CHECKSUM])
            column->role = ROLE_METHOD;
    }
    g_autofree char *uses = schema_explain(schema, columns);
    sheet_note(schema->sheet, "points differ in %s. Each %s is a sample.", uses,
               schema->own[TIMINGS_ROUND] ? "round's median" : "row");
    find_scaling(schema);
}
