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
    bool has_average = false, are_named = false, are_given = true;
    for (guint i = 0; i < headings->len; i++) {
        const enum claim claim = claim_at(headings, i, cells);
        has_average |= claim == CLAIM_AVERAGE;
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
    if (best == CLAIM_AVERAGE || (best == CLAIM_SOME_TIME && has_average))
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

/* What a column's cells show. Words, such as the X for a missing result, count for nothing. */
struct impression {
    double sum;
    bool has_numbers, has_fractions, has_others, starts_at_one;
};

static struct impression impression_of(const struct field *field) {
    struct impression seen = {0};
    for (guint code = 0; code < field->texts->len; code++) {
        const char *text = field->texts->pdata[code];
        struct numeral numeral;
        const char *rest = numeral_read(text, strchr(text, '.') ? '.' : ',', &numeral);
        const double value =
            rest && !*rest ? g_ascii_strtod(numeral.text, NULL) : numeral_time(text);
        seen.has_numbers |= !isnan(value);
        seen.has_fractions |= !isnan(value) && strpbrk(text, ".,:");
        seen.has_others |= isnan(value) && strpbrk(text, "0123456789");
        seen.starts_at_one |= code == 0 && value == 1;
        seen.sum += isnan(value) ? 0 : value;
    }
    return seen;
}

static void add_flag(GString *flags, const char *name, const struct field *field) {
    const char *text = field->heading.text;
    g_autofree char *quoted = g_shell_quote(text);
    const bool is_plain = !text[strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_./-")];
    g_string_append_printf(flags, " --column %s=%s", name, is_plain ? text : quoted);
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
        if (!seen.has_numbers || seen.has_others || field->heading.is_given ||
            heading_meaning(field->heading.label) != MEANS_NOTHING ||
            g_regex_match_simple("speed.?up|efficiency", field->name, 0, 0))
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
    for (guint f = 0; f < sheet->fields->len; f++) {
        struct field *field = sheet->fields->pdata[f];
        const struct impression seen = impression_of(field);
        g_ptr_array_add(headings, field->heading.text);
        if (g_ptr_array_find(likely, field, NULL))
            add_flag(flags, METRIC_TIME, field);
        else if (f == 0 && g_str_equal(field->name, "1") && seen.starts_at_one && likely->len &&
                 !seen.has_fractions)
            add_flag(flags, "cores", field); /* of a table without a header */
    }
    g_autofree char *list = text_list(headings, 12), *shown = text_shortened(list, 200);
    for (char **mapping = sheet->options->columns; mapping && *mapping; mapping++)
        if (g_ascii_strncasecmp(*mapping, "seconds=", strlen("seconds=")) == 0)
            return bad_input(error, "%s:%zu: --column %s: there is no such column among %s",
                             sheet->path, line, *mapping, shown);
    return bad_input(error,
                     "%s:%zu: which of the columns %s hold the times? Name one, or several to "
                     "compare them; in place of seconds you can write ms, us, ns or rate. If this "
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
