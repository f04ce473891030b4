/* Tells a CSV file's keys from its measurements. Shoal's own names have their own roles; any other
 * column is a key if it splits the rows as a setting would. */
#include "analysis/import/headings.h"
#include "analysis/import/sheet.h"
#include "common/error.h"
#include "common/results/timings.h"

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

static bool is_named(char **names, const struct field *field) {
    for (; names && *names; names++)
        if (heading_is(field->heading, *names) || heading_is(field->name, *names))
            return true;
    return false;
}

static bool check_names(const struct sheet *sheet, char **names, const char *flag, GError **error) {
    for (; names && *names; names++) {
        const char *equals = g_str_equal(flag, "column") ? strchr(*names, '=') : NULL;
        bool found = false;
        for (guint f = 0; f < sheet->fields->len; f++)
            found |= is_named((char *[]){equals ? (char *)equals + 1 : *names, NULL},
                              sheet->fields->pdata[f]);
        if (!found)
            return bad_input(error, "%s: --%s %s: there is no such column", sheet->path, flag,
                             *names);
    }
    return true;
}

/* Whether it numbers or annotates the rows, by its name. */
static bool is_remark(const struct field *field) {
    static const char *const counters[] = {"run",       "trial",     "repeat", "repetition",
                                           "replicate", "iteration", "sample", "attempt",
                                           "id",        "index",     "#",      NULL};
    static const char *const remarks[] = {"date", "timestamp", "started", "comment", "comments",
                                          "note", "notes",     "remark",  "remarks", NULL};
    return (field->numeric && g_strv_contains(counters, field->name)) ||
           g_strv_contains(remarks, field->name);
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
                           struct partition finer, bool after_seconds) {
    guint rows = judgement->sheet->rows, samples = rows;
    if (judgement->round) {
        struct partition launches = refined(finer, judgement->round, rows);
        samples = launches.count;
        g_free(launches.classes);
    }
    bool lonely = 3 * (size_t)finer.count > 2 * (size_t)samples;
    bool fresh = 2 * (size_t)field->texts->len > finer.count;
    if (judgement->sheet->native && field->after_fact) /* only some launches have it */
        return first_gap(field) > 0;
    if (judgement->points.count == 1 && !judgement->sheet->native)
        return false;
    if (!field->numeric) /* times of day, job ids */
        return lonely && fresh && g_ascii_isdigit(*field_text(field, 0)) &&
               strpbrk(field_text(field, 0), ":/-");
    size_t digits = fraction_digits(field);
    if (judgement->sheet->native)
        return digits > 6;
    return (lonely && fresh && (after_seconds || digits > 2 || counts_rows(field, rows))) ||
           (after_seconds && digits > 4);
}

static void judge(struct judgement *judgement, struct field *field, bool after_seconds) {
    const struct sheet *sheet = judgement->sheet;
    bool native = sheet->native;
    field->role = ROLE_PROBLEM;
    field->guessed = true;
    bool among_facts = native && field->after_fact; /* a text that a user may have added */
    if (field->texts->len < 2) {
        field->role = among_facts                ? ROLE_METRIC
                      : field->numeric || native ? ROLE_PROBLEM
                                                 : ROLE_METHOD;
        return;
    }
    struct partition finer = refined(judgement->points, field, sheet->rows);
    bool splits = finer.count > judgement->points.count;
    if (splits ? looks_measured(judgement, field, finer, after_seconds)
               : among_facts ||
                     (!native && field->numeric && (after_seconds || fraction_digits(field) > 2))) {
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

/* By its name or the user's word. In Shoal's own files all keys come before all facts. */
static bool settle(struct field *field, const struct import_options *options, bool is_fact) {
    if (is_named(options->metrics, field)) {
        field->role = ROLE_METRIC;
        field->charted = true;
    } else if (heading_role(field->name, &field->role)) {
        field->charted = g_str_has_prefix(field->name, "counter.");
    } else if (g_str_equal(field->name, "experiment")) {
        field->role = ROLE_METHOD;
    } else if (timings_is_fixed_column(field->name)) {
        field->role = ROLE_MEASURING;
    } else if (is_named(options->keys, field) || g_str_has_prefix(field->name, "param.")) {
        field->role = ROLE_PROBLEM;
        field->guessed = true;
    } else if (is_fact || is_remark(field)) {
        field->role = is_fact ? ROLE_METRIC : ROLE_MEASURING;
    } else {
        return false;
    }
    return true;
}

/* The likeliest keys are judged first. */
static int by_plainness(const void *left, const void *right) {
    const struct field *const *a = left, *const *b = right;
    if ((*a)->after_fact != (*b)->after_fact)
        return (*a)->after_fact - (*b)->after_fact;
    int fractions = (fraction_digits(*a) > 2) - (fraction_digits(*b) > 2);
    return fractions
               ? fractions
               : ((*a)->texts->len > (*b)->texts->len) - ((*a)->texts->len < (*b)->texts->len);
}

/* Case may matter, as in -O2 and -o2, so values that look alike stay apart, but not silently. */
static void note_lookalikes(const struct sheet *sheet, const struct field *field,
                            GPtrArray *notes) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint code = 0; code < field->texts->len && !field->numeric; code++) {
        char *text = field->texts->pdata[code];
        g_autofree char *plain = g_utf8_normalize(text, -1, G_NORMALIZE_NFKC);
        g_autofree char *outline = g_strstrip(g_strdelimit(g_utf8_casefold(plain, -1), "._", ' '));
        const char *other = g_hash_table_lookup(seen, outline);
        if (other) {
            text_note(notes, "%s:%u: %s \"%s\" looks like \"%s\", but counts as another value.",
                      sheet->path, g_array_index(field->lines, guint, code), field->name, text,
                      other);
            return;
        }
        g_hash_table_insert(seen, g_steal_pointer(&outline), text);
    }
}

