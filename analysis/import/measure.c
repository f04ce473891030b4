/* Finds the column by which a file's points are judged, or asks for it. */
#include "analysis/import/measure.h"

#include "analysis/import/numerals.h"
#include "common/error.h"
#include "common/number.h"
#include "common/text.h"

#include <math.h>

/* A cell such as "250 ms" is a time whatever its heading. "64m" may be a size. */
static enum claim claim_at(const GArray *headings, guint place, const GPtrArray *cells) {
    const struct heading *heading = &g_array_index(headings, struct heading, place);
    const char *cell = cells && place < cells->len ? cells->pdata[place] : "";
    const bool is_plain = heading->claim == CLAIM_NONE || heading->claim == CLAIM_AVERAGE;
    if (is_plain && !heading->is_given && g_str_has_suffix(cell, "s") && numeral_time(cell) >= 0)
        return CLAIM_SOME_TIME;
    /* hyperfine's CSV */
    if (place == 3 && g_str_equal(heading->name, "median") &&
        g_str_equal(g_array_index(headings, struct heading, 0).name, "command"))
        return CLAIM_MEDIAN_TIME;
    return heading->claim;
}

GArray *measure_choose(const GArray *headings, const GPtrArray *cells) {
    GArray *places = g_array_new(false, false, sizeof(guint));
    enum claim best = CLAIM_METRIC;
    bool has_rival = false, are_named = false, are_given = true;
    for (guint i = 0; i < headings->len; i++) {
        const enum claim claim = claim_at(headings, i, cells);
        has_rival |= claim == CLAIM_AVERAGE || claim == CLAIM_PART_TIME;
        if (claim > best)
            g_array_set_size(places, 0);
        best = MAX(best, claim);
        if (claim == best)
            g_array_append_val(places, i);
    }
    for (guint i = 0; i < places->len; i++) {
        const struct heading *heading =
            &g_array_index(headings, struct heading, g_array_index(places, guint, i));
        are_named |= heading->names_time || strstr(heading->name, METRIC_TIME);
        are_given &= heading->is_given;
    }
    /* "list (s)" and "heap (s)" are things to compare; "io_time" and "cpu_time" may be anything. */
    const bool is_wide = are_given || (best == CLAIM_SOME_TIME && !are_named);
    if (best == CLAIM_AVERAGE || best == CLAIM_PART_TIME || (best == CLAIM_SOME_TIME && has_rival))
        return g_array_set_size(places, 0);
    if (places->len > 1 && !is_wide)
        g_array_set_size(places, best <= CLAIM_RATE || best == CLAIM_SECONDS ? 1 : 0);
    return places;
}

void measure_take_best(struct sheet *sheet) {
    for (guint f = 0; f < sheet->fields->len; f++) {
        struct field *field = sheet->fields->pdata[f];
        if (field->heading.claim > (sheet->measure ? sheet->measure->heading.claim : CLAIM_NONE))
            sheet->measure = field;
    }
}

/* Other columns of that name may be about something else, such as the units of a neural net. */
struct field *measure_units(const struct sheet *sheet) {
    for (guint f = 0; f < sheet->fields->len && !sheet->is_native; f++) {
        struct field *field = sheet->fields->pdata[f];
        if (name_meaning(field->name) != MEANS_UNIT || !field_is_free(sheet, field))
            continue;
        g_autofree char *first = trimmed(field_text(field, 0));
        if (number_unit_seconds(first) > 0 ||
            ((!sheet->measure || !*sheet->measure->heading.unit) &&
             (name_is_rate(first) || field->heading.names_time)))
            return field;
    }
    return NULL;
}

/* What a column's cells show. Words, such as the X for a missing result, count for nothing. */
struct impression {
    double sum;
    bool has_numbers, has_fractions, has_others, starts_at_one;
};

