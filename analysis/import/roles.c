/* Tells a file's keys from its measurements. Shoal's own names have their own roles; any other
 * column is a key if it splits the rows as a setting would. */
#include "analysis/import/roles.h"

#include "common/error.h"
#include "common/text.h"

#include <math.h>

/* Rows in classes, which are numbered in the order in which they first appear. */
struct partition {
    guint *classes;
    guint count;
};

static struct partition refined(struct partition partition, const struct field *field, guint rows) {
    struct partition finer = {g_new0(guint, rows), 0};
    g_autofree gint64 *pairs = g_new(gint64, rows);
    g_autoptr(GHashTable) known = g_hash_table_new(g_int64_hash, g_int64_equal);
    gint64 codes = field->texts->len, previous = -1;
    for (guint row = 0; row < rows; row++) {
        gint64 pair = partition.classes[row] * codes + field_code(field, row);
        guint number = row > 0 && pair == previous
                           ? finer.classes[row - 1] + 1
                           : GPOINTER_TO_UINT(g_hash_table_lookup(known, &pair));
        if (!number) {
            pairs[finer.count] = pair;
            g_hash_table_insert(known, &pairs[finer.count], GUINT_TO_POINTER(finer.count + 1));
            number = ++finer.count;
        }
        finer.classes[row] = number - 1;
        previous = pair;
    }
    return finer;
}

static void refine(struct partition *partition, const struct field *field, guint rows) {
    if (field->texts->len < 2)
        return;
    struct partition finer = refined(*partition, field, rows);
    g_free(partition->classes);
    *partition = finer;
}

static bool check_names(const struct sheet *sheet, char **names, const char *flag, GError **error) {
    for (; names && *names; names++) {
        const char *equals = g_str_equal(flag, "column") ? strchr(*names, '=') : NULL;
        /* The columns of a wide table are no fields, but the values of one. */
        bool found = equals && sheet->is_wide;
        for (guint f = 0; f < sheet->fields->len; f++)
            found |= heading_is_among(&((const struct field *)sheet->fields->pdata[f])->heading,
                                      (char *[]){equals ? (char *)equals + 1 : *names, NULL});
        if (!found)
            return bad_input(error, "%s: --%s %s: there is no such column", sheet->path, flag,
                             *names);
    }
    return true;
}

/* Whether it numbers or annotates the rows, by its name. */
static bool is_remark(const struct field *field) {
    const enum meaning meaning = heading_meaning(field->name);
    return (field->numeric && meaning == MEANS_COUNTER) || meaning == MEANS_REMARK;
}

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

/* The line of its first empty cell, or 0. */
static guint first_gap(const struct field *field) {
    for (guint code = 0; code < field->texts->len; code++)
        if (!*(const char *)field->texts->pdata[code])
            return g_array_index(field->lines, guint, code);
    return 0;
}

struct judgement {
    const struct sheet *sheet;
    struct partition points;
    const struct field *round;
};

/* A setting's values come again under other settings, or with several samples each. Those of a
 * measurement leave nearly every sample on its own. */
static bool looks_measured(const struct judgement *judgement, const struct field *field,
                           struct partition finer, bool is_late) {
    guint rows = judgement->sheet->rows, samples = rows;
    if (judgement->round) {
        struct partition launches = refined(finer, judgement->round, rows);
        samples = launches.count;
        g_free(launches.classes);
    }
    bool lonely = 3 * (size_t)finer.count > 2 * (size_t)samples;
    bool fresh = 2 * (size_t)field->texts->len > finer.count;
    if (judgement->sheet->is_native && field->after_measured) /* only some launches have it */
        return first_gap(field) > 0;
    if (judgement->points.count == 1 && !judgement->sheet->is_native)
        return false;
    if (!field->numeric) /* times of day, job ids */
        return lonely && fresh && g_ascii_isdigit(*field_text(field, 0)) &&
               strpbrk(field_text(field, 0), ":/-");
    size_t digits = fraction_digits(field);
    if (judgement->sheet->is_native)
        return digits > 6;
    return (lonely && fresh && (is_late || digits > 2 || counts_rows(field, rows))) ||
           (is_late && digits > 4);
}

