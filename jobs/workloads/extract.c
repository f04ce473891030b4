/* What the `extract.` keys find in a program's output. */
#include "jobs/workloads/extract.h"

#include "common/error.h"
#include "common/model/derive.h"
#include "common/number.h"
#include "common/statistics/sampling.h"
#include "common/text.h"
#include "jobs/workloads/pattern.h"
#include "jobs/workloads/result_files.h"

#include <math.h>
#include <string.h>

#define PREFIX "extract."

enum { MOST_ROWS = 100000 };

bool extract_is_metric(const char *name) {
    return !g_str_equal(name, "checksum") && !g_str_equal(name, "ranks");
}

/* One key's search of one launch's output. */
struct reading {
    const struct keys *keys;
    const char *name, *reduce;
    const char *time_unit; /* of a bare number, if the metric is a time; else NULL */
    const struct pattern *pattern;
    const GString *text;
    const GArray *spans;
    struct launch *launch; /* which gets what it finds */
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

/* Fortran writes 1.5D-03. */
static bool parse_number(const char *text, double *number) {
    g_autoptr(GString) plain = g_string_new(text);
    g_strdelimit(plain->str, "dD", 'e');
    if (strchr(text, ',') && g_regex_match_simple("^-?" PATTERN_THOUSANDS "$", text, 0, 0))
        g_string_replace(plain, ",", "", 0);
    return number_parse_real(plain->str, number);
}

static bool read_number(const struct reading *reading, const struct span *match, double *number,
                        GError **error) {
    g_autofree char *text = group_text(reading, match[reading->pattern->value]);
    const char *unit = reading->time_unit;
    const bool is_time = g_str_equal(reading->name, METRIC_TIME);
    if (parse_number(text, number)) {
        if (is_time)
            number_parse_time(number_real(*number).text, unit, number);
    } else if (unit && number_parse_time(text, unit, number)) {
        if (!is_time) {
            *number = number_convert_time(*number, "s", unit);
            derive_note_unit(reading->launch, reading->name, unit);
        }
    } else {
        return failure(
            error, PREFIX "%s found \"%s\", which is no finite number%s", reading->name, text,
            strchr(text, ',') ? "; leave its comma outside the group, or try env.LC_ALL = C" : "");
    }
    return check_whole(reading, match, reading->pattern->value, error);
}

static bool read_place(const struct reading *reading, const struct span *match, const char **at,
                       GError **error) {
    g_autoptr(Record) coordinates = record_create();
    for (int group = 1; group < reading->pattern->groups; group++) {
        const char *name = reading->pattern->coordinates->pdata[group];
        g_autofree char *text = name ? group_text(reading, match[group]) : NULL;
        double number = 0;
        const bool is_number = text && number_parse_real(text, &number);
        if (is_number && !check_whole(reading, match, group, error))
            return false;
        if (text && *text)
            record_set(coordinates, name,
                       is_number && fabs(number) < 0x1p53 ? number_real(number).text : text);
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

static bool reduce(const struct reading *reading, const GArray *matches, double *result,
                   GError **error) {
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

static bool take_row(const struct reading *reading, const struct match_row *row, GError **error) {
    struct launch *launch = reading->launch;
    const bool is_checksum = g_str_equal(reading->name, "checksum");
    if (is_checksum && takes_one(reading) && isnan(reading->keys->tolerance)) {
        launch->checksum =
            group_text(reading, chosen_match(reading, row->matches)[reading->pattern->value]);
        if (*launch->checksum && !is_not_a_number(launch->checksum))
            return true;
    }
    double number = NAN;
    if (!reduce(reading, row->matches, &number, error))
        return false;
    const bool is_time = g_str_equal(reading->name, METRIC_TIME);
    struct repetition *repetition = &g_array_index(launch->repetitions, struct repetition, 0);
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
    if (is_checksum)
        launch->checksum = g_strdup(number_real(number).text);
    else if (is_time && !row->at)
        repetition->seconds = number;
    else if (g_str_equal(reading->name, METRIC_WORK) && !row->at)
        repetition->work = number;
    else
        launch_observe(launch, reading->name, row->at, number);
    return true;
}

/* In the file that is named, else in stdout, or failing that in stderr. */
static bool read_key(struct reading reading, const GString *file, const struct process *process,
                     GError **error) {
    const bool only_last = g_str_equal(reading.reduce, "last") && !reading.pattern->has_coordinates;
    if (!file && process->is_cut && (!takes_one(&reading) || reading.pattern->has_coordinates))
        return failure(error,
                       PREFIX "%s needs all of the output, which is too long to keep; have the "
                              "program write a file, and name that with from",
                       reading.name);
    g_autoptr(GArray) spans = pattern_search(
        reading.pattern, reading.text = file ? file : process->out, only_last, error);
    if (spans && spans->len == 0 && !file) {
        g_array_unref(spans);
        spans = pattern_search(reading.pattern, reading.text = process->err, only_last, error);
    }
    if (!(reading.spans = spans)) {
        g_prefix_error(error, PREFIX "%s: ", reading.name);
        return false;
    }
    if (spans->len == 0)
        return failure(error, PREFIX "%s did not match the %s: %s", reading.name,
                       file ? "file" : "output", g_regex_get_pattern(reading.pattern->regex));
    g_autoptr(GArray) rows = rows_of(&reading, error);
    for (guint i = 0; rows && i < rows->len; i++)
        if (!take_row(&reading, &g_array_index(rows, struct match_row, i), error))
            return false;
    return rows;
}

static const char *time_unit_of(const struct keys *keys, const char *name) {
    const char *unit = keys_member(keys, FAMILY_UNIT, name);
    if (unit)
        return better_of_unit(unit) == BETTER_LOWER || g_str_equal(name, METRIC_TIME) ? unit : NULL;
    return g_str_equal(name, METRIC_TIME) ? "s" : NULL;
}

bool extract_launch(const struct point *point, const struct invocation *invocation,
                    const struct process *process, double seconds, struct launch *launch,
                    GError **error) {
    const struct keys *keys = &point->keys;
    const struct repetition wall = {seconds, NAN};
    g_array_append_val(launch->repetitions, wall);
    for (struct key key = {0}; keys_next_in(keys, FAMILY_EXTRACT, &key);) {
        const char *name = key.member;
        const char *from = keys_member(keys, FAMILY_FROM, name);
        const char *how = keys_member(keys, FAMILY_REDUCE, name);
        g_autoptr(GString) file = from ? result_files_read(from, keys, invocation, error) : NULL;
        g_autoptr(Pattern) pattern =
            from && !file ? NULL : pattern_compile(key.name, key.text, error);
        const struct reading reading = {
            keys, name, how ? how : "last", time_unit_of(keys, name), pattern, .launch = launch};
        if (!pattern || !read_key(reading, file, process, error))
            return false;
    }
    return true;
}