static void explain(const struct sheet *sheet, GPtrArray *notes) {
    g_autoptr(GPtrArray) keys = g_ptr_array_new(), metrics = g_ptr_array_new();
    g_autoptr(GPtrArray) remarks = g_ptr_array_new();
    for (guint f = 0; f < sheet->fields->len; f++) {
        struct field *field = sheet->fields->pdata[f];
        if (field->texts->len < 2 || field == sheet->timing)
            continue;
        if (field->role == ROLE_METRIC)
            g_ptr_array_add(metrics, field->name);
        else if (role_identifies(field->role))
            g_ptr_array_add(keys, field->name);
        else if (!timings_is_fixed_column(field->name))
            g_ptr_array_add(remarks, field->name);
        if (role_identifies(field->role) && first_gap(field))
            text_note(notes, "%s: %s is empty in line %u, which counts as a value of its own.",
                      sheet->path, field->name, first_gap(field));
    }
    g_autofree char *key_list = text_list(keys, 20), *metric_list = text_list(metrics, 20);
    g_autofree char *remark_list = text_list(remarks, 20);
    text_note(notes, "%s: points differ in %s%s%s%s%s. Each %s is a sample.", sheet->path,
              keys->len ? key_list : "nothing", metrics->len ? "; taken as measured: " : "",
              metric_list, remarks->len ? "; passed over: " : "", remark_list,
              sheet_field(sheet, "round") ? "round's median" : "row");
}

guint *sheet_assign_roles(struct sheet *sheet, const struct import_options *options,
                          GPtrArray *notes, guint *points, GError **error) {
    if (!check_names(sheet, options->columns, "column", error) ||
        !check_names(sheet, options->keys, "key", error) ||
        !check_names(sheet, options->metrics, "metric", error))
        return NULL;
    struct judgement judgement = {
        sheet, {g_new0(guint, sheet->rows), 1}, sheet_field(sheet, "round")};
    g_autoptr(GPtrArray) unknown = g_ptr_array_new();
    bool native = sheet->native;
    for (guint f = 0; f < sheet->fields->len; f++) {
        struct field *field = sheet->fields->pdata[f];
        bool is_fact =
            (native && field->after_fact && (field->numeric || is_remark(field))) ||
            (g_str_equal(field->name, "bytes") && sheet_field(sheet, "ceiling_bandwidth"));
        if (!settle(field, options, is_fact))
            g_ptr_array_add(unknown, field);
        else if (role_identifies(field->role))
            refine(&judgement.points, field, sheet->rows);
    }

    guint seconds_place = 0, place = 0;
    g_ptr_array_find(sheet->fields, sheet->timing, &seconds_place);
    g_ptr_array_sort(unknown, by_plainness);
    for (guint i = 0; i < unknown->len; i++) {
        g_ptr_array_find(sheet->fields, unknown->pdata[i], &place);
        judge(&judgement, unknown->pdata[i], place > seconds_place && seconds_place > 0);
    }
    for (guint f = 0; f < sheet->fields->len; f++)
        if (role_identifies(((struct field *)sheet->fields->pdata[f])->role))
            note_lookalikes(sheet, sheet->fields->pdata[f], notes);
    if (!native)
        explain(sheet, notes);
    *points = judgement.points.count;
    return judgement.points.classes;
}
