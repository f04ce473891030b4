/* What the `extract.` keys find in a program's output. */
#include "common/reading/extract.h"

#include "common/error.h"
#include "common/model/derive.h"
#include "common/number.h"
#include "common/reading/pattern.h"
#include "common/reading/quantity.h"
#include "common/reading/repetitions.h"
#include "common/statistics/sampling.h"
#include "common/text.h"

#include <math.h>
#include <string.h>

#define PREFIX "extract."

enum { MOST_ROWS = 100000 };

bool extract_is_metric(const char *name) {
    return !g_str_equal(name, "checksum") && !g_str_equal(name, "ranks");
}

/* One key's search of one text. */
struct reading {
    const struct keys *keys;
    const char *name, *reduce;
    const struct pattern *pattern;
    const GString *text;
    const GArray *spans;
    const char *unit;              /* of its numbers, once the program has printed one */
    bool has_converted;            /* a number, from the unit that follows its group */
    enum extraction_result result; /* what a failure comes to */
};

/* What it found at one coordinate: a number, or else a word. The texts are interned. */
struct value {
    const char *at, *word;
    double number;
};

static const struct span *match_at(const struct reading *reading, guint index) {
    return &g_array_index(reading->spans, struct span, index * (guint)reading->pattern->groups);
}

static char *group_text(const struct reading *reading, struct span span) {
    g_autofree char *valid =
        g_utf8_make_valid(reading->text->str + MAX(span.start, 0), span.end - span.start);
    return text_one_line(g_strstrip(valid));
}

static bool check_whole(const struct reading *reading, const struct span *match, int group,
                        GError **error) {
    enum { CONTEXT = 8 };
    if (!pattern_cuts_number(reading->text, match[0], match[group]))
        return true;
    g_autofree char *part = group_text(reading, match[group]);
    g_autofree char *whole = group_text(
        reading, (struct span){MAX(match[group].start - CONTEXT, 0),
                               MIN(match[group].end + CONTEXT, (int)reading->text->len)});
    return failure(error,
                   PREFIX "%s cut a number in two: it found %s in \"%s\"; (\\S+) takes all of one",
                   reading->name, part, whole);
}

static bool refuse_number(const struct reading *reading, const char *text, const char *unit,
                          GError **error) {
    const bool may_have_unit = g_regex_match_simple("^[-+.\\d]+ ?[^-+.,\\d]+$", text, 0, 0);
    g_autofree char *hint =
        strchr(text, ',') ? g_strdup("; leave its comma outside the group, or try env.LC_ALL = C")
        : !may_have_unit || !extract_is_metric(reading->name) ? g_strdup("")
        : unit ? g_strdup_printf(" in %s or a unit of that kind", unit)
               : g_strdup_printf("; if it ends in a unit, set unit.%s", reading->name);
    return failure(error, PREFIX "%s found \"%s\", which is no finite number%s", reading->name,
                   text, hint);
}

/* `unit.seconds` is the unit of a bare number, since a time is always kept in seconds. */
static bool read_number(struct reading *reading, const struct span *match, double *number,
                        GError **error) {
    const struct span group = match[reading->pattern->value];
    g_autofree char *text = group_text(reading, group);
    const bool is_time = g_str_equal(reading->name, METRIC_TIME);
    const char *named = keys_member(reading->keys, FAMILY_UNIT, reading->name);
    const char *unit = is_time ? "s" : named;
    struct quantity quantity;
    if (!quantity_read(text, reading->text, match[0], group, unit, &quantity))
        return refuse_number(reading, text, unit, error);
    *number = quantity.number;
    if (is_time && named && !quantity.unit)
        number_parse_time(number_real(*number).text, named, number);
    double bare = 0;
    if (quantity.unit && number_parse_real(text, &bare) &&
        (!is_time || !named || number_parse_time(text, named, &bare)))
        reading->has_converted |= fabs(bare - *number) > 1e-9 * fabs(bare);
    if (quantity.unit && reading->unit &&
        !derive_check_same_unit(reading->name, quantity.unit, reading->unit, error))
        return false;
    if (!is_time && !reading->unit)
        reading->unit = quantity.unit;
    return check_whole(reading, match, reading->pattern->value, error);
}

