/* Tells a file's keys from its measurements. Shoal's own names have their own roles; any other
 * column is a key if it splits the rows as a setting would. */
#include "analysis/import/roles.h"

#include "analysis/import/explain.h"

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

/* Whether it numbers or annotates the rows, by its name. */
static bool is_remark(const struct field *field) {
    const enum meaning meaning = name_meaning(field->name);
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
        return field_first_gap(field) > 0;
    if (!judgement->sheet->is_native &&
        (judgement->points.count == 1 || name_meaning(field->name) == MEANS_SIZE))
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

/* Some names show a measurement even where its values do not, as in a file of one row. */
static bool is_result(const struct sheet *sheet, const struct field *field, bool is_late) {
    const struct heading *heading = &field->heading;
    if (!g_ascii_isdigit(*field_text(field, 0)))
        return false;
    if (name_meaning(heading->label) == MEANS_STATISTIC)
        return is_late || name_meaning(sheet->measure->heading.label) == MEANS_STATISTIC;
    return field->texts->len < 2 && (heading->is_rate || heading->claim == CLAIM_PART_TIME);
}

/* `is_late` says that it stands after the measure, or that its heading names a time or a rate. */
static void judge(struct judgement *judgement, struct field *field, bool is_late) {
    const struct sheet *sheet = judgement->sheet;
    bool native = sheet->is_native;
    field->role = ROLE_PROBLEM;
    field->guessed = true;
    bool is_added = native && field->after_measured; /* a text that a user may have added */
    if (!native && is_result(sheet, field, is_late)) {
        field->role = ROLE_METRIC;
        field->charted = field->numeric;
        return;
    }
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
 * first; in Google Benchmark's they are in the name, and it chooses the iterations itself. */
static bool is_measured(const struct sheet *sheet, const struct field *field) {
    return (sheet->is_native && field->after_measured && (field->numeric || is_remark(field))) ||
           (g_str_equal(field->name, "bytes") && sheet_field(sheet, "ceiling_bandwidth")) ||
           (field->numeric && sheet_field(sheet, "iterations") &&
            g_str_equal(sheet->measure->heading.text, "real_time"));
}

/* By its name or the user's word. */
static bool settle(const struct sheet *sheet, struct field *field) {
    const struct heading *heading = &field->heading;
    const bool is_size = !sheet->is_native && field->numeric && strlen(field->name) > 1 &&
                         name_meaning(heading->label) == MEANS_SIZE;
    field->is_note |= g_str_equal(field->name, "timer_resolution");
    if (field->is_note) {
        field->role = ROLE_METRIC;
    } else if (field == sheet->measure || (heading->is_metric && !heading->is_given) ||
               heading_is_among(heading, sheet->options->metrics)) {
        field->role = ROLE_METRIC;
        field->charted = !heading->is_metric || heading->claim > CLAIM_METRIC || sheet->has_gaps;
    } else if (name_role(field->name, &field->role)) {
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

guint *sheet_assign_roles(struct sheet *sheet, const struct results *declared,
                          const struct record *notes, guint *points) {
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
            explain_lookalikes(sheet, sheet->fields->pdata[f]);
    if (!sheet->is_native || (sheet->is_declared && unknown->len))
        explain_roles(sheet, sheet->is_declared ? unknown : sheet->fields);
    *points = judgement.points.count;
    return judgement.points.classes;
}