/* `is_late` says that it stands after the measure, or that its heading names a time or a rate. */
static void judge(struct judgement *judgement, struct field *field, bool is_late) {
    const struct sheet *sheet = judgement->sheet;
    bool native = sheet->is_native;
    field->role = ROLE_PROBLEM;
    field->guessed = true;
    bool is_added = native && field->after_measured; /* a text that a user may have added */
    if (field->texts->len < 2) {
        field->role = is_added                   ? ROLE_METRIC
                      : field->numeric || native ? ROLE_PROBLEM
                                                 : ROLE_METHOD;
        return;
    }
    struct partition finer = refined(judgement->points, field, sheet->rows);
    bool splits = finer.count > judgement->points.count;
    if (splits
            ? looks_measured(judgement, field, finer, is_late)
            : is_added || (!native && field->numeric && (is_late || fraction_digits(field) > 2))) {
        field->role = ROLE_METRIC;
        field->charted = field->numeric && !native && !counts_rows(field, sheet->rows);
        g_free(finer.classes);
        return;
    }
    if (!splits && !native) /* it only describes the other keys */
        field->role = ROLE_METHOD;
    g_free(judgement->points.classes);
    judgement->points = finer;
}

/* By the file's own word. A key's role may differ between experiments; any one will do here. */
static bool settle_declared(struct field *field, const struct results *results,
                            const struct record *notes) {
    field->role = ROLE_MEASURING;
    if (g_str_equal(field->name, TIMINGS_POINT))
        field->role = ROLE_METHOD;
    if (g_str_has_prefix(field->name, TIMINGS_OWN) ||
        g_str_has_prefix(field->name, TIMINGS_COORDINATE))
        return true;
    bool is_metric = false;
    for (guint i = 0; i < results->experiments->len; i++) {
        const struct column *column =
            experiment_column(results->experiments->pdata[i], field->name);
        if (column && role_identifies(column->role)) {
            field->role = column->role;
            return true;
        }
        is_metric |= experiment_metric(results->experiments->pdata[i], field->name) != NULL;
    }
    field->is_note = record_get(notes, field->name);
    field->role = ROLE_METRIC;
    return !timings_is_fixed_column(field->name) && (is_metric || field->is_note);
}

/* Whether it is measured, although its name could be a key's. In Shoal's own files all keys come
 * first; and Google Benchmark chooses how many iterations it runs. */
static bool is_measured(const struct sheet *sheet, const struct field *field) {
    return (sheet->is_native && field->after_measured && (field->numeric || is_remark(field))) ||
           (g_str_equal(field->name, "bytes") && sheet_field(sheet, "ceiling_bandwidth")) ||
           (g_str_equal(field->name, "iterations") &&
            g_str_equal(sheet->measure->heading.text, "real_time"));
}

/* By its name or the user's word. */
static bool settle(const struct sheet *sheet, struct field *field) {
    const struct heading *heading = &field->heading;
    const bool is_size = !sheet->is_native && field->numeric && strlen(field->name) > 1 &&
                         heading_meaning(heading->label) == MEANS_SIZE;
    field->is_note = g_str_equal(field->name, "timer_resolution");
    if (field == sheet->measure || (heading->is_metric && !heading->is_given) ||
        heading_is_among(heading, sheet->options->metrics)) {
        field->role = ROLE_METRIC;
        field->charted = !heading->is_metric || heading->claim > CLAIM_METRIC || sheet->has_gaps;
    } else if (heading_role(field->name, &field->role)) {
        field->charted = g_str_has_prefix(field->name, "counter.");
        field->guessed = false;
    } else if (g_str_equal(field->name, "experiment")) {
        field->role = ROLE_METHOD;
    } else if (timings_is_fixed_column(field->name)) {
        field->role = ROLE_MEASURING;
    } else if (field->guessed || is_size || heading_is_among(heading, sheet->options->keys) ||
               g_str_has_prefix(field->name, "param.")) {
        field->role = ROLE_PROBLEM;
        field->guessed = true;
    } else if (is_measured(sheet, field) || is_remark(field)) {
        field->role = is_measured(sheet, field) ? ROLE_METRIC : ROLE_MEASURING;
    } else {
        return false;
    }
    return true;
}

/* The likeliest keys are judged first. */
static int by_plainness(const void *left, const void *right) {
    const struct field *const *a = left, *const *b = right;
    if ((*a)->after_measured != (*b)->after_measured)
        return (*a)->after_measured - (*b)->after_measured;
    int fractions = (fraction_digits(*a) > 2) - (fraction_digits(*b) > 2);
    return fractions
               ? fractions
               : ((*a)->texts->len > (*b)->texts->len) - ((*a)->texts->len < (*b)->texts->len);
}