static bool read_place(const struct reading *reading, const struct span *match, const char **at,
                       GError **error) {
    g_autoptr(Record) coordinates = record_create();
    for (int group = 1; group < reading->pattern->groups; group++) {
        const char *name = reading->pattern->coordinates->pdata[group];
        g_autofree char *text = name ? group_text(reading, match[group]) : NULL;
        const char *unit = name ? keys_member(reading->keys, FAMILY_UNIT, name) : NULL;
        struct quantity place = {0};
        const bool is_number =
            text && (unit ? quantity_read(text, reading->text, match[0], match[group], unit, &place)
                          : number_parse_real(text, &place.number));
        if (is_number && !check_whole(reading, match, group, error))
            return false;
        if (text && *text)
            record_set(coordinates, name,
                       is_number && fabs(place.number) < 0x1p53 ? number_real(place.number).text
                                                                : text);
    }
    *at = coordinates_intern(coordinates);
    return true;
}

/* The matches at one coordinate. */
struct match_row {
    const char *at;
    GArray *matches; /* guint */
};

static void row_clear(struct match_row *row) {
    g_array_unref(row->matches);
}

static GArray *rows_of(const struct reading *reading, GError **error) {
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(struct match_row));
    g_array_set_clear_func(rows, (GDestroyNotify)row_clear);
    g_autoptr(GHashTable) by_place = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < reading->spans->len / (guint)reading->pattern->groups; i++) {
        struct match_row row = {0};
        if (reading->pattern->has_coordinates &&
            !read_place(reading, match_at(reading, i), &row.at, error))
            return NULL;
        if (!(row.matches = g_hash_table_lookup(by_place, row.at))) {
            row.matches = g_array_new(false, false, sizeof(guint));
            g_hash_table_insert(by_place, (char *)row.at, row.matches);
            g_array_append_val(rows, row);
        }
        g_array_append_val(row.matches, i);
        if (rows->len > MOST_ROWS) {
            failure(error, PREFIX "%s found a table past the limit of %d rows", reading->name,
                    MOST_ROWS);
            return NULL;
        }
    }
    return g_steal_pointer(&rows);
}

static const struct span *chosen_match(const struct reading *reading, const GArray *matches) {
    const guint chosen = g_str_equal(reading->reduce, "first") ? 0 : matches->len - 1;
    return match_at(reading, g_array_index(matches, guint, chosen));
}

static bool takes_one(const struct reading *reading) {
    return g_str_equal(reading->reduce, "last") || g_str_equal(reading->reduce, "first");
}

static bool reduce(struct reading *reading, const GArray *matches, double *result, GError **error) {
    if (takes_one(reading))
        return read_number(reading, chosen_match(reading, matches), result, error);
    g_autofree double *numbers = g_new0(double, matches->len);
    double sum = 0;
    for (guint i = 0; i < matches->len; i++) {
        if (!read_number(reading, match_at(reading, g_array_index(matches, guint, i)), &numbers[i],
                         error))
            return false;
        sum += numbers[i];
    }
    const double median = sampling_median(numbers, matches->len); /* which sorts them */
    *result = g_str_equal(reading->reduce, "min")    ? numbers[0]
              : g_str_equal(reading->reduce, "max")  ? numbers[matches->len - 1]
              : g_str_equal(reading->reduce, "sum")  ? sum
              : g_str_equal(reading->reduce, "mean") ? sum / matches->len
                                                     : median;
    return isfinite(*result) ||
           failure(error, PREFIX "%s adds up to no finite number", reading->name);
}

static bool is_not_a_number(const char *text) {
    text += *text == '-' || *text == '+';
    return g_ascii_strncasecmp(text, "nan(", strlen("nan(")) == 0 ||
           !g_ascii_strcasecmp(text, "nan") || !g_ascii_strcasecmp(text, "inf") ||
           !g_ascii_strcasecmp(text, "infinity");
}

/* What starts as a number is a damaged one, unless `require` asks for just that, such as 2.1.0. */
static bool is_word(const struct reading *reading, const char *text) {
    enum { LONGEST = 200 };
    if (!*text || is_not_a_number(text))
        return false;
    if (g_str_equal(reading->name, "checksum"))
        return isnan(reading->keys->tolerance);
    if (!extract_is_metric(reading->name) || g_str_equal(reading->name, METRIC_TIME) ||
        g_str_equal(reading->name, METRIC_WORK) || strlen(text) > LONGEST)
        return false;
    if (g_ascii_isdigit(text[strspn(text, "+-.")]))
        return reading->keys->require && strstr(reading->keys->require, text) &&
               !number_parse_real(text, &(double){0});
    return strpbrk(text, G_CSET_a_2_z G_CSET_A_2_Z) || !g_str_is_ascii(text);
}

static bool read_value(struct reading *reading, const struct match_row *row, struct value *value,
                       GError **error) {
    g_autoptr(GError) fault = NULL;
    g_autofree char *text =
        group_text(reading, chosen_match(reading, row->matches)[reading->pattern->value]);
    *value = (struct value){row->at, NULL, NAN};
    const bool is_text =
        g_str_equal(reading->name, "checksum") && takes_one(reading) && is_word(reading, text);
    if (!is_text && reduce(reading, row->matches, &value->number, &fault))
        return true;
    if (takes_one(reading) && is_word(reading, text))
        return (value->word = g_intern_string(text));
    g_propagate_error(error, g_steal_pointer(&fault));
    return false;
}