static struct impression impression_of(const struct field *field) {
    struct impression seen = {0};
    for (guint code = 0; code < field->texts->len; code++) {
        const char *text = field->texts->pdata[code];
        const double value = numeral_value(text);
        seen.has_numbers |= !isnan(value);
        seen.has_fractions |= !isnan(value) && strpbrk(text, ".,:");
        seen.has_others |= isnan(value) && strpbrk(text, "0123456789");
        seen.starts_at_one |= code == 0 && value == 1;
        seen.sum += isnan(value) ? 0 : value;
    }
    return seen;
}

/* The median or the longest of those that claim to be times; else all unknown columns of fractions,
 * or the last one of numbers. */
static GPtrArray *likely_measures(const struct sheet *sheet) {
    GPtrArray *likely = g_ptr_array_new();
    struct field *claimant = NULL, *last = NULL;
    double most = -1;
    for (guint f = 0; f < sheet->fields->len; f++) {
        struct field *field = sheet->fields->pdata[f];
        const struct impression seen = impression_of(field);
        const enum meaning meaning = name_meaning(field->heading.label);
        if (!seen.has_numbers || seen.has_others || field->heading.is_given ||
            (meaning != MEANS_NOTHING && field->heading.claim < CLAIM_AVERAGE))
            continue;
        const double weight = g_str_equal(field->name, "median") ? INFINITY : seen.sum;
        if (field->heading.claim >= CLAIM_AVERAGE && weight > most) {
            claimant = field;
            most = weight;
        }
        if (seen.has_fractions)
            g_ptr_array_add(likely, field);
        last = field;
    }
    if (claimant)
        g_ptr_array_set_size(likely, 0);
    if (likely->len == 0 && last)
        g_ptr_array_add(likely, claimant ? claimant : last);
    return likely;
}

bool measure_ask(const struct sheet *sheet, size_t line, GError **error) {
    g_autoptr(GPtrArray) likely = likely_measures(sheet), headings = g_ptr_array_new();
    g_autoptr(GString) flags = g_string_new(NULL);
    const char *kind = name_is_rate(field_text(measure_units(sheet), 0)) ? "rate" : METRIC_TIME;
    for (guint f = 0; f < sheet->fields->len; f++) {
        struct field *field = sheet->fields->pdata[f];
        const struct impression seen = impression_of(field);
        g_ptr_array_add(headings, field->heading.text);
        if (g_ptr_array_find(likely, field, NULL))
            g_string_append(flags, sheet_flag(sheet, kind, field));
        else if (f == 0 && g_str_equal(field->name, "1") && seen.starts_at_one && likely->len &&
                 !seen.has_fractions)
            g_string_append(flags, sheet_flag(sheet, "cores", field)); /* it has no header */
    }
    g_autofree char *list = text_list(headings, 12), *shown = text_shortened(list, 200);
    for (char **mapping = sheet->options->columns; mapping && *mapping; mapping++)
        if (g_ascii_strncasecmp(*mapping, "seconds=", strlen("seconds=")) == 0)
            return bad_input(error, "%s:%zu: --column %s: there is no such column among %s",
                             sheet->path, line, *mapping, shown);
    return bad_input(error,
                     "%s:%zu: which of the columns %s hold the times? Name one, or several to "
                     "compare them; in place of seconds you can write ms, us, ns or rate, and "
                     "another cost is named with --metric. If this "
                     "guess is right, add%s",
                     sheet->path, line, shown, likely->len ? flags->str : " --column seconds=NAME");
}

bool measure_is_aggregate(const char *name) {
    static const char *const endings[] = {"_mean", "_median", "_stddev", "_cv",
                                          "_BigO", "_RMS",    NULL};
    const char *ending = strrchr(name, '_');
    return ending && g_strv_contains(endings, ending);
}

bool measure_tell_aggregates(const struct sheet *sheet, size_t count, GError **error) {
    if (count && !sheet->rows)
        return bad_input(error,
                         "%s: it holds no timings, only %zu aggregate%s such as a mean or a "
                         "standard deviation; run the benchmark so that it prints each repetition",
                         sheet->path, count, text_plural(count));
    if (count)
        sheet_note(sheet, "passed over %zu row%s with an aggregate, such as a mean, of other rows.",
                   count, text_plural(count));
    return true;
}