/* Case may matter, as in -O2 and -o2, so values that look alike stay apart, but not silently. */
static void note_lookalikes(const struct sheet *sheet, const struct field *field) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint code = 0; code < field->texts->len && !field->numeric; code++) {
        char *text = field->texts->pdata[code];
        g_autofree char *plain = g_utf8_normalize(text, -1, G_NORMALIZE_NFKC);
        g_autofree char *outline = g_strstrip(g_strdelimit(g_utf8_casefold(plain, -1), "._", ' '));
        const char *other = g_hash_table_lookup(seen, outline);
        if (other) {
            text_note(
                sheet->notes, "%s:%u: %s \"%s\" looks like \"%s\", but counts as another value.",
                sheet->path, g_array_index(field->lines, guint, code), field->name, text, other);
            return;
        }
        g_hash_table_insert(seen, g_steal_pointer(&outline), text);
    }
}

static void add_clause(GString *sentence, const char *start, const GPtrArray *names) {
    g_autofree char *list = text_list(names, 20);
    if (names->len)
        g_string_append_printf(sentence, "%s%s", start, list);
}

static void explain(const struct sheet *sheet, const GPtrArray *fields) {
    g_autoptr(GPtrArray) keys = g_ptr_array_new(), metrics = g_ptr_array_new();
    g_autoptr(GPtrArray) remarks = g_ptr_array_new(), constants = g_ptr_array_new();
    for (guint f = 0; f < fields->len; f++) {
        const struct field *field = fields->pdata[f];
        const bool is_key = role_identifies(field->role), varies = field->texts->len > 1;
        if (field == sheet->measure || (!varies && !*field_text(field, 0)))
            continue;
        if (field->role == ROLE_METRIC)
            g_ptr_array_add(metrics, (char *)field_metric(field));
        else if (is_key || !timings_is_fixed_column(field->name))
            g_ptr_array_add(!is_key ? remarks : varies ? keys : constants, (char *)field->name);
        if (is_key && first_gap(field))
            sheet_note(sheet, "%s is empty in line %u, which counts as a value of its own.",
                       field->name, first_gap(field));
    }
    g_autoptr(GString) sentence = g_string_new(keys->len ? "" : "nothing");
    add_clause(sentence, "", keys);
    add_clause(sentence, "; the same throughout: ", constants);
    add_clause(sentence, "; taken as measured: ", metrics);
    add_clause(sentence, "; passed over: ", remarks);
    if (sheet->is_declared)
        sheet_note(sheet, "of the columns that it does not declare, points differ in %s.",
                   sentence->str);
    else
        sheet_note(sheet, "points differ in %s. Each %s is a sample.", sentence->str,
                   sheet_field(sheet, "round") ? "round's median" : "row");
}

guint *sheet_assign_roles(struct sheet *sheet, const struct results *declared,
                          const struct record *notes, guint *points, GError **error) {
    const struct import_options *options = sheet->options;
    if (!check_names(sheet, options->columns, "column", error) ||
        !check_names(sheet, options->keys, "key", error) ||
        !check_names(sheet, options->metrics, "metric", error))
        return NULL;
    struct judgement judgement = {
        sheet, {g_new0(guint, sheet->rows), 1}, sheet_field(sheet, "round")};
    g_autoptr(GPtrArray) unknown = g_ptr_array_new();
    for (guint f = 0; f < sheet->fields->len; f++) {
        struct field *field = sheet->fields->pdata[f];
        field->is_declared = sheet->is_declared && settle_declared(field, declared, notes);
        if (!field->is_declared && !settle(sheet, field))
            g_ptr_array_add(unknown, field);
        else if (role_identifies(field->role))
            refine(&judgement.points, field, sheet->rows);
    }

    guint measure_place = 0, place = 0;
    g_ptr_array_find(sheet->fields, sheet->measure, &measure_place);
    g_ptr_array_sort(unknown, by_plainness);
    for (guint i = 0; i < unknown->len; i++) {
        struct field *field = unknown->pdata[i];
        g_ptr_array_find(sheet->fields, field, &place);
        judge(&judgement, field,
              (place > measure_place && measure_place > 0) || field->heading.claim > CLAIM_NONE);
    }
    for (guint f = 0; f < sheet->fields->len; f++)
        if (role_identifies(((struct field *)sheet->fields->pdata[f])->role))
            note_lookalikes(sheet, sheet->fields->pdata[f]);
    if (!sheet->is_native || (sheet->is_declared && unknown->len))
        explain(sheet, sheet->is_declared ? unknown : sheet->fields);
    *points = judgement.points.count;
    return judgement.points.classes;
}