/* Only a first match before the missing part, or a last one after it, is sure to be just that. */
static bool check_uncut(struct reading *reading, size_t cut, GError **error) {
    enum { LONG_LINE = 4096 };
    const bool is_one =
        reading->spans->len && takes_one(reading) && !reading->pattern->has_coordinates;
    if (!cut || (is_one && (g_str_equal(reading->reduce, "first")
                                ? (size_t)match_at(reading, 0)->end + LONG_LINE < cut
                                : (size_t)match_at(reading, 0)->start > cut + LONG_LINE)))
        return true;
    reading->result = EXTRACTION_UNKEPT;
    return failure(error,
                   PREFIX "%s needs all of the output, which is too long to keep; have the "
                          "program print less, or write a file for `from`",
                   reading->name);
}

/* The spans of the matches, which the reading borrows. */
static GArray *search(struct reading *reading, const struct output *output, GError **error) {
    const bool is_table = reading->pattern->has_coordinates;
    g_autoptr(GArray) spans = pattern_search(
        reading->pattern, output->text, g_str_equal(reading->reduce, "last") && !is_table, error);
    if (!spans) {
        g_prefix_error(error, PREFIX "%s: ", reading->name);
        return NULL;
    }
    reading->text = output->text;
    reading->spans = spans;
    return check_uncut(reading, output->cut, error) ? g_steal_pointer(&spans) : NULL;
}

/* An array of struct value, which is empty if the regex does not match. */
static GArray *read_values(struct reading *reading, const struct output *output, GError **error) {
    g_autoptr(GArray) spans = search(reading, output, error);
    g_autoptr(GArray) rows = spans ? rows_of(reading, error) : NULL;
    g_autoptr(GArray) values = rows ? g_array_new(false, false, sizeof(struct value)) : NULL;
    for (guint i = 0; rows && i < rows->len; i++) {
        struct value value;
        if (!read_value(reading, &g_array_index(rows, struct match_row, i), &value, error))
            return NULL;
        g_array_append_val(values, value);
    }
    return g_steal_pointer(&values);
}

/* As extract_steps, but `ends` may be NULL. A step may be too short for the program's clock. */
static GArray *read_steps(struct reading *reading, const struct output *output, GArray *ends,
                          GError **error) {
    g_autoptr(GArray) spans = search(reading, output, error);
    if (!spans)
        return NULL;
    g_autoptr(GArray) steps = g_array_new(false, false, sizeof(double));
    for (guint i = 0; i < spans->len / (guint)reading->pattern->groups; i++) {
        double seconds = NAN;
        if (!read_number(reading, match_at(reading, i), &seconds, error))
            return NULL;
        if (seconds < 0) {
            failure(error, PREFIX "seconds found %s, which is no time", number_real(seconds).text);
            return NULL;
        }
        g_array_append_val(steps, seconds);
        if (ends)
            g_array_append_vals(ends, &(size_t){(size_t)match_at(reading, i)->end}, 1);
    }
    return g_steal_pointer(&steps);
}

GArray *extract_steps(const struct keys *keys, const GString *text, GArray *ends) {
    g_autoptr(Pattern) pattern =
        pattern_compile(PREFIX METRIC_TIME, keys_member(keys, FAMILY_EXTRACT, METRIC_TIME), NULL);
    struct reading reading = {keys, METRIC_TIME, "each", .pattern = pattern};
    return pattern ? read_steps(&reading, &(struct output){.text = (GString *)text}, ends, NULL)
                   : NULL;
}

static bool are_equal(const GArray *left, const GArray *right) {
    bool is_equal = left->len == right->len;
    for (guint i = 0; is_equal && i < left->len; i++) {
        const struct value a = g_array_index(left, struct value, i),
                           b = g_array_index(right, struct value, i);
        is_equal = a.at == b.at && a.word == b.word && (a.word || a.number == b.number);
    }
    return is_equal;
}

/* Each stream has its own pipe and its own buffer, so nobody can tell which of two matches came
 * last. A match in stderr that is no value of the same kind is only a part of some warning. */
static void note_other_stream(struct reading reading, const GArray *values,
                              const struct output *other, const struct launch *launch) {
    g_autoptr(GArray) others =
        extract_is_metric(reading.name) ? read_values(&reading, other, NULL) : NULL;
    if (!others || others->len == 0 || are_equal(values, others) ||
        !g_array_index(values, struct value, 0).word !=
            !g_array_index(others, struct value, 0).word)
        return;
    g_autofree char *note = g_strdup_printf(
        PREFIX "%s was read from stdout, but finds other values in stderr; choose with from.%s "
               "= " FROM_STDOUT " or " FROM_STDERR,
        reading.name, reading.name);
    record_set(launch->notes, STDERR_NOTE, note);
}

static bool take_value(const struct reading *reading, const struct value *value,
                       struct launch *launch, GError **error) {
    const double number = value->number;
    const bool is_time = g_str_equal(reading->name, METRIC_TIME);
    struct repetition *repetitions = &g_array_index(launch->repetitions, struct repetition, 0);
    if (is_time && number <= 0)
        return failure(error,
                       PREFIX "seconds found %s, but a time is above 0; have the program "
                              "print more digits",
                       number_real(number).text);
    if (g_str_equal(reading->name, "ranks"))
        return number == (double)reading->keys->ranks ||
               failure(error,
                       "the program ran with %s of the %s ranks asked for; the launcher "
                       "belongs to another MPI, so set launcher in [slurm]",
                       number_real(number).text, number_count(reading->keys->ranks).text);
    const struct word word = {g_intern_string(reading->name), value->at, value->word};
    if (g_str_equal(reading->name, "checksum"))
        launch->checksum = g_strdup(value->word ? value->word : number_real(number).text);
    else if (value->word)
        g_array_append_val(launch->words, word);
    else if (is_time && !value->at)
        repetitions->seconds = number;
    else if (g_str_equal(reading->name, METRIC_WORK) && !value->at)
        for (guint i = 0; i < launch->repetitions->len; i++)
            repetitions[i].work = number;
    else
        launch_observe(launch, reading->name, value->at, number);
    return true;
}

/* The work that goes with the median step is a median too. */
static const char *reduction_of(const struct keys *keys, const char *name) {
    const char *how = keys_member(keys, FAMILY_REDUCE, name);
    return how                                                               ? how
           : g_str_equal(name, METRIC_WORK) && repetitions_are_printed(keys) ? "median"
                                                                             : "last";
}

static enum extraction_result tell_no_match(const struct reading *reading, bool is_output,
                                            const struct launch *launch, GError **error) {
    const char *regex = keys_member(reading->keys, FAMILY_EXTRACT, reading->name);
    if (!launch_was_cut(launch)) {
        failure(error, PREFIX "%s did not match the %s: %s", reading->name,
                is_output ? "output" : "file", regex);
        return EXTRACTION_MISSED;
    }
    failure(error, PREFIX "%s found nothing before the launch was cut: %s", reading->name, regex);
    return EXTRACTION_CUT;
}

enum extraction_result extract_from(const struct keys *keys, const char *name,
                                    const struct output *first, const struct output *second,
                                    struct launch *launch, GError **error) {
    g_autofree char *key = family_key(FAMILY_EXTRACT, name);
    g_autoptr(Pattern) pattern = pattern_compile(key, keys_get(keys, key), error);
    if (!pattern)
        return EXTRACTION_MISSED;
    const struct reading fresh = {keys, name, reduction_of(keys, name), .pattern = pattern,
                                  .result = EXTRACTION_INVALID};
    if (g_str_equal(name, "checksum") && launch_was_cut(launch) &&
        !g_str_equal(fresh.reduce, "first")) {
        failure(error, "a launch that is cut has no final checksum; reduce.checksum = first would "
                       "take one from its start");
        return EXTRACTION_CUT;
    }
    struct reading reading = fresh;
    const bool is_each = g_str_equal(fresh.reduce, "each");
    g_autoptr(GArray) values =
        is_each ? read_steps(&reading, first, NULL, error) : read_values(&reading, first, error);
    if (values && second && values->len == 0) {
        g_array_unref(values);
        values = is_each ? read_steps(&reading, second, NULL, error)
                         : read_values(&reading, second, error);
    } else if (values && second && !is_each) {
        note_other_stream(fresh, values, second, launch);
    }
    if (!values)
        return reading.result;
    if (values->len == 0)
        return tell_no_match(&reading, second, launch, error);
    if (is_each)
        return repetitions_take(keys, values, launch, error);
    for (guint i = 0; i < values->len; i++)
        if (!take_value(&reading, &g_array_index(values, struct value, i), launch, error))
            return EXTRACTION_INVALID;
    if (reading.has_converted)
        launch->converted = g_intern_string(name);
    if (reading.unit && extract_is_metric(name))
        derive_note_unit(launch, name, reading.unit);
    return EXTRACTION_FOUND;
}
